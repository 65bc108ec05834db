#pragma once

// The storage and arithmetic of fields of up to 32 bits, such as BabyBear, for the host and the device alike.

#include <cstdint>
#include <grothkit/field/detail/modulus.hpp>

namespace grothkit::detail {

template <class Spec>
concept NarrowSpec = Modulus<Spec>::narrow;

/// A number in four bytes. All other code sees it as a limb.
struct NarrowForm {
  std::uint32_t word = 0;

  GROTHKIT_INLINE constexpr NarrowForm& operator=(const BigInt<1>& value) {
    word = static_cast<std::uint32_t>(value.limbs[0]);
    return *this;
  }

  GROTHKIT_INLINE constexpr operator BigInt<1>() const { return {{word}}; }  // NOLINT(google-explicit-constructor)
  GROTHKIT_INLINE constexpr bool is_zero() const { return word == 0; }
  friend GROTHKIT_INLINE constexpr bool operator==(NarrowForm a, NarrowForm b) { return a.word == b.word; }
};

/// Montgomery arithmetic with R = 2^32, and the interface of `PortableArithmetic`. A double-width number fits the low
/// limb of a `Wide`.
template <class Spec>
struct NarrowArithmetic {
  using M = Modulus<Spec>;
  using Int = typename M::Int;
  using Wide = typename M::Wide;

  static GROTHKIT_INLINE constexpr Int add(const Int& a, const Int& b) { return {{less(word(a), p - word(b), p)}}; }
  static GROTHKIT_INLINE constexpr Int subtract(const Int& a, const Int& b) { return {{less(word(a), word(b), p)}}; }

  /// One operand may be any number of 32 bits.
  static GROTHKIT_INLINE constexpr Int multiply(const Int& a, const Int& b) { return reduce(product(a, b)); }
  static GROTHKIT_INLINE constexpr Int square(const Int& a) { return multiply(a, a); }

  static GROTHKIT_INLINE constexpr Int dot(const Int& a, const Int& b, const Int& c, const Int& d) {
    return reduce(add_wide(product(a, b), product(c, d)));
  }

  static GROTHKIT_INLINE constexpr Wide product(const Int& a, const Int& b) {
    return {{std::uint64_t{word(a)} * word(b), 0}};
  }

  // Subtracts the multiple of p with the same low word. Both are below pR, so nothing overflows where p fills its word.
  static GROTHKIT_INLINE constexpr Int reduce(const Wide& value) {
    const std::uint64_t multiple = std::uint64_t{static_cast<Word>(value.limbs[0]) * inverse} * p;
    return {{less(static_cast<Word>(value.limbs[0] >> 32), static_cast<Word>(multiple >> 32), p)}};
  }

  static GROTHKIT_INLINE constexpr Wide add_wide(const Wide& a, const Wide& b) {
    return {{less(a.limbs[0], wide_p - b.limbs[0], wide_p), 0}};
  }

  static GROTHKIT_INLINE constexpr Wide subtract_wide(const Wide& a, const Wide& b) {
    return {{less(a.limbs[0], b.limbs[0], wide_p), 0}};
  }

  static GROTHKIT_INLINE constexpr Int add_integers(const Int& a, const Int& b) { return a + b; }

  static GROTHKIT_INLINE constexpr Wide less_parts(const Wide& a, const Wide& b, const Wide& c) {
    return subtract_wide(subtract_wide(a, b), c);
  }

 private:
  using Word = std::uint32_t;
  static constexpr auto p = static_cast<Word>(M::p.limbs[0]), inverse = static_cast<Word>(0 - M::negated_inverse);
  static constexpr std::uint64_t wide_p = std::uint64_t{p} << 32;

  static GROTHKIT_INLINE constexpr Word word(const Int& value) { return static_cast<Word>(value.limbs[0]); }

  /// a - b modulo m, for a below m and b at most m.
  template <class T>
  static GROTHKIT_INLINE constexpr T less(T a, T b, T m) {
    return a - b + (m & (0 - static_cast<T>(a < b)));
  }
};

}  // namespace grothkit::detail
