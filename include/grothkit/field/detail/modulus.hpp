#pragma once

// The constants of Montgomery arithmetic, derived from a field's modulus while compiling.

#include <cstddef>
#include <cstdint>
#include <grothkit/core/bigint.hpp>

namespace grothkit::detail {

/// value * 2^shift mod p, for value < p.
template <std::size_t N>
constexpr BigInt<N> shift_left_mod(BigInt<N> value, std::size_t shift, const BigInt<N>& p) {
  for (std::size_t i = 0; i < shift; ++i) {
    const std::uint64_t carry = value.add(BigInt<N>{value});
    if (BigInt<N> reduced = value; reduced.subtract(p) <= carry) value = reduced;
  }
  return value;
}

/// 1 / odd mod 2^64. An odd number is its own inverse mod 8, and each Newton step doubles the bits that are right.
constexpr std::uint64_t inverse_mod_word(std::uint64_t odd) {
  std::uint64_t inverse = odd;
  for (int step = 0; step < 5; ++step) inverse *= 2 - odd * inverse;
  return inverse;
}

/// The Montgomery constants of a field, with R = 2^r_bits. Device code must copy one before it indexes it.
template <class Spec>
struct Modulus {
  static constexpr auto p = Spec::modulus;
  static constexpr std::size_t limbs = p.limb_count;
  using Int = BigInt<limbs>;

  /// A double-width number. Unlike a `BigInt` it starts out unset: clearing it would cost as much as an addition.
  struct Wide {
    std::uint64_t limbs[2 * p.limb_count];
  };

  static_assert(p.bit(0) && p.bit_width() > 1, "the modulus must be an odd prime: check the literal");
  static_assert(p.limbs[limbs - 1] != 0, "the modulus must not have a top limb of zero");

  /// Whether an element is stored in 32 bits, not in whole limbs.
  static constexpr bool narrow = limbs == 1 && p.limbs[0] >> 32 == 0;
  static constexpr std::size_t r_bits = narrow ? 32 : 64 * limbs;

  static constexpr Int r = [] {
    Int below_p;  // starting at p's top limb saves most of the steps, which every file pays for
    below_p.limbs[limbs - 1] = 1;
    return shift_left_mod(below_p, r_bits - 64 * (limbs - 1), p);
  }();
  static constexpr Int r_squared = shift_left_mod(r, r_bits, p);
  static constexpr std::uint64_t negated_inverse = 0 - inverse_mod_word(p.limbs[0]);
  static constexpr Int half = p >> 1;

  /// A lower bound on R / p: so many values below p add up without overflowing the limbs.
  static constexpr std::uint64_t headroom =
      static_cast<std::uint64_t>((Uint128{1} << (narrow ? 32 : 64)) / (Uint128{p.limbs[limbs - 1]} + 1));
};

}  // namespace grothkit::detail
