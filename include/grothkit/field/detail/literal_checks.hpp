#pragma once

// Tests of a field's literals that are cheap enough to run while compiling.

#include <cstdint>
#include <grothkit/core/bigint.hpp>
#include <grothkit/field/detail/portable_arithmetic.hpp>
#include <utility>

namespace grothkit::detail {

/// A constant expression cannot call this, and the compiler's error then shows the name.
inline void a_field_element_must_be_below_the_modulus() {}

/// 2^(p >> 16 Step) in Montgomery form. Each step is a constant of its own, to stay within the compilers' limits.
template <class Spec, unsigned Step>
inline constexpr auto power_of_two_step = [] {
  using Arithmetic = PortableArithmetic<Spec>;
  auto power = Modulus<Spec>::r;
  if constexpr (16 * (Step + 1) < Spec::modulus.bit_width()) power = power_of_two_step<Spec, Step + 1>;
  for (unsigned bit = 16; bit-- > 0;) {
    power = Arithmetic::square(power);
    if (Spec::modulus.bit(16 * Step + bit)) power = Arithmetic::add(power, power);
  }
  return power;
}();

/// Fermat's test, which a mistyped prime fails unless it is a prime too.
template <class Spec>
constexpr bool looks_prime() {
  return power_of_two_step<Spec, 0> == PortableArithmetic<Spec>::add(Modulus<Spec>::r, Modulus<Spec>::r);
}

/// Whether a small number is a non-square modulo a prime. By reciprocity that depends only on p mod 4 |value|.
template <std::size_t N>
constexpr bool is_non_square(std::int64_t value, BigInt<N> p) {
  if (value == 0) return false;
  auto top = static_cast<std::uint64_t>(value < 0 ? -value : value);
  std::uint64_t bottom = p.divide(8 * top);
  bool negative = value < 0 && bottom % 4 == 3;
  for (top %= bottom; top != 0; top %= bottom) {
    for (; top % 2 == 0; top /= 2) negative = negative != (bottom % 8 == 3 || bottom % 8 == 5);
    negative = negative != (top % 4 == 3 && bottom % 4 == 3);
    std::swap(top, bottom);
  }
  return bottom == 1 && negative;
}

template <class Spec>
constexpr bool generator_fits() {
  if constexpr (requires { std::int64_t{Spec::generator}; }) return is_non_square(Spec::generator, Spec::modulus);
  return true;
}

}  // namespace grothkit::detail
