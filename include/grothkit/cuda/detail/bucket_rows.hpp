#pragma once

// Where each window's buckets lie on the device, and how their fold is read out.

#include <cstdint>
#include <grothkit/msm/detail/bucket_fold.hpp>

namespace grothkit::detail {

/// A row of buckets for each of `count` windows. The first `whole` rows have 2^(width - 1) buckets. The others are for
/// windows of one bit fewer and are half as long, which spares the sort and the fold a pass over empty buckets.
struct BucketRows {
  unsigned width = 0;
  std::uint32_t count = 0, whole = 0;

  GROTHKIT_INLINE std::uint32_t first(std::uint32_t row) const { return (row + lesser(row, whole)) << width >> 2; }

  /// Rounded up to whole rows, by which the sort counts.
  GROTHKIT_INLINE std::uint32_t buckets() const { return (count + whole + 1) / 2 << width >> 1; }

  /// How many of the buckets take part in a level of the fold. Half rows are complete before the last.
  std::uint32_t folded_by(FoldLevel fold) const { return first(fold.level + 2 == width ? whole : count); }

  /// Once the buckets are folded: sum number `i % width` of row `i / width`.
  template <Group G>
  GROTHKIT_INLINE Point<G> plane(const Point<G>* folded, std::uint32_t i) const {
    const std::uint32_t row = i / width, number = i % width;
    return row >= whole && number + 1 == width ? Point<G>{} : folded[first(row) + plane_slot(number)];
  }
};

}  // namespace grothkit::detail
