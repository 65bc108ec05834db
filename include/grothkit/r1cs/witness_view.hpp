#pragma once

// How host threads and kernels read a witness, plain or packed.

#include <cstddef>
#include <cstdint>
#include <grothkit/core/bitmap.hpp>
#include <grothkit/field/prime_field.hpp>

namespace grothkit {

/// A set's part of 64 neighbouring wires, and how many wires before them are in the set.
struct DensityWord {
  std::uint64_t mask = 0, before = 0;

  GROTHKIT_INLINE bool has(std::size_t wire) const { return (mask >> (wire % 64) & 1) != 0; }
  GROTHKIT_INLINE std::size_t rank(std::size_t wire) const {
    return before + detail::count_ones(mask & detail::low_mask(wire % 64));
  }
};

/// A witness as plain pointers, into the memory of the host or of a device: some whole values, and then packed ones.
template <Prime F>
struct WitnessView {
  const F* whole = nullptr;
  std::size_t whole_count = 0, size = whole_count;
  const std::uint64_t* ones = nullptr;  ///< a bit for each packed value
  const DensityWord* wide = nullptr;    ///< which packed values are not bits; it ends with the last that is not
  std::size_t wide_words = 0;
  const F* wide_values = nullptr;

  /// Whether the wire is packed as a bit, and that bit.
  GROTHKIT_INLINE bool is_bit(std::size_t wire) const {
    const std::size_t i = wire - whole_count;
    return wire >= whole_count && !(i / 64 < wide_words && wide[i / 64].has(i));
  }

  GROTHKIT_INLINE std::uint64_t bit(std::size_t wire) const {
    return ones[(wire - whole_count) / 64] >> ((wire - whole_count) % 64) & 1;
  }

  GROTHKIT_INLINE F operator[](std::size_t wire) const {
    if (wire < whole_count) return whole[wire];
    if (!is_bit(wire)) return wide_values[wide[(wire - whole_count) / 64].rank(wire - whole_count)];
    typename F::Int form = F::one().montgomery();
    GROTHKIT_UNROLL
    for (std::uint64_t& limb : form.limbs) limb &= 0 - bit(wire);
    return F::from_montgomery_unchecked(form);
  }
};

/// Copies the values of `count` wires from `first` on to `out`. With a density it takes only the wires in that, and
/// `first` is a multiple of 64.
template <Prime F>
struct GatherJob {
  WitnessView<F> witness;
  const DensityWord* density = nullptr;
  std::size_t first = 0, count = 0;
  F* out = nullptr;

  /// Whether it takes wire `first + i`, and where that goes.
  GROTHKIT_INLINE bool takes(std::size_t i) const { return density == nullptr || density[(first + i) / 64].has(i); }
  GROTHKIT_INLINE std::size_t place(std::size_t i) const {
    return density == nullptr ? i : density[(first + i) / 64].rank(i) - density[first / 64].before;
  }

  GROTHKIT_INLINE void run(std::size_t i) const {
    if (takes(i)) out[place(i)] = witness[first + i];
  }
};

}  // namespace grothkit
