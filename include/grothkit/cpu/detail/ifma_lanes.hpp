#pragma once

// Lanes of eight field elements, for processors with AVX-512 IFMA; see scalar_lanes.hpp.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <grothkit/cpu/detail/ifma_arithmetic.hpp>

#ifdef GROTHKIT_DETAIL_IFMA

namespace grothkit::detail::ifma {

/// Eight integers in [0, Bound p). The bound is in the type, so a formula that could overflow does not compile.
template <Prime F, std::uint64_t Bound>
struct Bounded {
  using A = Arithmetic<F>;
  static_assert(Bound <= A::headroom);

  typename A::Limbs limbs;

  template <std::uint64_t Wider>
    requires(Wider > Bound)
  GROTHKIT_DETAIL_LANES operator Bounded<F, Wider>() const {  // NOLINT(google-explicit-constructor)
    return {limbs};
  }

  template <std::uint64_t Other>
  GROTHKIT_DETAIL_LANES Bounded<F, Bound + Other> operator+(const Bounded<F, Other>& b) const {
    Bounded<F, Bound + Other> sum;
    GROTHKIT_UNROLL
    for (std::size_t j = 0; j < A::n; ++j) sum.limbs.at[j] = limbs.at[j] + b.limbs.at[j];
    return sum;
  }

  template <std::uint64_t Other>
  GROTHKIT_DETAIL_LANES Bounded<F, Bound + Other> operator-(const Bounded<F, Other>& b) const {
    constexpr auto raise = A::template multiple_of_p<Other>;
    Bounded<F, Bound + Other> difference;
    GROTHKIT_UNROLL
    for (std::size_t j = 0; j < A::n; ++j) difference.limbs.at[j] = limbs.at[j] + raise.at[j] - b.limbs.at[j];
    return difference;
  }

  GROTHKIT_DETAIL_LANES auto operator-() const { return Bounded<F, 1>{} - *this; }

  template <std::uint64_t Other>
  GROTHKIT_DETAIL_LANES Bounded<F, 2> operator*(const Bounded<F, Other>& b) const {
    static_assert(Bound * Other <= A::headroom);
    Bounded<F, 2> product;
    A::multiply(product.limbs, limbs, b.limbs);
    return product;
  }
};

template <Prime F, std::uint64_t K>
GROTHKIT_DETAIL_LANES Bounded<F, 2> square(const Bounded<F, K>& a) {
  static_assert(K * K <= Arithmetic<F>::headroom);
  Bounded<F, 2> product;
  Arithmetic<F>::square(product.limbs, a.limbs);
  return product;
}

template <Prime F, std::uint64_t A, std::uint64_t B, std::uint64_t C, std::uint64_t D>
GROTHKIT_DETAIL_LANES Bounded<F, 2> dot(const Bounded<F, A>& a, const Bounded<F, B>& b, const Bounded<F, C>& c,
                                        const Bounded<F, D>& d) {
  static_assert(A * B + C * D <= Arithmetic<F>::headroom);
  Bounded<F, 2> sum;
  Arithmetic<F>::dot(sum.limbs, a.limbs, b.limbs, c.limbs, d.limbs);
  return sum;
}

/// Eight lanes, with the interface that `ScalarLanes` describes.
template <Prime F>
struct Lanes {
  using Field = F;
  using A = Arithmetic<F>;
  static constexpr std::size_t width = 8;
  static constexpr unsigned extra_bits = A::extra_bits;

  template <std::uint64_t Bound>
  using Value = Bounded<F, Bound>;

  template <class At>
  static GROTHKIT_DETAIL_LANES Value<1> load(At at) {
    const TwoWords* from[width];
    GROTHKIT_UNROLL
    for (std::size_t lane = 0; lane < width; ++lane) from[lane] = reinterpret_cast<const TwoWords*>(at(lane));
    Vector words[A::words + 1]{};
    GROTHKIT_UNROLL
    for (std::size_t k = 0; k < A::words / 2; ++k) {
      load_quarters(words[2 * k], from[0] + k, from[2] + k, from[4] + k, from[6] + k);
      load_quarters(words[2 * k + 1], from[1] + k, from[3] + k, from[5] + k, from[7] + k);
      transpose(words[2 * k], words[2 * k + 1]);
    }
    Value<1> value;
    GROTHKIT_UNROLL
    for (std::size_t j = 0; j < A::n; ++j) {
      const std::size_t word = 52 * j / 64, shift = 52 * j % 64;
      Unsigned bits = Unsigned(words[word]) >> shift;
      if (shift > 12) bits |= Unsigned(words[word + 1]) << (64 - shift);
      value.limbs.at[j] = Vector(bits) & limb_mask;
    }
    return value;
  }

  template <std::uint64_t Bound, class At>
  static GROTHKIT_DETAIL_LANES void store(const Value<Bound>& value, At at) {
    const auto limbs = A::carried(reduced<1>(value).limbs);
    Vector words[A::words + 1]{};
    GROTHKIT_UNROLL
    for (std::size_t j = 0; j < A::n; ++j) {
      const std::size_t word = 52 * j / 64, shift = 52 * j % 64;
      words[word] |= Vector(Unsigned(limbs.at[j]) << shift);
      if (shift > 12) words[word + 1] |= limbs.at[j] >> (64 - shift);
    }
    TwoWords* to[width];
    GROTHKIT_UNROLL
    for (std::size_t lane = 0; lane < width; ++lane) to[lane] = reinterpret_cast<TwoWords*>(at(lane));
    GROTHKIT_UNROLL
    for (std::size_t k = 0; k < A::words / 2; ++k) {
      transpose(words[2 * k], words[2 * k + 1]);
      store_quarters(words[2 * k], to[0] + k, to[2] + k, to[4] + k, to[6] + k);
      store_quarters(words[2 * k + 1], to[1] + k, to[3] + k, to[5] + k, to[7] + k);
    }
  }

  /// Halves the bound until it is `Target`, a power of two.
  template <std::uint64_t Target, std::uint64_t Bound>
  static GROTHKIT_DETAIL_LANES Value<Target> reduced(const Value<Bound>& value) {
    if constexpr (Bound <= Target) {
      return value;
    } else {
      constexpr std::uint64_t half = std::bit_ceil(Bound) / 2;
      constexpr auto step = A::template multiple_of_p<half>;
      Value<half> out;
      GROTHKIT_UNROLL
      for (std::size_t j = 0; j < A::n; ++j) out.limbs.at[j] = value.limbs.at[j] - step.at[j];
      out.limbs = A::carried(out.limbs);
      const Vector negative = out.limbs.at[A::n - 1] >> 63;
      GROTHKIT_UNROLL
      for (std::size_t j = 0; j < A::n; ++j) out.limbs.at[j] += negative & step.at[j];
      return reduced<Target>(out);
    }
  }

  /// The integer times 2^Bits.
  template <unsigned Bits, std::uint64_t Bound>
  static GROTHKIT_DETAIL_LANES Value<(Bound << Bits)> shifted(const Value<Bound>& value) {
    const auto limbs = A::carried(value.limbs);
    Value<(Bound << Bits)> out;
    GROTHKIT_UNROLL
    for (std::size_t j = 0; j < A::n; ++j) {
      out.limbs.at[j] = Vector(Unsigned(limbs.at[j]) << Bits) & limb_mask;
      if (j != 0) out.limbs.at[j] |= limbs.at[j - 1] >> (52 - Bits);
    }
    return out;
  }

  static GROTHKIT_DETAIL_LANES Value<3> signed_difference(const Value<1>& a, const std::int64_t* flips,
                                                          const Value<1>& b) {
    constexpr auto raise = A::template multiple_of_p<2>;
    Vector flip;
    __builtin_memcpy(&flip, flips, sizeof flip);
    Value<3> out;
    GROTHKIT_UNROLL
    for (std::size_t j = 0; j < A::n; ++j)
      out.limbs.at[j] = (a.limbs.at[j] ^ flip) - flip + raise.at[j] - b.limbs.at[j];
    return out;
  }

  template <class Work>
  GROTHKIT_DETAIL_IFMA __attribute__((flatten)) static void run(Work work) {
    work();
  }

 private:
  using Unsigned __attribute__((vector_size(64))) = std::uint64_t;
};

}  // namespace grothkit::detail::ifma

#endif
