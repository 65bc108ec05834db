#pragma once

// Square roots in a prime field and its quadratic extension, for decompressing points.

#include <grothkit/field/quadratic_extension.hpp>
#include <optional>

namespace grothkit {

/// The largest S for which 2^S divides p - 1: no domain has more than 2^S points.
template <Prime F>
inline constexpr unsigned two_adicity = [] {
  unsigned zeros = 1;
  while (!F::modulus.bit(zeros)) ++zeros;
  return zeros;
}();

namespace detail {

template <Prime F>
const F& least_non_square() {
  static const F found = [] {
    F candidate{2};
    while (candidate.is_square()) candidate += F::one();
    return candidate;
  }();
  return found;
}

}  // namespace detail

/// Either root, or none for a non-square, by the method of Tonelli and Shanks. The time depends on the value.
template <Prime F>
std::optional<F> square_root(const F& value) {
  if (value.is_zero()) return value;
  constexpr auto odd_part = F::modulus >> two_adicity<F>;
  static const F top_root = pow(detail::least_non_square<F>(), odd_part);
  const F half_power = pow(value, odd_part >> 1);
  // root^2 = value * error throughout, and each step lowers the order of the error, a power of two.
  F root = half_power * value, error = half_power * root, fix = top_root;
  for (unsigned fix_order = two_adicity<F>; error != F::one();) {
    unsigned order = 0;
    for (F power = error; power != F::one(); power = power.square()) ++order;
    if (order == fix_order) return std::nullopt;
    for (; fix_order > order + 1; --fix_order) fix = fix.square();
    root *= fix;
    fix = fix.square();
    fix_order = order;
    error *= fix;
  }
  return root;
}

// If (x + y u)^2 is the value, then x^2 and N y^2 are (c0 +- sqrt(norm)) / 2, and only the first is a square.
template <Quadratic F>
std::optional<F> square_root(const F& value) {
  using Base = typename F::Base;
  if (value.c1.is_zero()) {
    if (const auto real = square_root(value.c0)) return F{*real, {}};
    const auto imaginary = square_root(value.c0 / Base{F::non_residue});
    return imaginary ? std::optional{F{{}, *imaginary}} : std::nullopt;
  }
  const auto length = square_root(value.norm());
  if (!length) return std::nullopt;
  static const Base half = Base{2}.inverse();
  auto real = square_root((value.c0 + *length) * half);
  if (!real) real = square_root((value.c0 - *length) * half);
  return real ? std::optional{F{*real, value.c1 / (*real + *real)}} : std::nullopt;
}

}  // namespace grothkit
