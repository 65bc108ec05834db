#pragma once

// The field arithmetic of the CUDA kernels.

#include <cstdint>
#include <grothkit/field/detail/carry_chain.hpp>
#include <grothkit/field/detail/modulus.hpp>
#include <grothkit/field/detail/narrow_arithmetic.hpp>
#include <grothkit/field/detail/product_sum.hpp>

namespace grothkit::detail {

/// A field with so much room above its modulus that products of numbers up to 2p stay below 2p.
template <class Spec>
concept LooseSpec = Modulus<Spec>::headroom >= 9 && !NarrowSpec<Spec>;

/// Montgomery arithmetic on 32-bit words for the device, with the interface and results of `PortableArithmetic`.
template <class Spec>
struct PtxArithmetic {
  using M = Modulus<Spec>;
  using Int = typename M::Int;
  using Word = CarryChain::Word;
  using Words = detail::Words<M::limbs>;

  static GROTHKIT_INLINE Int add(const Int& a, const Int& b) {
    Words x = split(a);
    CarryChain chain = add_to(x, split(b));
    return reduce_once(x, M::headroom >= 2 ? 0 : chain.add(0, 0));
  }

  static GROTHKIT_INLINE Int subtract(const Int& a, const Int& b) {
    Words x = split(a);
    const Word mask = subtract_from(x, split(b)).subtract(0, 0);
    if constexpr (n <= 8) {
      if (mask != 0) add_to(x, modulus());  // the assembler predicates so few instructions, and branches around more
    } else {
      Words masked = modulus();
      GROTHKIT_UNROLL
      for (int i = 0; i < n; ++i) masked.at[i] &= mask;
      add_to(x, masked);
    }
    return join(x);
  }

  static GROTHKIT_INLINE Int multiply(const Int& a, const Int& b) {
    CarryChain chain;
    const Total total = product<Total>(split(a), split(b));
    const Words x = total.upper_half(chain);
    return reduce_once(x, total.overflow(chain));
  }

  static GROTHKIT_INLINE Int square(const Int& a) {
    if constexpr (M::headroom < 3) {
      return multiply(a, a);
    } else {
      return reduce(loose_square(a));
    }
  }

  /// (ab + cd) / R with one reduction. Needs a headroom of 3.
  static GROTHKIT_INLINE Int dot(const Int& a, const Int& b, const Int& c, const Int& d) {
    return reduce(loose_dot(a, b, c, d));
  }

  /// a / R, in half the time of a product with 1.
  static GROTHKIT_INLINE Int divide_by_r(const Int& a) {
    ProductSum<Spec, (M::headroom >= 2)> total;
    total.add_row(0, split(a), 1);
    GROTHKIT_UNROLL
    for (int i = 0; i < n; ++i) total.end_row(i);
    CarryChain chain;
    return join(total.upper_half(chain));  // (a + mp) / R is below p, since a is
  }

  // The products without their last subtraction, for a headroom of 3. The results are below 2p. For a `LooseSpec`, the
  // operands may be as large as 2p too.

  static GROTHKIT_INLINE Int loose_multiply(const Int& a, const Int& b) {
    return join(upper_half(product<Total>(split(a), split(b))));
  }

  // Row i is a_i times (a_i at word i, plus twice the words above it), so each cross product is computed once.
  static GROTHKIT_INLINE Int loose_square(const Int& a) {
    const Words x = split(a);
    Words row;
    GROTHKIT_UNROLL
    for (int j = 1; j < n; ++j) row.at[j] = (x.at[j] << 1) | (x.at[j - 1] >> 31);
    Total total;
    GROTHKIT_UNROLL
    for (int i = 0; i < n; ++i) {
      row.at[i] = x.at[i];
      if (i + 1 < n) row.at[i + 1] = x.at[i + 1] << 1;
      total.add_row(i, row, x.at[i], i);
      total.end_row(i);
    }
    return join(upper_half(total));
  }

  static GROTHKIT_INLINE Int loose_dot(const Int& a, const Int& b, const Int& c, const Int& d) {
    const Words x = split(a), y = split(b), z = split(c), w = split(d);
    Total total;
    GROTHKIT_UNROLL
    for (int i = 0; i < n; ++i) {
      total.add_row(i, x, y.at[i], 0, false);
      total.add_row(i, z, w.at[i]);
      total.end_row(i);
    }
    return join(upper_half(total));
  }

  /// Brings a number from [0, 2p) into [0, p).
  static GROTHKIT_INLINE Int reduce(const Int& a) { return reduce_once(split(a), 0); }

  /// a + b as integers.
  static GROTHKIT_INLINE Int loose_add(const Int& a, const Int& b) {
    Words x = split(a);
    add_to(x, split(b));
    return join(x);
  }

  /// Multiple * p - a, for an a that is no larger.
  template <unsigned Multiple>
  static GROTHKIT_INLINE Int loose_negate(const Int& a) {
    constexpr Int top = M::p * Int{{Multiple}};
    Words x = split(top);
    subtract_from(x, split(a));
    return join(x);
  }

  /// xy / R, below 2p, for x below p and any y. Needs a headroom of 2.
  static GROTHKIT_INLINE Words multiply_unreduced(const Words& x, const Words& y) {
    static_assert(M::headroom >= 2);
    CarryChain chain;
    return product<ProductSum<Spec, true>>(x, y).upper_half(chain);
  }

  static GROTHKIT_INLINE constexpr Words split(const Int& value) { return Words::of(value); }

  static GROTHKIT_INLINE Int join(const Words& words) {
    Int value;
    GROTHKIT_UNROLL
    for (int i = 0; i < n; i += 2) value.limbs[i / 2] = (std::uint64_t{words.at[i + 1]} << 32) | words.at[i];
    return value;
  }

 private:
  static constexpr int n = 2 * static_cast<int>(M::limbs);
  // Foreign arrays are read by multiplying any number below R by R or R^2. With `Folds`, that must still be below 2p.
  static constexpr Int nearly_p = M::p - (M::p >> 31);
  static constexpr bool folds = M::headroom >= 5 && M::r < nearly_p && M::r_squared < nearly_p;
  using Total = ProductSum<Spec, (M::headroom >= 2), folds>;

  static GROTHKIT_INLINE Words modulus() {
    constexpr Int p = M::p;
    return split(p);
  }

  template <class Sum>
  static GROTHKIT_INLINE Sum product(const Words& x, const Words& y) {
    Sum total;
    GROTHKIT_UNROLL
    for (int i = 0; i < n; ++i) {
      total.add_row(i, x, y.at[i]);
      total.end_row(i);
    }
    return total;
  }

  static GROTHKIT_INLINE Words upper_half(const Total& total) {
    static_assert(M::headroom >= 3);
    CarryChain chain;
    return total.upper_half(chain);
  }

  // These return their chain, which holds the carry.
  static GROTHKIT_INLINE CarryChain add_to(Words& x, const Words& y) {
    CarryChain chain;
    GROTHKIT_UNROLL
    for (int i = 0; i < n; ++i) x.at[i] = chain.add(x.at[i], y.at[i]);
    return chain;
  }

  static GROTHKIT_INLINE CarryChain subtract_from(Words& x, const Words& y) {
    CarryChain chain;
    GROTHKIT_UNROLL
    for (int i = 0; i < n; ++i) x.at[i] = chain.subtract(x.at[i], y.at[i]);
    return chain;
  }

  /// Brings carry * R + x from [0, 2p) into [0, p).
  static GROTHKIT_INLINE Int reduce_once(const Words& x, Word carry) {
    Words reduced = x;
    const bool below = subtract_from(reduced, modulus()).subtract(carry, 0) != 0;
    GROTHKIT_UNROLL
    for (int i = 0; i < n; ++i) reduced.at[i] = below ? x.at[i] : reduced.at[i];
    return join(reduced);
  }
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

  static GROTHKIT_INLINE Int divide_by_r(const Int& a) { return NarrowArithmetic<Spec>::multiply(a, Int{{1}}); }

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

  static GROTHKIT_OUTLINE Int loose_multiply(Int a, Int b) { return Inlined::loose_multiply(a, b); }
  static GROTHKIT_OUTLINE Int loose_square(Int a) { return Inlined::loose_square(a); }
  static GROTHKIT_OUTLINE Int loose_dot(Int a, Int b, Int c, Int d) { return Inlined::loose_dot(a, b, c, d); }

  // Where loose products are in use, the exact ones share their code.
  static GROTHKIT_INLINE Int multiply(const Int& a, const Int& b) {
    if constexpr (LooseSpec<Spec>) {
      return Inlined::reduce(loose_multiply(a, b));
    } else {
      return exact_multiply(a, b);
    }
  }

  static GROTHKIT_INLINE Int square(const Int& a) {
    if constexpr (LooseSpec<Spec>) {
      return Inlined::reduce(loose_square(a));
    } else {
      return exact_square(a);
    }
  }

  static GROTHKIT_INLINE Int dot(const Int& a, const Int& b, const Int& c, const Int& d) {
    if constexpr (LooseSpec<Spec>) {
      return Inlined::reduce(loose_dot(a, b, c, d));
    } else {
      return exact_dot(a, b, c, d);
    }
  }

 private:
  static GROTHKIT_OUTLINE Int exact_multiply(Int a, Int b) { return Inlined::multiply(a, b); }
  static GROTHKIT_OUTLINE Int exact_square(Int a) { return Inlined::square(a); }
  static GROTHKIT_OUTLINE Int exact_dot(Int a, Int b, Int c, Int d) { return Inlined::dot(a, b, c, d); }
};

}  // namespace grothkit::detail
