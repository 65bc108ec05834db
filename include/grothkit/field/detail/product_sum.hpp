#pragma once

// The running total of a Montgomery multiplication on the device [Mon85]. A wide multiply-add holds a multiprocessor's
// scheduler for four cycles and any other instruction for one or more, so both kinds are worth saving.

#include <grothkit/field/detail/carry_chain.hpp>
#include <grothkit/field/detail/modulus.hpp>

namespace grothkit::detail {

/// A number of `Limbs` limbs, in 32-bit words.
template <std::size_t Limbs>
struct Words {
  CarryChain::Word at[2 * Limbs]{};

  static GROTHKIT_INLINE constexpr Words of(const BigInt<Limbs>& value) {
    Words words;
    GROTHKIT_UNROLL
    for (unsigned i = 0; i < 2 * Limbs; ++i)
      words.at[i] = static_cast<CarryChain::Word>(value.limbs[i / 2] >> (32 * (i % 2)));
    return words;
  }
};

/// Takes rows of products in rising order, and divides their sum by R modulo p on the way. After the last `end_row`,
/// `upper_half` is below sum / R + p, or with `Folds` below sum / R + p + p / 2^32.
///
/// A wide multiply-add writes an aligned register pair, so the total is kept as two numbers: sums_[0] takes the
/// products that start at even words and sums_[1] those at odd words. `Fits` says that the multiplicands of a row and
/// p, or with `Folds` 2p, add up to less than R. The total after row i is then below 2^(32 (i + n + 1)), and no carry
/// leaves its top word.
template <class Spec, bool Fits, bool Folds = false>
class ProductSum {
  using M = Modulus<Spec>;
  using Word = CarryChain::Word;
  using Number = Words<M::limbs>;

 public:
  /// Adds factor * x at word `row`, leaving out the words of x below `first`. `last` says that `end_row` is next.
  GROTHKIT_INLINE void add_row(int row, const Number& x, Word factor, int first = 0, bool last = true) {
    add_half(CarryChain{}, row, 1, x, factor, first);
    if (first < n - 1) add_half(CarryChain{}, row, 0, x, factor, first, last && is_folded(row));
  }

  /// Clears word `row`, and keeps the total modulo p.
  GROTHKIT_INLINE void end_row(int row) { is_folded(row) ? fold_word(row) : cancel_word(row); }

  GROTHKIT_INLINE Number upper_half(CarryChain& chain) const {
    Number x;
    GROTHKIT_UNROLL
    for (int i = 0; i < n; ++i) x.at[i] = chain.add(sums_[0][n + i], sums_[1][n + i]);
    return x;
  }

  /// The word above `upper_half`. `chain` is the one that was given to it, and holds its last carry.
  GROTHKIT_INLINE Word overflow(CarryChain& chain) const {
    return Fits ? 0 : chain.add(sums_[0][2 * n], sums_[1][2 * n]);
  }

 private:
  static_assert(Fits || !Folds);
  static constexpr int n = 2 * static_cast<int>(M::limbs);
  static constexpr bool one_mod_word = static_cast<Word>(M::negated_inverse) == ~Word{0};

  /// 1 / 2^32 modulo p.
  static constexpr typename M::Int word_inverse() {
    typename M::Int value{{1}};
    for (int bit = 0; bit < 32; ++bit) {
      if (value.bit(0)) value.add(M::p);
      value = value >> 1;
    }
    return value;
  }
  static constexpr typename M::Int fold_factor = word_inverse();

  /// `fold_word` leaves a total one word larger than `cancel_word` does, so the last two rows cancel to shift that out.
  static GROTHKIT_INLINE constexpr bool is_folded(int row) { return Folds && !one_mod_word && row < n - 2; }

  /// Moves word `row` up by one as its product with 1 / 2^32, which spares the search for a multiple of p.
  GROTHKIT_INLINE void fold_word(int row) {
    constexpr typename M::Int factor = fold_factor;
    CarryChain chain;
    const Word low = row == 0 ? sums_[0][0] : chain.add(sums_[0][row], sums_[1][row]);
    add_half(chain, row + 1, 0, Number::of(factor), low, 0);
    add_half(CarryChain{}, row + 1, 1, Number::of(factor), low, 0);
  }

  /// Adds the multiple of p that clears word `row`.
  GROTHKIT_INLINE void cancel_word(int row) {
    constexpr typename M::Int modulus = M::p;
    const Number p = Number::of(modulus);
    Word& low = sums_[row % 2][row];
    const Word other = sums_[1 - row % 2][row];
    CarryChain upper, lower;  // the upper half starts at word row + 1, where the carry of low + other belongs
    if constexpr (!one_mod_word) {
      if (row != 0) low = upper.add(low, other);
      const Word factor = low * static_cast<Word>(M::negated_inverse);
      add_half(upper, row, 1, p, factor, 0);
      add_half(lower, row, 0, p, factor, 0, true);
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
      add_half(upper, row, 1, p, factor, all_ones ? 2 : 0);
      add_pair(lower, row, factor, 0);
      add_half(lower, row, 0, p, factor, 1, true);
    }
  }

  GROTHKIT_INLINE void add_pair(CarryChain& chain, int word, Word low, Word high) {
    sums_[word % 2][word] = chain.add(sums_[word % 2][word], low);
    sums_[word % 2][word + 1] = chain.add(sums_[word % 2][word + 1], high);
  }

  /// The products of the even or the odd words of x. Where the total fits, the carries of a row's even halves wait for
  /// the one that `settles` them, and go into the top word of the odd halves: one instruction adds two carries.
  /// Otherwise each goes into the word above its chain, which holds nothing but earlier carries.
  GROTHKIT_INLINE void add_half(CarryChain chain, int row, int parity, const Number& x, Word factor, int first,
                                bool settles = false) {
    const int side = (row + parity) % 2;
    GROTHKIT_UNROLL
    for (int pair = 0; pair < n; pair += 2) {
      const int j = pair + parity;
      if (j >= first) chain.multiply_add(sums_[side][row + j], sums_[side][row + j + 1], x.at[j], factor);
    }
    if constexpr (!Fits) {
      sums_[side][row + parity + n] = chain.add(sums_[side][row + parity + n], 0);
    } else if (parity == 0 && settles) {
      sums_[1 - side][row + n] = chain.add(sums_[1 - side][row + n], carries_);
      carries_ = 0;
    } else if (parity == 0) {
      carries_ = chain.add(carries_, 0);
    }
  }

  Word sums_[2][4 * M::limbs + 1]{};
  Word carries_ = 0;
};

}  // namespace grothkit::detail
