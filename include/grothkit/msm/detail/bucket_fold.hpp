#pragma once

// Turns a window's buckets into the sum of (k + 1) * bucket[k], with two additions a bucket in only log2(buckets)
// dependent steps. After level L, each aligned block of 2^(L + 1) buckets holds its total in slot 0 and, in slot 2^j,
// the sum of those of its buckets whose index has bit j set. Merging two blocks adds the upper one's L + 1 sums to the
// lower one's; the upper total already lies in slot 2^L, where the new bit's sum belongs.

#include <cstddef>
#include <cstdint>
#include <grothkit/curve/point.hpp>
#include <grothkit/msm/detail/windows.hpp>
#include <span>

namespace grothkit::detail {

/// Where a folded block keeps sum number `plane`: the total, then one for each index bit.
GROTHKIT_INLINE constexpr std::uint32_t plane_slot(unsigned plane) { return plane == 0 ? 0 : 1U << (plane - 1); }

/// One level of the fold, over any number of whole windows that lie one after another.
struct FoldLevel {
  unsigned level = 0;

  GROTHKIT_INLINE constexpr std::uint32_t additions(std::uint32_t buckets) const {
    return (buckets >> (level + 1)) * (level + 1);
  }

  /// The additions of a level are independent: bucket[target(i)] += bucket[target(i) + distance()].
  GROTHKIT_INLINE constexpr std::uint32_t target(std::uint32_t i) const {
    return (i / (level + 1)) << (level + 1) | plane_slot(i % (level + 1));
  }

  GROTHKIT_INLINE constexpr std::uint32_t distance() const { return 1U << level; }
};

/// The whole sum from `windows.width` planes per window: one serial chain of doublings, which suits the host.
template <Group G>
Point<G> combine_planes(const Windows& windows, std::span<const Point<G>> planes) {
  Point<G> sum;
  for (unsigned window = windows.count; window-- > 0;) {
    const Point<G>* own = &planes[std::size_t{window} * windows.width];
    for (unsigned bit = windows.bits(window); bit-- > 0;) {
      if (!sum.is_infinity()) sum = sum.doubled();
      if (bit + 1 < windows.width) sum += own[bit + 1];
    }
    sum += own[0];
  }
  return sum;
}

}  // namespace grothkit::detail
