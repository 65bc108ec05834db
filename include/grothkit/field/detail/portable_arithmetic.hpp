#pragma once

// The field arithmetic that runs everywhere, and whose results the other kinds must match.

#include <cstddef>
#include <cstdint>
#include <grothkit/field/detail/modulus.hpp>
#include <grothkit/field/detail/narrow_arithmetic.hpp>

namespace grothkit::detail {

/// Montgomery arithmetic in plain C++, for every processor and for constant expressions. Values are below p.
template <class Spec>
struct PortableArithmetic {
  using M = Modulus<Spec>;
  using Int = typename M::Int;
  using Wide = typename M::Wide;

  static GROTHKIT_INLINE constexpr Int add(Int a, const Int& b) {
    const std::uint64_t carry = a.add(b);
    return reduce_once(a, carry);
  }

  static GROTHKIT_INLINE constexpr Int subtract(Int a, const Int& b) {
    constexpr Int p = M::p;
    const std::uint64_t mask = 0 - a.subtract(b);
    std::uint64_t carry = 0;
    GROTHKIT_UNROLL
    for (std::size_t i = 0; i < n; ++i) a.limbs[i] = add_with_carry(a.limbs[i], p.limbs[i] & mask, carry);
    return a;
  }

  static GROTHKIT_INLINE constexpr Int multiply(const Int& a, const Int& b) { return products<1>(a, b, a, b); }
  static GROTHKIT_INLINE constexpr Int square(const Int& a) { return multiply(a, a); }

  /// (ab + cd) / R with one reduction. Needs a headroom of 3.
  static GROTHKIT_INLINE constexpr Int dot(const Int& a, const Int& b, const Int& c, const Int& d) {
    static_assert(M::headroom >= 3);
    return products<2>(a, b, c, d);
  }

  /// ab as an integer, for any a and b.
  static GROTHKIT_HOST_OUTLINE constexpr Wide product(const Int& a, const Int& b) {
    Wide total{};
    for (std::size_t i = 0; i < n; ++i) {
      GROTHKIT_UNROLL
      for (std::size_t j = 0; j < n; ++j)
        total.limbs[i + j] = multiply_add(a.limbs[j], b.limbs[i], total.limbs[i + j], total.limbs[i + n]);
    }
    return total;
  }

  /// value / R, for a value below pR.
  static GROTHKIT_HOST_OUTLINE constexpr Int reduce(Wide value) {
    constexpr Int p = M::p;
    Int upper;
    std::uint64_t overflow = 0;
    for (std::size_t i = 0; i < n; ++i) {
      const std::uint64_t factor = value.limbs[i] * M::negated_inverse;
      std::uint64_t carry = 0;
      GROTHKIT_UNROLL
      for (std::size_t j = 0; j < n; ++j)
        value.limbs[i + j] = multiply_add(p.limbs[j], factor, value.limbs[i + j], carry);
      value.limbs[i + n] = add_with_carry(value.limbs[i + n], carry, overflow);
    }
    for (std::size_t i = 0; i < n; ++i) upper.limbs[i] = value.limbs[i + n];
    return reduce_once(upper, overflow);
  }

  /// The sum and the difference of double-width numbers, modulo pR.
  static GROTHKIT_HOST_OUTLINE constexpr Wide add_wide(Wide a, const Wide& b) {
    std::uint64_t carry = 0;
    Int upper;
    for (std::size_t i = 0; i < n; ++i) a.limbs[i] = add_with_carry(a.limbs[i], b.limbs[i], carry);
    for (std::size_t i = 0; i < n; ++i) upper.limbs[i] = add_with_carry(a.limbs[n + i], b.limbs[n + i], carry);
    upper = reduce_once(upper, carry);
    for (std::size_t i = 0; i < n; ++i) a.limbs[n + i] = upper.limbs[i];
    return a;
  }

  static GROTHKIT_HOST_OUTLINE constexpr Wide subtract_wide(Wide a, const Wide& b) {
    constexpr Int p = M::p;
    std::uint64_t borrow = 0, carry = 0;
    for (std::size_t i = 0; i < 2 * n; ++i) a.limbs[i] = subtract_with_borrow(a.limbs[i], b.limbs[i], borrow);
    for (std::size_t i = 0; i < n; ++i)
      a.limbs[n + i] = add_with_carry(a.limbs[n + i], p.limbs[i] & (0 - borrow), carry);
    return a;
  }

  /// a + b and a - b - c on plain integers, which must stay in range.
  static GROTHKIT_INLINE constexpr Int add_integers(const Int& a, const Int& b) { return a + b; }

  static GROTHKIT_HD constexpr Wide less_parts(const Wide& a, const Wide& b, const Wide& c) {
    return subtract_wide(subtract_wide(a, b), c);
  }

 private:
  static constexpr std::size_t n = M::limbs;

  /// Brings carry * R + value from [0, 2p) into [0, p).
  static GROTHKIT_INLINE constexpr Int reduce_once(const Int& value, std::uint64_t carry) {
    constexpr Int p = M::p;
    Int result = value;
    const std::uint64_t keep = 0 - (result.subtract(p) & ~carry);
    GROTHKIT_UNROLL
    for (std::size_t i = 0; i < n; ++i) result.limbs[i] ^= (result.limbs[i] ^ value.limbs[i]) & keep;
    return result;
  }

  // Between rows the running total is below (Terms + 1) p. With that much headroom it fits the limbs, so the carries of
  // a row add up to its top limb; otherwise `overflow` holds the extra bit. The final total is below 2p.
  template <int Terms>
  static GROTHKIT_HOST_OUTLINE constexpr Int products(const Int& a, const Int& b, const Int& c, const Int& d) {
    constexpr Int p = M::p;
    Int total;
    std::uint64_t overflow = 0;
    GROTHKIT_UNROLL
    for (std::size_t i = 0; i < n; ++i) {
      std::uint64_t first = 0, second = 0, reduction = 0, factor = 0;
      GROTHKIT_UNROLL
      for (std::size_t j = 0; j < n; ++j) {
        std::uint64_t limb = multiply_add(a.limbs[j], b.limbs[i], total.limbs[j], first);
        if constexpr (Terms == 2) limb = multiply_add(c.limbs[j], d.limbs[i], limb, second);
        if (j == 0) factor = limb * M::negated_inverse;
        limb = multiply_add(p.limbs[j], factor, limb, reduction);
        if (j != 0) total.limbs[j - 1] = limb;
      }
      if constexpr (M::headroom > Terms) {
        total.limbs[n - 1] = first + second + reduction;
      } else {
        total.limbs[n - 1] = add_with_carry(first, reduction, overflow);
      }
    }
    return reduce_once(total, overflow);
  }
};

template <NarrowSpec Spec>
struct PortableArithmetic<Spec> : NarrowArithmetic<Spec> {};

}  // namespace grothkit::detail
