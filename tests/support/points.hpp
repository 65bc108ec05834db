#pragma once

// Points that no multiple of the generator gives.

#include <grothkit/curve/validate.hpp>
#include <grothkit/field/square_root.hpp>

namespace test {

/// A point of the curve with a small x. Unless the cofactor is one, it is outside the subgroup.
template <class G>
grothkit::Affine<G> point_outside_subgroup() {
  using F = typename G::Coordinate;
  for (F x = F::one();; x += F::one()) {
    if (const auto y = square_root(x * x * x + G::spec.b)) return {x, *y};
  }
}

}  // namespace test
