#pragma once

// The per-thread work of the device's NTT. Reducing every sum and product takes a tenth of its time, so where 2p fits
// the limbs, values are only kept within bounds, from the first pass to the last:
//
//   downward, any value of the limbs' width; it starts below p and grows by less than 2p in a stage
//   upward, below 2p
//
// A product with a twiddle is below 2p for any factor of that width, with no final subtraction.

#include <cstddef>
#include <grothkit/field/detail/ptx_arithmetic.hpp>
#include <grothkit/poly/detail/ntt_pass.hpp>

namespace grothkit::detail {

template <Prime F, bool Upward>
struct NttTile {
  using Arithmetic = PtxArithmetic<typename F::Spec>;
  using Words = typename Arithmetic::Words;

  const NttPass<F>& pass;
  std::size_t tile;

  template <class Values>
  GROTHKIT_INLINE Words load(const Values& values, unsigned slot) const {
    const std::size_t i = pass.position(tile, slot);
    const F value = values.get(i);
    return words_of(pass.scales_input ? value * scale(i, Upward) : value);
  }

  template <class Values>
  GROTHKIT_INLINE void store(const Values& values, unsigned slot, const Words& value) const {
    const F element = element_of(pass.last ? reduced(value) : value);
    const std::size_t i = pass.position(tile, slot);
    values.set(i, pass.scales_output ? element * scale(i, !Upward) : element);
  }

  /// `Stages` stages from `step` on, for group number `group` of 2^Stages elements. `slots` has `get` and `set`.
  template <unsigned Stages, class Slots>
    requires(Stages == 1 || Stages == 2)
  GROTHKIT_INLINE void butterflies(const Slots& slots, unsigned step, unsigned group) const {
    const unsigned bit = Upward ? step : pass.stages - step - Stages, shift = pass.column_bits + bit;
    const unsigned first = group >> shift << (shift + Stages) | (group & ((1U << shift) - 1));
    const std::size_t block = tile >> (pass.low - pass.column_bits) << (pass.stages - Stages - bit) | group >> shift;
    Words x[1U << Stages];
    GROTHKIT_UNROLL
    for (unsigned i = 0; i < 1U << Stages; ++i) x[i] = slots.get(first | i << shift);
    if constexpr (Stages == 1) {
      stage<1>(x, block);
    } else {
      if constexpr (!Upward) stage<2>(x, block);
      stage<1>(x, 2 * block);
      stage<1>(x + 2, 2 * block + 1);
      if constexpr (Upward) stage<2>(x, block);
    }
    GROTHKIT_UNROLL
    for (unsigned i = 0; i < 1U << Stages; ++i) slots.set(first | i << shift, x[i]);
  }

 private:
  static constexpr int n = sizeof(F) / sizeof(CarryChain::Word);
  static constexpr unsigned spare_bits = 32 * n - F::bits;

  static GROTHKIT_INLINE Words words_of(const F& value) { return Arithmetic::split(value.montgomery()); }
  static GROTHKIT_INLINE F element_of(const Words& x) { return F::from_montgomery_unchecked(Arithmetic::join(x)); }

  GROTHKIT_INLINE F scale(std::size_t position, bool reversed) const {
    return pass.scale.at(reversed ? reverse_bits(position, pass.scale.log_size) : position);
  }

  GROTHKIT_INLINE F twiddle_of(std::size_t block) const {
    return pass.inverse ? -F{pass.twiddles[mirrored(block)]} : pass.twiddles[block];
  }

  /// The butterflies of x[i] and x[Half + i].
  template <unsigned Half>
  GROTHKIT_INLINE void stage(Words* x, std::size_t block) const {
    GROTHKIT_UNROLL
    for (unsigned i = 0; Upward && i < Half; ++i) sum_and_difference(x[i], x[Half + i]);
    if (block != 0) {
      const Words twiddle = words_of(twiddle_of(block));
      GROTHKIT_UNROLL
      for (unsigned i = Half; i < 2 * Half; ++i) x[i] = product(twiddle, x[i]);
    } else {
      GROTHKIT_UNROLL
      for (unsigned i = Half; !Upward && i < 2 * Half; ++i) x[i] = reduced(x[i]);
    }
    GROTHKIT_UNROLL
    for (unsigned i = 0; !Upward && i < Half; ++i) sum_and_difference(x[i], x[Half + i]);
  }

  static GROTHKIT_INLINE Words product(const Words& twiddle, const Words& x) {
    if constexpr (spare_bits == 0) {
      return words_of(element_of(twiddle) * element_of(x));
    } else {
      return Arithmetic::multiply_unreduced(twiddle, x);
    }
  }

  /// For v below 2p.
  static GROTHKIT_INLINE void sum_and_difference(Words& u, Words& v) {
    if constexpr (spare_bits == 0) {
      const F a = element_of(u), b = element_of(v);
      u = words_of(a + b);
      v = words_of(a - b);
    } else {
      Words difference = u;
      if (subtract(difference, v) != 0) add(difference, modulus_times<1>());
      const CarryChain::Word carry = add(u, v);
      v = difference;
      if constexpr (Upward) {
        lower<1>(u, carry);
      } else {
        if (carry != 0) subtract(u, modulus_times<1>());
      }
    }
  }

  /// No domain has the 64 stages that could take a value to 2^7 p.
  template <unsigned Shift = Upward ? 0 : lesser(spare_bits, 6U)>
  static GROTHKIT_INLINE Words reduced(Words x) {
    if constexpr (spare_bits != 0) lower<Shift>(x, 0);
    if constexpr (Shift != 0) x = reduced<Shift - 1>(x);
    return x;
  }

  /// Subtracts 2^Shift p, unless carry * R + x is below that.
  template <unsigned Shift>
  static GROTHKIT_INLINE void lower(Words& x, CarryChain::Word carry) {
    Words lowered = x;
    const bool below = subtract(lowered, modulus_times<Shift>(), carry) != 0;
    GROTHKIT_UNROLL
    for (int i = 0; i < n; ++i) x.at[i] = below ? x.at[i] : lowered.at[i];
  }

  template <unsigned Shift>
  static GROTHKIT_INLINE Words modulus_times() {
    constexpr typename F::Int multiple = F::modulus * typename F::Int{{1U << Shift}};
    return Arithmetic::split(multiple);
  }

  /// These return the word above the result.
  static GROTHKIT_INLINE CarryChain::Word add(Words& x, const Words& y) {
    CarryChain chain;
    GROTHKIT_UNROLL
    for (int i = 0; i < n; ++i) x.at[i] = chain.add(x.at[i], y.at[i]);
    return chain.add(0, 0);
  }

  static GROTHKIT_INLINE CarryChain::Word subtract(Words& x, const Words& y, CarryChain::Word above = 0) {
    CarryChain chain;
    GROTHKIT_UNROLL
    for (int i = 0; i < n; ++i) x.at[i] = chain.subtract(x.at[i], y.at[i]);
    return chain.subtract(above, 0);
  }
};

}  // namespace grothkit::detail
