#pragma once

// Many multiples of one point, which is the work of a setup.

#include <concepts>
#include <cstddef>
#include <grothkit/core/backend.hpp>
#include <grothkit/msm/detail/fixed_base_batch.hpp>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace grothkit {

using detail::FixedBaseJob;

/// Optional: `multiply_fixed_base(job)` calls `job.run<N>(first)` for each multiple `first` of N below `job.count`,
/// with an N of its choice. Without it, the host's threads compute the points.
template <class B, class G>
concept FixedBaseBackend = BasicBackend<B> && Group<G> &&
                           requires(const B& backend, const FixedBaseJob<G>& job) { backend.multiply_fixed_base(job); };

namespace detail {

template <Group G>
void host_fixed_base(const Workers& workers, const FixedBaseJob<G>& job) {
  constexpr std::size_t batch = 64;
  workers.for_ranges(job.count, batch, [&](std::size_t first, std::size_t) { job.template run<batch>(first); });
}

}  // namespace detail

/// Multiplies one point of the subgroup by many scalars, from a table of its multiples.
template <Group G, BasicBackend B>
class FixedBase {
 public:
  using Scalar = typename G::Scalar;

  /// `uses` is about how many scalars will follow; it sizes the table, which has at most 2^11 points a window.
  FixedBase(const B& backend, const Affine<G>& base, std::size_t uses)
      : backend_(backend), windows_(detail::Windows::cheapest(Scalar::bits, uses, {entry_cost, 12})) {
    detail::require_order<G>();
    std::vector<Point<G>> starts{base};
    for (unsigned window = 1; window < windows_.count; ++window) {
      Point<G> next = starts.back();
      for (unsigned bit = 0; bit < windows_.bits(window - 1); ++bit) next = next.doubled();
      starts.push_back(next);
    }
    const std::size_t row = windows_.buckets();
    std::vector<Affine<G>> table(windows_.count * row);
    backend.workers().for_each(windows_.count, [&](std::size_t window) {
      std::vector<Point<G>> multiples(row, starts[window]);
      for (std::size_t k = 1; k < row; ++k) multiples[k] += multiples[k - 1];
      batch_to_affine(multiples.data(), &table[window * row], row);
    });
    if constexpr (FixedBaseBackend<B, G>) {
      table_ = to_backend(backend, table);
    } else {
      table_ = std::move(table);
    }
  }

  /// scalars[i] * base for each i, in the backend's memory.
  template <ArrayFor<B> Scalars>
    requires std::same_as<ElementOf<Scalars>, Scalar>
  BufferOf<B, Affine<G>> multiply(const Scalars& scalars) const {
    if constexpr (FixedBaseBackend<B, G> && ResidentArray<Scalars, B>) {
      auto points = backend_.template allocate<Affine<G>>(scalars.size());
      backend_.multiply_fixed_base(
          FixedBaseJob<G>{windows_, table_.data(), scalars.data(), points.data(), points.size()});
      backend_.synchronize();
      return points;
    } else if constexpr (FixedBaseBackend<B, G>) {
      return multiply(to_backend(backend_, scalars));
    } else if constexpr (detail::OnHost<Scalars>) {
      auto points = backend_.template allocate<Affine<G>>(scalars.size());
      backend_.template fill<Affine<G>>(points, [&](std::size_t offset, std::span<Affine<G>> chunk) {
        const FixedBaseJob<G> job{windows_, table_.data(), scalars.data() + offset, chunk.data(), chunk.size()};
        detail::host_fixed_base(backend_.workers(), job);
      });
      backend_.synchronize();
      return points;
    } else {
      return multiply(to_host(backend_, scalars));
    }
  }

 private:
  static constexpr double entry_cost = 3;  // a full addition and a share of an inversion, in mixed additions

  B backend_;
  detail::Windows windows_;
  std::conditional_t<FixedBaseBackend<B, G>, BufferOf<B, Affine<G>>, std::vector<Affine<G>>> table_;
};

}  // namespace grothkit
