#pragma once

// Montgomery multiplication with AVX-512 IFMA.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/cpu/detail/ifma_vector.hpp>
#include <grothkit/cpu/detail/scalar_lanes.hpp>

#ifdef GROTHKIT_DETAIL_IFMA

namespace grothkit::detail::ifma {

inline constexpr std::int64_t limb_mask = (std::int64_t{1} << 52) - 1;

/// Montgomery arithmetic on eight integers, with a vector for each limb of 52 bits. Limbs are signed and carries are
/// put off: a product's limbs are below 2^58, so 31 products can be added or subtracted before a limb overflows.
template <Prime F>
struct Arithmetic {
  static constexpr std::size_t words = F::Int::limb_count, n = 64 * words / 52 + 1;
  static constexpr unsigned extra_bits = 52 * n - 64 * words;

  /// A lower bound on 2^(52 n) / p.
  static constexpr std::uint64_t headroom = static_cast<std::uint64_t>(
      std::min((Uint128{1} << (64 + extra_bits)) / (Uint128{F::modulus.limbs[words - 1]} + 1), Uint128{1} << 40));

  struct alignas(64) Limbs {
    Vector at[n];
  };

  struct Constant {
    std::int64_t at[n];
  };

  template <std::uint64_t K>
  static constexpr Constant multiple_of_p = [] {
    const BigInt<words + 1> value = F::modulus.template resized<words + 1>() * BigInt<words + 1>{{K}};
    Constant limbs{};
    for (std::size_t j = 0; j < n; ++j) limbs.at[j] = static_cast<std::int64_t>((value >> 52 * j).limbs[0]) & limb_mask;
    return limbs;
  }();

  /// Afterwards the low 52 bits of each limb are right, which is all that a multiplication reads.
  static GROTHKIT_DETAIL_LANES Limbs carried_loosely(const Limbs& value) {
    Limbs out;
    out.at[0] = value.at[0];
    GROTHKIT_UNROLL
    for (std::size_t j = 1; j < n; ++j) out.at[j] = value.at[j] + (out.at[j - 1] >> 52);
    return out;
  }

  /// Only the top limb keeps a sign.
  static GROTHKIT_DETAIL_LANES Limbs carried(const Limbs& value) {
    Limbs out = carried_loosely(value);
    GROTHKIT_UNROLL
    for (std::size_t j = 0; j + 1 < n; ++j) out.at[j] &= limb_mask;
    return out;
  }

  // Each of these gives less than 2p if its products add up to less than headroom p^2.
  GROTHKIT_DETAIL_IFMA __attribute__((noinline, flatten)) static void multiply(Limbs& out, const Limbs& a,
                                                                               const Limbs& b) {
    Vector total[2 * n]{};
    add_product(total, carried_loosely(a), carried_loosely(b));
    reduce(out, total);
  }

  GROTHKIT_DETAIL_IFMA __attribute__((noinline, flatten)) static void dot(Limbs& out, const Limbs& a, const Limbs& b,
                                                                          const Limbs& c, const Limbs& d) {
    Vector total[2 * n]{};
    add_product(total, carried_loosely(a), carried_loosely(b));
    add_product(total, carried_loosely(c), carried_loosely(d));
    reduce(out, total);
  }

  GROTHKIT_DETAIL_IFMA __attribute__((noinline, flatten)) static void square(Limbs& out, const Limbs& value) {
    const Limbs a = carried_loosely(value);
    Vector total[2 * n]{};
    GROTHKIT_UNROLL
    for (std::size_t i = 0; i < n; ++i) {
      GROTHKIT_UNROLL
      for (std::size_t j = i + 1; j < n; ++j) add_term(total + i + j, a.at[i], a.at[j]);
    }
    GROTHKIT_UNROLL
    for (std::size_t k = 1; k + 1 < 2 * n; ++k) total[k] += total[k];
    GROTHKIT_UNROLL
    for (std::size_t i = 0; i < n; ++i) add_term(total + 2 * i, a.at[i], a.at[i]);
    reduce(out, total);
  }

 private:
  static GROTHKIT_DETAIL_LANES void add_term(Vector* total, const Vector& a, const Vector& b) {
    add_low(total[0], a, b);
    add_high(total[1], a, b);
  }

  static GROTHKIT_DETAIL_LANES void add_product(Vector* total, const Limbs& a, const Limbs& b) {
    GROTHKIT_UNROLL
    for (std::size_t i = 0; i < n; ++i) {
      GROTHKIT_UNROLL
      for (std::size_t j = 0; j < n; ++j) add_low(total[i + j], a.at[j], b.at[i]);
      GROTHKIT_UNROLL
      for (std::size_t j = 0; j < n; ++j) add_high(total[i + j + 1], a.at[j], b.at[i]);
    }
  }

  // The multiple of p rounds the lowest limb up to a multiple of 2^52, so its carry is known with no multiplication.
  static GROTHKIT_DETAIL_LANES void reduce(Limbs& out, Vector* total) {
    constexpr Constant p = multiple_of_p<1>;
    constexpr auto negated_inverse = static_cast<std::int64_t>(Modulus<typename F::Spec>::negated_inverse);
    GROTHKIT_UNROLL
    for (std::size_t i = 0; i < n; ++i) {
      Vector factor{}, carry = (total[i] + limb_mask) >> 52;
      add_low(factor, total[i], Vector{} + negated_inverse);
      add_high(carry, factor, Vector{} + p.at[0]);
      GROTHKIT_UNROLL
      for (std::size_t j = 1; j < n; ++j) add_low(total[i + j], factor, Vector{} + p.at[j]);
      total[i + 1] += carry;
      GROTHKIT_UNROLL
      for (std::size_t j = 1; j < n; ++j) add_high(total[i + j + 1], factor, Vector{} + p.at[j]);
    }
    GROTHKIT_UNROLL
    for (std::size_t j = 0; j < n; ++j) out.at[j] = total[n + j];
  }
};

}  // namespace grothkit::detail::ifma

#endif
