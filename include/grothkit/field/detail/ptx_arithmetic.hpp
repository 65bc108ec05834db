#pragma once

// The field arithmetic of the CUDA kernels.

#include <cstdint>
#include <grothkit/field/detail/carry_chain.hpp>
#include <grothkit/field/detail/modulus.hpp>
#include <grothkit/field/detail/narrow_arithmetic.hpp>

namespace grothkit::detail {

/// Montgomery arithmetic on 32-bit words for the device, with the interface and results of `PortableArithmetic`.
template <class Spec>
struct PtxArithmetic {
  using M = Modulus<Spec>;
  using Int = typename M::Int;

  static GROTHKIT_INLINE Int add(const Int& a, const Int& b) {
    Words x = split(a);
    const Words y = split(b);
    CarryChain chain;
    GROTHKIT_UNROLL
    for (int i = 0; i < n; ++i) x.at[i] = chain.add(x.at[i], y.at[i]);
    return reduce_once(x, M::headroom >= 2 ? 0 : chain.add(0, 0));
  }

  static GROTHKIT_INLINE Int subtract(const Int& a, const Int& b) {
    Words x = split(a);
    const Words y = split(b), p = modulus();
    CarryChain down;
    GROTHKIT_UNROLL
    for (int i = 0; i < n; ++i) x.at[i] = down.subtract(x.at[i], y.at[i]);
    const Word mask = down.subtract(0, 0);
    CarryChain up;
    GROTHKIT_UNROLL
    for (int i = 0; i < n; ++i) x.at[i] = up.add(x.at[i], p.at[i] & mask);
    return join(x);
  }

  static GROTHKIT_INLINE Int multiply(const Int& a, const Int& b) {
    const Words x = split(a), y = split(b);
    Total<(M::headroom >= 2)> total;
    GROTHKIT_UNROLL
    for (int i = 0; i < n; ++i) {
      total.add_row(i, x, y.at[i]);
      total.cancel_word(i);
    }
    return total.result();
  }

  // Row i is a_i times (a_i at word i, plus twice the words above it), so each cross product is computed once.
  static GROTHKIT_INLINE Int square(const Int& a) {
    if constexpr (M::headroom < 3) {
      return multiply(a, a);
    } else {
      const Words x = split(a);
      Words row;
      GROTHKIT_UNROLL
      for (int j = 1; j < n; ++j) row.at[j] = (x.at[j] << 1) | (x.at[j - 1] >> 31);
      Total<true> total;
      GROTHKIT_UNROLL
      for (int i = 0; i < n; ++i) {
        row.at[i] = x.at[i];
        if (i + 1 < n) row.at[i + 1] = x.at[i + 1] << 1;
        total.add_row(i, row, x.at[i], i);
        total.cancel_word(i);
      }
      return total.result();
    }
  }

  /// (ab + cd) / R with one reduction. Needs a headroom of 3.
  static GROTHKIT_INLINE Int dot(const Int& a, const Int& b, const Int& c, const Int& d) {
    static_assert(M::headroom >= 3);
    const Words x = split(a), y = split(b), z = split(c), w = split(d);
    Total<true> total;
    GROTHKIT_UNROLL
    for (int i = 0; i < n; ++i) {
      total.add_row(i, x, y.at[i]);
      total.add_row(i, z, w.at[i]);
      total.cancel_word(i);
    }
    return total.result();
  }

  using Word = CarryChain::Word;

  struct Words {
    Word at[2 * M::limbs]{};
  };

  static GROTHKIT_INLINE constexpr Words split(const Int& value) {
    Words words;
    GROTHKIT_UNROLL
    for (int i = 0; i < n; ++i) words.at[i] = static_cast<Word>(value.limbs[i / 2] >> (32 * (i % 2)));
    return words;
  }

  static GROTHKIT_INLINE Int join(const Words& words) {
    Int value;
    GROTHKIT_UNROLL
    for (int i = 0; i < n; i += 2) value.limbs[i / 2] = (std::uint64_t{words.at[i + 1]} << 32) | words.at[i];
    return value;
  }

  /// xy / R, below 2p, for x below p and any y. Needs a headroom of 2.
  static GROTHKIT_INLINE Words multiply_unreduced(const Words& x, const Words& y) {
    static_assert(M::headroom >= 2);
    Total<true> total;
    GROTHKIT_UNROLL
    for (int i = 0; i < n; ++i) {
      total.add_row(i, x, y.at[i]);
      total.cancel_word(i);
    }
    CarryChain chain;
    return total.upper_half(chain);
  }

 private:
  static constexpr int n = 2 * static_cast<int>(M::limbs);

  static GROTHKIT_INLINE Words modulus() {
    constexpr Int p = M::p;
    return split(p);
  }

  /// Brings carry * R + x from [0, 2p) into [0, p).
  static GROTHKIT_INLINE Int reduce_once(const Words& x, Word carry) {
    Words reduced = modulus();
    CarryChain chain;
    GROTHKIT_UNROLL
    for (int i = 0; i < n; ++i) reduced.at[i] = chain.subtract(x.at[i], reduced.at[i]);
    const bool below = chain.subtract(carry, 0) != 0;
    GROTHKIT_UNROLL
    for (int i = 0; i < n; ++i) reduced.at[i] = below ? x.at[i] : reduced.at[i];
    return join(reduced);
  }

  // A wide multiply-add writes an aligned register pair, so the total is the sum of two numbers: sums[0] takes the
  // products that start at even words and sums[1] those at odd words. Rows arrive in rising order, so the word just
  // above a chain holds nothing but earlier carries and cannot overflow. `Fits` says that the total after row i is
  // below 2^(32 (i + n + 1)), and so the upper chain of a row carries nothing out.
  template <bool Fits>
  struct Total {
    Word sums[2][4 * M::limbs + 1]{};

    /// Adds factor * x at word `row`, leaving out the words of x below `first`.
    GROTHKIT_INLINE void add_row(int row, const Words& x, Word factor, int first = 0) {
      add_half(CarryChain{}, row, 1, x, factor, first);
      if (first < n - 1) add_half(CarryChain{}, row, 0, x, factor, first);
    }

    /// Adds the multiple of p that clears word `row`.
    GROTHKIT_INLINE void cancel_word(int row) {
      Word& low = sums[row % 2][row];
      const Word other = sums[1 - row % 2][row];
      CarryChain upper, lower;  // the upper half starts at word row + 1, where the carry of low + other belongs
      if constexpr (static_cast<Word>(M::negated_inverse) != ~Word{0}) {
        if (row != 0) low = upper.add(low, other);
        const Word factor = low * static_cast<Word>(M::negated_inverse);
        add_half(upper, row, 1, modulus(), factor, 0);
        add_half(lower, row, 0, modulus(), factor, 0);
      } else {
        // p = 1 mod 2^32, as in most NTT fields, so the factor is a negation and its product with word 0 is itself.
        // If word 1 is all ones, that product needs no multiplier either. The negation is spelt ~x + 1 because the
        // assembler folds a subtraction into the products, and then no longer fuses them.
        constexpr bool all_ones = M::negated_inverse == 0xfffffffeffffffff;  // p = 2^64 - 2^32 + 1 mod 2^64
        CarryChain negation;
        const Word factor = negation.add(~(low + other), 1);
        const Word high = all_ones ? negation.add(factor, ~Word{0}) : 0;
        low = upper.add(low, other);
        if constexpr (all_ones) add_pair(upper, row + 1, low, high);
        add_half(upper, row, 1, modulus(), factor, all_ones ? 2 : 0);
        add_pair(lower, row, factor, 0);
        add_half(lower, row, 0, modulus(), factor, 1);
      }
    }

    GROTHKIT_INLINE void add_pair(CarryChain& chain, int word, Word low, Word high) {
      sums[word % 2][word] = chain.add(sums[word % 2][word], low);
      sums[word % 2][word + 1] = chain.add(sums[word % 2][word + 1], high);
    }

    GROTHKIT_INLINE Words upper_half(CarryChain& chain) const {
      Words x;
      GROTHKIT_UNROLL
      for (int i = 0; i < n; ++i) x.at[i] = chain.add(sums[0][n + i], sums[1][n + i]);
      return x;
    }

    GROTHKIT_INLINE Int result() const {
      CarryChain chain;
      const Words x = upper_half(chain);
      return reduce_once(x, Fits ? 0 : chain.add(sums[0][2 * n], sums[1][2 * n]));
    }

    GROTHKIT_INLINE void add_half(CarryChain chain, int row, int parity, const Words& x, Word factor, int first) {
      const int side = (row + parity) % 2;
      GROTHKIT_UNROLL
      for (int pair = 0; pair < n; pair += 2) {
        const int j = pair + parity;
        if (j >= first) chain.multiply_add(sums[side][row + j], sums[side][row + j + 1], x.at[j], factor);
      }
      if (parity == 0 || !Fits) sums[side][row + parity + n] = chain.add(sums[side][row + parity + n], 0);
    }
  };
};

/// A single word needs no carry chains.
template <NarrowSpec Spec>
struct PtxArithmetic<Spec> : NarrowArithmetic<Spec> {
  using Int = BigInt<1>;

  struct Words {
    CarryChain::Word at[1]{};
  };

  static GROTHKIT_INLINE constexpr Words split(const Int& value) {
    return {{static_cast<CarryChain::Word>(value.limbs[0])}};
  }

  static GROTHKIT_INLINE Int join(const Words& words) { return {{words.at[0]}}; }

  static GROTHKIT_INLINE Words multiply_unreduced(const Words& x, const Words& y) {
    return split(NarrowArithmetic<Spec>::multiply(join(x), join(y)));
  }
};

/// The same field, but on the device its multipliers are functions, not inlined.
template <class Spec>
struct CalledSpec {
  static constexpr auto modulus = Spec::modulus;
};

// Operands go by value, which keeps them in registers.
template <class Spec>
struct PtxArithmetic<CalledSpec<Spec>> : PtxArithmetic<Spec> {
  using Inlined = PtxArithmetic<Spec>;
  using Int = typename Inlined::Int;

  static GROTHKIT_OUTLINE Int multiply(Int a, Int b) { return Inlined::multiply(a, b); }
  static GROTHKIT_OUTLINE Int square(Int a) { return Inlined::square(a); }
  static GROTHKIT_OUTLINE Int dot(Int a, Int b, Int c, Int d) { return Inlined::dot(a, b, c, d); }
};

}  // namespace grothkit::detail
