#pragma once

#include <grothkit/curve/validate.hpp>
#include <optional>

namespace test {

/// A square root where p = 3 mod 4, as on both shipped curves.
template <class F>
std::optional<F> square_root(const F& value) {
  if constexpr (grothkit::Prime<F>) {
    const F root = pow(value, (F::modulus >> 2) + typename F::Int{{1}});
    return root.square() == value ? std::optional{root} : std::nullopt;
  } else {
    const auto length = square_root(value.norm());
    if (!length) return std::nullopt;
    const auto real = square_root((value.c0 + *length) / 2);
    return real ? std::optional{F{*real, value.c1 / (*real + *real)}} : std::nullopt;
  }
}

/// A point of the curve with a small x. Unless the cofactor is one, it is outside the subgroup.
template <class G>
grothkit::Affine<G> point_outside_subgroup() {
  using F = typename G::Coordinate;
  for (F x = F::one();; x += F::one()) {
    if (const auto y = square_root(x * x * x + G::spec.b)) return {x, *y};
  }
}

}  // namespace test
