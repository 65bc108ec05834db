#pragma once

// Scalars in the form from which the host's MSM takes their digits.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <grothkit/field/detail/strided.hpp>
#include <grothkit/msm/detail/windows.hpp>

namespace grothkit::detail {

/// How many scalars have each `SignedScalar::reach`.
template <Prime F>
using ReachCounts = std::array<std::size_t, F::bits + 1>;

/// Consecutive scalars, sorted into kinds: zeros are dropped, and 1 and -1 need no digits. The rest are stored limb by
/// limb, so that a window reads only the words that hold its bits.
template <Prime F>
class ScalarBlock {
 public:
  static constexpr std::size_t capacity = 1024;

  /// A scalar's index in the block times two, plus one if it is negative.
  using Place = std::uint16_t;

  /// Starts out unset, so that an array of them costs nothing.
  struct Entry {
    std::uint32_t code, index;

    Digit digit() const { return {code}; }
  };

  void assign(const Strided<F>& scalars, ReachCounts<F>& counts) {
    wide_ = units_ = reach_ = 0;
    for (std::size_t i = 0; i < scalars.size; ++i) {
      const F value = scalars.get(i);
      if (const bool one = value == F::one(); one | value.is_zero()) {  // one branch for both, as bits are random
        places_[capacity - 1 - units_] = static_cast<Place>(2 * i);
        units_ += one;
        continue;
      }
      const SignedScalar<F> scalar{value};
      const auto place = static_cast<Place>(2 * i + scalar.negative());
      if (scalar.reach() <= 2) {
        places_[capacity - ++units_] = place;
        continue;
      }
      for (std::size_t limb = 0; limb < limbs; ++limb) limbs_[limb][wide_] = scalar.magnitude().limbs[limb];
      places_[wide_++] = place;
      reach_ = std::max(reach_, scalar.reach());
      ++counts[scalar.reach()];
    }
  }

  std::size_t unit_count() const { return units_; }

  /// Writes the scalars that are 1 or -1 as digits, and returns how many.
  std::size_t units(Entry* out) const {
    for (std::size_t i = 1; i <= units_; ++i) *out++ = {2U + places_[capacity - i] % 2U, places_[capacity - i] / 2U};
    return units_;
  }

  /// Writes the digits at bit `start` that are not zero, and returns how many.
  std::size_t digits(unsigned start, unsigned width, Entry* out) const {
    if (start >= reach_) return 0;
    const unsigned from = std::max(start, 1U) - 1, limb = from / 64, shift = from % 64, raise = start == 0 ? 1 : 0;
    const bool straddles = shift + width >= 64 && limb + 1 < limbs;
    const std::uint64_t *low = limbs_[limb], *high = limbs_[straddles ? limb + 1 : limb];
    const std::uint64_t factor = straddles ? std::uint64_t{1} << (64 - shift) : 0;
    std::size_t count = 0;
    for (std::size_t i = 0; i < wide_; ++i) {
      const Digit digit = Digit::recode((low[i] >> shift << raise) | high[i] * factor, width, places_[i] % 2 != 0);
      out[count] = {digit.code, places_[i] / 2U};
      count += !digit.is_zero();
    }
    return count;
  }

 private:
  static constexpr std::size_t limbs = F::Int::limb_count;

  std::uint64_t limbs_[limbs][capacity];
  Place places_[capacity];  // those of the wide scalars from the front, and those of the units from the back
  unsigned wide_, units_, reach_;
};

}  // namespace grothkit::detail
