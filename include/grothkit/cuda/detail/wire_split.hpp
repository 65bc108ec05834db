#pragma once

// One thread's work in taking a packed witness apart for an MSM.

#include <cstddef>
#include <cstdint>
#include <grothkit/r1cs/witness_view.hpp>

namespace grothkit::detail {

/// Splits the scalars of a sum over a packed witness into two lists in any order: the bases whose scalar is a packed
/// one, and the scalars that are not packed bits, each with its base. Packed zeros go nowhere.
template <Prime F>
struct WireSplit {
  enum class Kind { nothing, one, wide };

  /// The wires, and which of them have a base. `out` is for the wide scalars.
  GatherJob<F> wires;
  std::size_t skipped = 0, bases = 0;  ///< of the wires that have a base, which ones are in the sum
  std::uint32_t copies = 1;
  std::uint32_t* wide_bases = nullptr;
  std::uint32_t* ones = nullptr;    ///< entries of a bucket; see `SortedDigits`
  std::uint32_t* counts = nullptr;  ///< for each `Kind`, from zero. The first two are the offsets of that bucket

  GROTHKIT_INLINE Kind kind(std::size_t i) const {
    if (i >= wires.count || !wires.takes(i) || wires.place(i) - skipped >= bases) return Kind::nothing;
    const std::size_t wire = wires.first + i;
    return !wires.witness.is_bit(wire) ? Kind::wide : wires.witness.bit(wire) != 0 ? Kind::one : Kind::nothing;
  }

  /// Writes wire i, which is of that kind, at `place` in its list.
  GROTHKIT_INLINE void write(std::size_t i, Kind of, std::uint32_t place) const {
    const auto base = static_cast<std::uint32_t>(wires.place(i) - skipped);
    if (of == Kind::one) ones[place] = base * copies << 1;
    if (of != Kind::wide) return;
    wires.out[place] = wires.witness[wires.first + i];
    wide_bases[place] = base;
  }
};

}  // namespace grothkit::detail
