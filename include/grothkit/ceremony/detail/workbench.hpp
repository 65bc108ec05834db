#pragma once

// What a ceremony asks of a backend, on host arrays and behind an interface, so that its steps compile once for a curve
// and not again for each backend.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <grothkit/ceremony/options.hpp>
#include <grothkit/curve/family.hpp>
#include <grothkit/msm/msm.hpp>
#include <grothkit/poly/group_ntt.hpp>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace grothkit::detail {

/// Each call is done when it returns.
template <Group G>
class PointWork {
 public:
  using F = typename G::Scalar;

  virtual ~PointWork() = default;

  /// Leaves no copy of the scalars in the backend's memory.
  virtual void multiply(std::span<Affine<G>> points, std::span<const F> scalars) const = 0;
  /// points[i] *= first * ratio^i
  virtual void scale(std::span<Affine<G>> points, const F& first, const F& ratio) const = 0;
  virtual void interpolate(const Domain<F>& domain, std::span<Affine<G>> points, const StageCallback& each) const = 0;
  virtual void evaluate(const Domain<F>& domain, std::span<F> coefficients) const = 0;
  virtual Point<G> sum(std::span<const Affine<G>> points, std::span<const F> scalars) const = 0;
};

template <Group G, BasicBackend B>
class BackendPointWork final : public PointWork<G> {
 public:
  using F = typename G::Scalar;

  explicit BackendPointWork(B backend) : backend_(std::move(backend)) {}

  void multiply(std::span<Affine<G>> points, std::span<const F> scalars) const override {
    if constexpr (in_host_memory) {
      change(points, [&](auto& resident) { multiply_each(backend_, resident, scalars); });
    } else {
      Erased copy{backend_, backend_.template allocate<F>(scalars.size())};
      backend_.template upload_async<F>(scalars, copy.values);
      change(points, [&](auto& resident) { multiply_each(backend_, resident, copy.values); });
    }
  }

  void scale(std::span<Affine<G>> points, const F& first, const F& ratio) const override {
    change(points, [&](auto& resident) { multiply_each(backend_, resident, first, ratio); });
  }

  void interpolate(const Domain<F>& domain, std::span<Affine<G>> points, const StageCallback& each) const override {
    change(points, [&](auto& resident) { inverse_group_ntt(backend_, domain, resident, each); });
  }

  void evaluate(const Domain<F>& domain, std::span<F> coefficients) const override {
    ntt(backend_, domain, coefficients);
    backend_.synchronize();
  }

  Point<G> sum(std::span<const Affine<G>> points, std::span<const F> scalars) const override {
    return msm(backend_, points, scalars);
  }

 private:
  static constexpr bool in_host_memory = std::same_as<SpanOf<B, F>, std::span<F>>;

  struct Erased {
    const B& backend;
    BufferOf<B, F> values;

    ~Erased() {
      try {
        backend.template zero<F>(values);
        backend.synchronize();
      } catch (...) {  // NOLINT(bugprone-empty-catch): a device that has failed shows it in its next call
      }
    }
  };

  template <class Change>
  void change(std::span<Affine<G>> points, Change apply) const {
    if constexpr (in_host_memory) {
      apply(points);
      backend_.synchronize();
    } else {
      BufferOf<B, Affine<G>> copy = to_backend(backend_, points);
      apply(copy);
      backend_.template download<Affine<G>>(copy, points);
    }
  }

  B backend_;
};

template <PairingCurve C>
struct Workbench {
  using Fr = typename C::Fr;

  std::shared_ptr<const PointWork<G1Group<C>>> g1;
  std::shared_ptr<const PointWork<G2Group<C>>> g2;
  Workers workers;
  Timeline* timeline = nullptr;
  CeremonyOptions options;

  template <Group G>
  const PointWork<G>& on() const {
    if constexpr (G::index == 1) {
      return *g1;
    } else {
      return *g2;
    }
  }

  /// How many points go through at a time: enough to fill a device.
  std::size_t chunk() const { return std::min(options.points_in_memory, std::size_t{1} << 18); }

  void advance(std::size_t done, std::size_t all) const {
    if (options.on_progress) options.on_progress(done, all);
  }

  /// Calls `use(first, part)` with room for each chunk of `count` points.
  template <Group G>
  void in_chunks(std::size_t count, const std::function<void(std::size_t, std::span<Affine<G>>)>& use) const {
    std::vector<Affine<G>> room(std::min(count, chunk()));
    for (std::size_t first = 0; first < count; first += room.size()) {
      const std::size_t size = std::min(room.size(), count - first);
      use(first, std::span{room}.first(size));
      advance(first + size, count);
    }
  }

  /// sums[i] += terms[i], or -=, on the host: a copy to a device would cost as much.
  template <Group G>
  void add(std::span<Affine<G>> sums, std::span<const Affine<G>> terms, bool subtract) const {
    workers.for_ranges(sums.size(), host_batch, [&](std::size_t begin, std::size_t end) {
      Affine<G> batch[host_batch];
      for (std::size_t i = begin; i < end; ++i) batch[i - begin] = subtract ? -terms[i] : terms[i];
      PointBatch<G>::add(&sums[begin], batch, static_cast<unsigned>(end - begin));
    });
  }

  /// With snarkjs's roots.
  static Domain<Fr> domain(std::size_t size) { return Domain<Fr>::from_generator(size, least_non_square<Fr>()); }
};

}  // namespace grothkit::detail
