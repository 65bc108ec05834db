#pragma once

// The CPU backend.

#include <fmt/format.h>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <grothkit/core/backend.hpp>
#include <grothkit/core/host_buffer.hpp>
#include <grothkit/cpu/detail/matrix.hpp>
#include <grothkit/cpu/detail/msm.hpp>
#include <grothkit/cpu/detail/ntt.hpp>
#include <grothkit/msm/fixed_base.hpp>
#include <grothkit/msm/prepared_bases.hpp>
#include <grothkit/poly/detail/twiddle_cache.hpp>
#include <grothkit/poly/ntt.hpp>
#include <grothkit/r1cs/backend_matrix.hpp>
#include <grothkit/r1cs/density.hpp>
#include <memory>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace grothkit {

struct CpuOptions {
  /// How many threads work at once, the caller's included; 0 means `default_thread_count()`.
  unsigned threads = 0;
  Timeline* timeline = nullptr;
  /// A limit for bucket additions and butterflies. They never use more than the processor has.
  std::optional<Instructions> instructions{};
};

/// The backend that computes on the host. Each call is done when it returns. Safe to use from many threads.
class Cpu {
 public:
  template <class T>
  using Buffer = HostBuffer<T>;
  template <class T>
  using Span = std::span<T>;

  template <class T>
  using HostArray = HostBuffer<T>;

  template <class T>
  struct Stream {
    Stream(const Cpu& /*backend*/, std::size_t /*capacity*/) {}
    static Span<const T> next(std::span<const T> chunk) { return chunk; }
  };

  /// The handle of a batch of sums, which on this backend are ready at once.
  template <Group G>
  class PendingSum {
   public:
    Point<G> get(std::size_t member = 0) const {
      detail::require_batch_member(member, sums_.size());
      return sums_[member];
    }

   private:
    friend Cpu;
    std::vector<Point<G>> sums_;
  };

  Cpu() : Cpu(CpuOptions{}) {}

  /// With threads of its own.
  explicit Cpu(const CpuOptions& options) : Cpu(options, Workers{options.threads}) {}

  /// On the caller's executor.
  template <Executor E>
  explicit Cpu(E executor, const CpuOptions& options = {})
      : Cpu(options, Workers{std::move(executor), options.threads}) {}

  /// On the executor of a context such as `boost::asio::thread_pool`, which must outlive the backend's work.
  template <class Context>
    requires Executor<decltype(std::declval<Context&>().get_executor())>
  explicit Cpu(Context& context, const CpuOptions& options = {}) : Cpu(context.get_executor(), options) {}

  const Workers& workers() const noexcept { return workers_; }
  Timeline* timeline() const noexcept { return timeline_; }
  Instructions instructions() const noexcept { return instructions_; }
  void synchronize() const noexcept {}

  /// Frees the cached twiddle tables.
  void release_memory() const { twiddles_->clear(); }

  template <class T>
  Buffer<T> allocate(std::size_t size) const {
    return Buffer<T>{size};
  }

  template <class T>
  HostArray<T> allocate_host(std::size_t size) const {
    return allocate<T>(size);
  }

  /// Empty, for no limit: the system may have more memory to give than is free just now.
  static std::optional<std::size_t> available_memory() { return std::nullopt; }

  template <class T>
  void upload_async(std::span<const T> from, Span<T> to) const {
    detail::require_same_size(from.size(), to.size(), "a copy");
    detail::parallel_copy(workers_, from, to);
  }

  template <class T>
  void download(Span<const T> from, std::span<T> to) const {
    upload_async(from, to);
  }

  /// Has `produce(offset, chunk)` write all of `to`; here in one chunk, in place.
  template <class T, std::invocable<std::size_t, std::span<T>> Produce>
  void fill(Span<T> to, Produce&& produce) const {
    produce(std::size_t{0}, to);
  }

  template <class T>
  void zero(Span<T> values) const {
    generate(values, [](std::size_t) { return T{}; });
  }

  template <ItemJob Job>
  void run_each(std::size_t count, const Job& job) const {
    detail::run_on_host(workers_, count, job);
  }

  template <Prime F>
  void transform(const Domain<F>& domain, Span<F> values, NttDirection direction, NttOrder order) const {
    transform_all(domain, detail::strided(values.data(), values.size()), direction, order);
  }

  /// out = a * b, element by element.
  template <Prime F>
  void multiply(Span<F> out, Span<const F> a, Span<const F> b) const {
    for (const std::size_t size : {a.size(), b.size()}) detail::require_same_size(out.size(), size, "multiply");
    generate(out, [&](std::size_t i) { return a[i] * b[i]; });
  }

  /// a = a * b - c, element by element.
  template <Prime F>
  void multiply_subtract(Span<F> a, Span<const F> b, Span<const F> c) const {
    for (const std::size_t size : {b.size(), c.size()}) detail::require_same_size(a.size(), size, "multiply_subtract");
    generate(a, [&](std::size_t i) { return a[i] * b[i] - c[i]; });
  }

  /// out = (a - b) * factor, in bit-reversed order. `out` must be neither of the others.
  template <Prime F>
  void subtract_reversed(Span<F> out, Span<const F> a, Span<const F> b, const F& factor) const {
    for (const std::size_t size : {a.size(), b.size()})
      detail::require_same_size(out.size(), size, "subtract_reversed");
    workers_.for_ranges(out.size(), 2048,
                        [&, bits = detail::reversible_bits(out.size())](std::size_t i, std::size_t end) {
                          for (; i < end; ++i) out[detail::reverse_bits(i, bits)] = (a[i] - b[i]) * factor;
                        });
  }

  template <Prime F>
  void gather(const GatherJob<F>& job) const {
    workers_.for_ranges(job.count, 16384, [&](std::size_t i, std::size_t end) {
      while (i < end) job.run(i++);
    });
  }

  template <Prime F>
  void evaluate(const MatrixView<F>& matrix, const WitnessView<F>& witness, Span<F> out) const {
    detail::require_matrix_fits(matrix, witness.size, out.size());
    zero(out.subspan(matrix.rows));
    if (matrix.rows != 0) detail::host_product(workers_, matrix, witness, out.data());
  }

  template <Prime F, Group... G>
  std::tuple<PendingSum<G>...> start_msm(Span<const F> scalars, const MsmOptions& options,
                                         Span<const Affine<G>>... bases) const
    requires(std::same_as<typename G::Scalar, F> && ...)
  {
    (detail::require_msm_sizes(bases.size(), scalars.size(), options), ...);
    return sums(detail::strided(scalars.data(), scalars.size()), options,
                detail::strided(bases.data(), bases.size())...);
  }

  /// Arrays with a `Layout` are read and written in place, by the two overloads below.
  static constexpr bool takes_layouts = true;

  template <class Scalar, class Base>
  std::tuple<PendingSum<typename ValueOf<Base>::GroupType>> start_msm(Span<const Scalar> scalars,
                                                                      const MsmOptions& options,
                                                                      Span<const Base> bases) const
    requires(Foreign<Scalar> || Foreign<Base>)
  {
    detail::require_msm_sizes(bases.size(), scalars.size(), options);
    return sums(detail::strided(scalars.data(), scalars.size()), options, detail::strided(bases.data(), bases.size()));
  }

  template <Prime F, Foreign T>
  void transform(const Domain<F>& domain, Span<T> values, NttDirection direction, NttOrder order) const {
    transform_all(domain, detail::as_stored(detail::strided(values.data(), values.size())), direction, order);
  }

  static MsmCosts msm_costs() { return detail::host_msm_costs; }

  template <Group G>
  void shift_copies(const ShiftedCopiesJob<G>& job) const {
    workers_.for_each(job.count, [&](std::size_t i) { job.run(i); });
  }

  template <Group G>
  void multiply_fixed_base(const FixedBaseJob<G>& job) const {
    detail::host_fixed_base(workers_, job);
  }

 private:
  Cpu(const CpuOptions& options, Workers workers)
      : workers_(std::move(workers)),
        timeline_(options.timeline),
        instructions_(std::min(options.instructions.value_or(available_instructions()), available_instructions())) {}

  template <Prime F>
  void transform_all(const Domain<F>& domain, const Strided<F>& values, NttDirection direction, NttOrder order) const {
    const auto twiddles =
        twiddles_->get(domain.root(), [&] { return detail::host_twiddles(workers_, instructions_, domain); });
    workers_.for_each(detail::batch_size(domain, values.size), [&](std::size_t i) {
      detail::host_ntt(workers_, instructions_, domain, twiddles->data(), values.part(i * domain.size(), domain.size()),
                       direction, order);
    });
  }

  template <class F, class Value>
  void generate(std::span<F> out, Value value) const {
    workers_.for_ranges(out.size(), 2048, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) out[i] = value(i);
    });
  }

  template <Prime F, Group... G>
  std::tuple<PendingSum<G>...> sums(const detail::Strided<F>& scalars, const MsmOptions& options,
                                    const detail::Strided<Affine<G>>&... bases) const {
    std::tuple<PendingSum<G>...> all;
    const std::size_t size = scalars.size / options.batch;
    for (std::size_t member = 0; member < options.batch; ++member) {
      const detail::HostMsm<F> plan = [&] {
        const ScopedTimer timer{timeline_, "recode scalars"};
        return detail::HostMsm<F>{workers_, instructions_, scalars.part(member * size, size), options};
      }();
      std::apply([&](PendingSum<G>&... pending) { (pending.sums_.push_back(sum(plan, bases)), ...); }, all);
    }
    return all;
  }

  template <Group G>
  Point<G> sum(const detail::HostMsm<typename G::Scalar>& plan, const detail::Strided<Affine<G>>& bases) const {
    detail::require_order<G>();
    const ScopedTimer timer{timeline_, G::index == 1 ? "G1 sum" : "G2 sum"};
    return plan.sum(bases);
  }

  Workers workers_;
  Timeline* timeline_;
  Instructions instructions_;
  std::shared_ptr<detail::TwiddleCache> twiddles_ = std::make_shared<detail::TwiddleCache>();
};

static_assert(BasicBackend<Cpu> && CachingBackend<Cpu> && LayoutBackend<Cpu>);

}  // namespace grothkit

// The CMake target grothkit::compiled defines this, and has the instantiations.
#ifdef GROTHKIT_COMPILED
#include <grothkit/cpu/detail/instances.hpp>
#include <grothkit/curves/bls12_381.hpp>
#include <grothkit/curves/bn254.hpp>

GROTHKIT_DETAIL_CPU(extern template, grothkit::Bn254);
GROTHKIT_DETAIL_CPU(extern template, grothkit::Bls12_381);
#endif
