#pragma once

// The transform that both backends run. Stage s splits each of 2^s blocks with one twiddle per block, and block j takes
// root^reverse(j) at every stage and size, so one table of n / 2 entries serves all passes and both directions, and no
// twiddles lie between passes. From natural order the stages run from the top index bit down, with the butterfly
// (u + tv, u - tv); from bit-reversed order the transposed network runs upward, with (u + v, t (u - v)).

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/sizes.hpp>
#include <grothkit/poly/ntt.hpp>
#include <vector>

namespace grothkit::detail {

/// Reverses the low `bits` bits.
GROTHKIT_INLINE std::size_t reverse_bits(std::uint64_t x, unsigned bits) {
  if (bits == 0) return 0;
#ifdef __CUDA_ARCH__
  x = __brevll(x);
#else
  x = __builtin_bswap64(x);
  x = ((x >> 4) & 0x0f0f0f0f0f0f0f0f) | ((x & 0x0f0f0f0f0f0f0f0f) << 4);
  x = ((x >> 2) & 0x3333333333333333) | ((x & 0x3333333333333333) << 2);
  x = ((x >> 1) & 0x5555555555555555) | ((x & 0x5555555555555555) << 1);
#endif
  return x >> (64 - bits);
}

/// Where minus the inverse of twiddle j lies, for j > 0: root^-e = -root^(n/2 - e), and in bit-reversed order n/2 - e
/// is the mirror image of e within its octave.
GROTHKIT_INLINE std::size_t mirrored(std::size_t j) { return j ^ (~std::size_t{0} >> 1 >> leading_zeros(j)); }

/// Gives an array of F the interface of `Strided`.
template <class F>
struct Contiguous {
  F* values;

  // A whole copy loads 16 bytes at a time; a reference would load limb by limb.
  GROTHKIT_INLINE F get(std::size_t i) const { return values[i]; }
  GROTHKIT_INLINE void set(std::size_t i, const F& value) const { values[i] = value; }
};

/// Moves element i to its bit-reversed place, if i is the lower of the two.
template <class Values>
GROTHKIT_INLINE void swap_with_reversed(const Values& values, std::size_t i, unsigned bits) {
  const std::size_t j = reverse_bits(i, bits);
  if (i >= j) return;
  const auto value = values.get(i);
  values.set(i, values.get(j));
  values.set(j, value);
}

inline unsigned reversible_bits(std::size_t size) {
  if (!std::has_single_bit(size))
    throw InputError(fmt::format("only a power of two has a bit-reversed order, not {}", size));
  return static_cast<unsigned>(std::countr_zero(size));
}

/// Multiplies coefficient i by factor * base^i, from two tables of about sqrt(n) entries.
template <class F>
struct CoefficientScale {
  F factor, base;
  unsigned log_size = 0;
  const F* tables = nullptr;  ///< null if the base is one

  GROTHKIT_INLINE unsigned low_bits() const { return (log_size + 1) / 2; }
  GROTHKIT_INLINE std::size_t table_size() const { return std::size_t{2} << low_bits(); }

  GROTHKIT_INLINE F table_entry(std::size_t k) const {
    const std::size_t half = table_size() / 2;
    return pow(base, k < half ? k : (k - half) << low_bits()) * (k < half ? factor : F::one());
  }

  GROTHKIT_INLINE F at(std::size_t i) const {
    const std::size_t half = table_size() / 2;
    return tables == nullptr ? factor : F{tables[i & (half - 1)]} * F{tables[half + (i >> low_bits())]};
  }
};

/// The stages of index bits [low, low + stages), done on independent tiles that fit a fast memory. A tile has a row
/// for each value of those bits and 2^column_bits neighbouring elements in each row.
template <class F>
struct NttPass {
  const F* twiddles = nullptr;
  CoefficientScale<F> scale;
  unsigned low = 0, stages = 0, column_bits = 0;
  bool upward = false, inverse = false, scales_input = false, scales_output = false, last = false;

  GROTHKIT_INLINE unsigned tile_size() const { return 1U << (stages + column_bits); }
  GROTHKIT_INLINE std::size_t tiles() const { return std::size_t{1} << (scale.log_size - stages - column_bits); }

  /// The bits of the tile and those of the slot do not overlap.
  GROTHKIT_INLINE std::size_t position(std::size_t tile, unsigned slot) const {
    const unsigned middle_bits = low - column_bits;
    const std::size_t row = (tile >> middle_bits << stages) | (slot >> column_bits);
    const std::size_t middle = tile & ((std::size_t{1} << middle_bits) - 1);
    return row << low | middle << column_bits | (slot & ((1U << column_bits) - 1));
  }
};

/// The factors that a coset or an inverse puts on the coefficients, without the tables.
template <class F>
CoefficientScale<F> coefficient_scale(const Domain<F>& domain, NttDirection direction) {
  if (direction == NttDirection::forward) return {F::one(), domain.shift(), domain.log_size()};
  return {domain.inverse_size(), domain.inverse_shift(), domain.log_size()};
}

/// The passes of a transform in running order, with tiles of at most 2^tile_bits elements and, where rows are apart in
/// memory, at least 2^min_column_bits columns. `natural` order is planned as `natural_to_reversed`.
template <class F>
std::vector<NttPass<F>> plan_ntt(const F* twiddles, const CoefficientScale<F>& scale, NttDirection direction,
                                 NttOrder order, unsigned tile_bits, unsigned min_column_bits) {
  const NttPass<F> common{.twiddles = twiddles,
                          .scale = scale,
                          .upward = order == NttOrder::reversed_to_natural,
                          .inverse = direction == NttDirection::inverse};
  std::vector<NttPass<F>> passes{common};
  passes[0].stages = std::min(tile_bits, scale.log_size);
  for (unsigned low = passes[0].stages; low < scale.log_size; low += passes.back().stages) {
    const unsigned left = scale.log_size - low;
    NttPass<F>& pass = passes.emplace_back(common);
    pass.low = low;
    pass.stages = static_cast<unsigned>(ceil_div(left, ceil_div(left, tile_bits - min_column_bits)));
    pass.column_bits = tile_bits - pass.stages;
  }
  if (!common.upward) std::reverse(passes.begin(), passes.end());
  passes.back().last = true;
  if (scale.factor != F::one() || scale.base != F::one())
    (common.inverse ? passes.back().scales_output : passes.front().scales_input) = true;
  return passes;
}

}  // namespace grothkit::detail
