#pragma once

#include <concepts>
#include <cstddef>
#include <grothkit/core/backend.hpp>
#include <grothkit/msm/detail/fixed_base_batch.hpp>
#include <vector>

namespace grothkit {

/// A backend that can run `FixedBase` for the group G.
template <class B, class G>
concept FixedBaseBackend =
    BasicBackend<B> && Group<G> &&
    requires(const B& backend, const detail::FixedBaseJob<G>& job) { run_fixed_base(backend, job); };

/// Multiplies one point of the subgroup by many scalars, from a table in the backend's memory.
template <Group G, FixedBaseBackend<G> B>
class FixedBase {
 public:
  using Scalar = typename G::Scalar;

  /// `uses` is about how many scalars will follow; it sizes the table, which has at most 2^11 points a window.
  FixedBase(const B& backend, const Affine<G>& base, std::size_t uses)
      : backend_(backend), windows_(detail::Windows::cheapest(Scalar::bits, uses, {entry_cost, 12})) {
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
    table_ = to_backend(backend, table);
  }

  /// scalars[i] * base for each i, in the backend's memory.
  template <ArrayFor<B> Scalars>
    requires std::same_as<ElementOf<Scalars>, Scalar>
  BufferOf<B, Affine<G>> multiply(const Scalars& scalars) const {
    if constexpr (ResidentArray<Scalars, B>) {
      auto points = backend_.template allocate<Affine<G>>(scalars.size());
      run_fixed_base(backend_,
                     detail::FixedBaseJob<G>{windows_, table_.data(), scalars.data(), points.data(), points.size()});
      backend_.synchronize();
      return points;
    } else {
      return multiply(to_backend(backend_, scalars));
    }
  }

 private:
  static constexpr double entry_cost = 3;  // a full addition and a share of an inversion, in mixed additions

  B backend_;
  detail::Windows windows_;
  BufferOf<B, Affine<G>> table_;
};

}  // namespace grothkit
