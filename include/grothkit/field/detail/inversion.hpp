#pragma once

// Inversion in a prime field [BY19].

#include <cstddef>
#include <grothkit/field/detail/modulus.hpp>
#include <type_traits>

namespace grothkit::detail {

/// Inversion by the division steps of Bernstein and Yang, which costs a few dozen multiplications where Fermat's
/// power costs hundreds. The steps run in batches on single words, and each batch is then applied to the whole numbers.
template <class Spec, class Word, class Wide>
class Inversion {
  using M = Modulus<Spec>;
  using Int = typename M::Int;
  using Unsigned = std::make_unsigned_t<Word>;

 public:
  /// R^2 / x, which takes a Montgomery form to that of the inverse, and zero to zero.
  static GROTHKIT_OUTLINE constexpr Int invert(Int x) {
    constexpr Number p = split(M::p), r_squared = split(M::r_squared);
    // Throughout, f is odd, d x = f R^2 and e x = g R^2 modulo p, and d and e lie in (-2p, p).
    Number f = p, g = split(x), d, e = r_squared;
    for (Word lead = -1; !g.is_zero();) {
      const Matrix step = divide(lead, static_cast<Unsigned>(f.at[0]), static_cast<Unsigned>(g.at[0]));
      apply<false>(step, f, g);
      apply<true>(step, d, e);
    }
    d = d.combined(1, p, -d.sign());
    d = d.combined(f.sign() | 1, p, 0);  // f is 1 or -1
    return join(d.combined(1, p, -d.sign()));
  }

 private:
  // Two spare bits leave room for the sums of products below.
  static constexpr unsigned bits = 8 * sizeof(Word) - 2, count = M::p.bit_width() / bits + 1;
  static constexpr Word mask = (Word{1} << bits) - 1;

  /// Every limb but the top one is in [0, 2^bits).
  struct Number {
    Word at[count]{};

    GROTHKIT_INLINE constexpr Word sign() const { return at[count - 1] >> (bits + 1); }

    GROTHKIT_INLINE constexpr bool is_zero() const {
      Word any = 0;
      GROTHKIT_UNROLL
      for (unsigned i = 0; i < count; ++i) any |= at[i];
      return any == 0;
    }

    /// own * this + others * other, for factors of -1, 0 or 1.
    GROTHKIT_INLINE constexpr Number combined(Word own, const Number& other, Word others) const {
      Number sum;
      Word carry = 0;
      GROTHKIT_UNROLL
      for (unsigned i = 0; i < count; ++i) {
        carry += own * at[i] + others * other.at[i];
        sum.at[i] = i + 1 < count ? carry & mask : carry;
        carry >>= bits;
      }
      return sum;
    }
  };

  /// 2^bits times the effect of a batch of steps. The magnitudes in each row add up to at most 2^bits.
  struct Matrix {
    Word u, v, q, r;
  };

  // A step halves g, after adding f or, if `lead` is negative, subtracting it and keeping the old g as f. It has no
  // branches, so the threads of a warp stay together.
  static GROTHKIT_INLINE constexpr Matrix divide(Word& lead, Unsigned f, Unsigned g) {
    Unsigned u = 1, v = 0, q = 0, r = 1;
#ifdef __CUDA_ARCH__
#pragma unroll 3  // more would crowd the instruction cache
#endif
    for (unsigned i = 0; i < bits; ++i) {
      const Unsigned odd = g & 1, factor = lead < 0 ? 0 - odd : odd;
      const auto exchange = static_cast<Unsigned>(static_cast<Word>(factor) >> 1);
      const auto step = [&](Unsigned& kept, Unsigned& halved) {
        const Unsigned old = halved;
        halved += factor * kept;
        kept ^= (kept ^ old) & exchange;
      };
      step(f, g);
      step(u, q);
      step(v, r);
      lead = (lead ^ static_cast<Word>(exchange)) - 1;
      g >>= 1;
      u <<= 1;
      v <<= 1;
    }
    return {static_cast<Word>(u), static_cast<Word>(v), static_cast<Word>(q), static_cast<Word>(r)};
  }

  /// (a, b) = step * (a, b) / 2^bits. That division is exact for f and g; for d and e a multiple of p makes it so.
  template <bool Modular>
  static GROTHKIT_INLINE constexpr void apply(const Matrix& step, Number& a, Number& b) {
    constexpr Number p = split(M::p);
    const auto multiple = [&](Word first, Word second) -> Word {
      if (!Modular) return 0;
      const Word raise = (first & a.sign()) + (second & b.sign());  // as if p were added to what is negative
      const auto word = [](Word value) { return static_cast<Unsigned>(value); };
      const Unsigned low = word(first) * word(a.at[0]) + word(second) * word(b.at[0]);
      return raise - (static_cast<Word>(word(raise) - low * static_cast<Unsigned>(M::negated_inverse)) & mask);
    };
    const Word for_a = multiple(step.u, step.v), for_b = multiple(step.q, step.r);
    Wide next_a = 0, next_b = 0;
    GROTHKIT_UNROLL
    for (unsigned i = 0; i < count; ++i) {
      next_a += Wide{step.u} * a.at[i] + Wide{step.v} * b.at[i] + Wide{for_a} * p.at[i];
      next_b += Wide{step.q} * a.at[i] + Wide{step.r} * b.at[i] + Wide{for_b} * p.at[i];
      if (i != 0) {
        a.at[i - 1] = static_cast<Word>(next_a) & mask;
        b.at[i - 1] = static_cast<Word>(next_b) & mask;
      }
      next_a >>= bits;
      next_b >>= bits;
    }
    a.at[count - 1] = static_cast<Word>(next_a);
    b.at[count - 1] = static_cast<Word>(next_b);
  }

  static GROTHKIT_INLINE constexpr Number split(const Int& value) {
    Number number;
    GROTHKIT_UNROLL
    for (unsigned i = 0; i < count; ++i) {
      const unsigned limb = i * bits / 64, shift = i * bits % 64;
      const std::uint64_t low = limb < M::limbs ? value.limbs[limb] >> shift : 0;
      number.at[i] =
          static_cast<Word>(low | (limb + 1 < M::limbs ? value.limbs[limb + 1] << 1 << (63 - shift) : 0)) & mask;
    }
    return number;
  }

  static GROTHKIT_INLINE constexpr Int join(const Number& number) {
    Int value;
    GROTHKIT_UNROLL
    for (unsigned i = 0; i < count; ++i) {
      const unsigned limb = i * bits / 64, shift = i * bits % 64;
      const auto part = static_cast<std::uint64_t>(number.at[i]);
      if (limb < M::limbs) value.limbs[limb] |= part << shift;
      if (limb + 1 < M::limbs) value.limbs[limb + 1] |= part >> 1 >> (63 - shift);
    }
    return value;
  }
};

}  // namespace grothkit::detail
