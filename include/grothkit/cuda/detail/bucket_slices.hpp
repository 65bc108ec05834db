#pragma once

// The per-thread work of the device's MSM. The non-zero digits are sorted by bucket, and every thread takes an equal
// slice of that list rather than a bucket, so skewed scalars cost no more than uniform ones. The slice in which a
// bucket begins stores its sum; a slice that starts inside a bucket keeps that part as its "head", and a tree adds the
// heads on.

#include <cstdint>
#include <grothkit/core/sizes.hpp>
#include <grothkit/msm/detail/point_layout.hpp>

namespace grothkit::detail {

/// Bucket k has the entries from offsets[k] up to offsets[k + 1]. An entry is twice a base's index, plus 1 to negate
/// it.
struct SortedDigits {
  const std::uint32_t* offsets = nullptr;
  const std::uint32_t* entries = nullptr;
  std::uint32_t buckets = 0;

  GROTHKIT_INLINE std::uint32_t size() const { return offsets[buckets]; }

  /// The bucket that holds entry `position`, given that it is not below `low`.
  GROTHKIT_INLINE std::uint32_t bucket_of(std::uint32_t position, std::uint32_t low) const {
    if (offsets[low + 1] > position) return low;
    for (std::uint32_t high = buckets; high - low > 1;) {
      const std::uint32_t middle = low + (high - low) / 2;
      (offsets[middle] <= position ? low : high) = middle;
    }
    return low;
  }
};

template <Group G>
struct BucketSlices {
  static constexpr std::uint32_t no_head = ~std::uint32_t{0};
  /// Each level of the tree over the heads merges this many partial sums.
  static constexpr std::uint32_t radix = 4;

  SortedDigits digits;
  const Affine<G>* bases = nullptr;
  Point<G>* buckets = nullptr;  ///< only the unused ones need a value beforehand, which is infinity
  Point<G>* heads = nullptr;
  std::uint32_t* head_buckets = nullptr;
  std::uint32_t slices = 0, min_length = 1;

  /// Whether there is such a bucket, and no slice writes it.
  GROTHKIT_INLINE bool is_unused(std::size_t bucket) const {
    return bucket < digits.buckets && digits.offsets[bucket] == digits.offsets[bucket + 1];
  }

  /// Only the device knows how many digits are not zero.
  GROTHKIT_INLINE std::uint32_t length() const {
    const std::uint32_t even = (digits.size() + slices - 1) / slices;
    return even < min_length ? min_length : even;
  }

  template <class Layout = WholePoints<G>>
  GROTHKIT_INLINE void accumulate(std::uint32_t slice) const {
    using Work = typename Layout::Work;
    std::uint32_t position = slice * length();
    const std::uint32_t end = lesser(position + length(), digits.size());
    if (position >= end) {
      head_buckets[slice] = no_head;
      return;
    }
    std::uint32_t bucket = digits.bucket_of(position, 0), run_end = lesser(digits.offsets[bucket + 1], end);
    const bool has_head = digits.offsets[bucket] < position;
    head_buckets[slice] = has_head ? bucket : no_head;
    Point<G>* target = has_head ? &heads[slice] : &buckets[bucket];
    const auto take = [&] {
      const std::uint32_t entry = digits.entries[position++];
      Affine<Work> point = Layout::load(bases[entry >> 1]);
      if ((entry & 1) != 0) point.y = -point.y;
      return point;
    };
    Point<Work> sum;
    for (;;) {
      // The cheap steps run in loops of their own, so that the threads of a warp meet again for each addition.
      Affine<Work> next;
      bool found = false;
      while (!found && position < end) {
        while (position < end && (position == run_end || sum.is_infinity())) {
          if (position == run_end) {
            Layout::store(*target, sum);
            bucket = digits.bucket_of(position, bucket + 1);
            run_end = lesser(digits.offsets[bucket + 1], end);
            target = &buckets[bucket];
          }
          const Affine<Work> first = take();
          sum.assign_finite(first);
          if (first.is_infinity()) sum.zz = {};
        }
        if (position == end) break;
        next = take();
        found = !next.is_infinity();
      }
      if (!found) break;
      sum.add_finite(next);
    }
    Layout::store(*target, sum);
  }

  /// One level of the tree; `stride` runs through the powers of `radix` below `slices`. A bucket's parts are numbered
  /// from 0, the bucket itself, and each part whose number is a multiple of radix * stride takes up the next few.
  template <class Add>
  GROTHKIT_INLINE void merge(std::uint32_t slice, std::uint32_t stride, Add add) const {
    const std::uint32_t bucket = head_buckets[slice];
    if (bucket == no_head) return;
    const std::uint32_t part = slice - digits.offsets[bucket] / length();
    if (part % (radix * stride) != stride) return;
    const std::uint32_t last = lesser((digits.offsets[bucket + 1] - 1) / length(), slice + (radix - 2) * stride);
    Point<G>* target = part == stride ? &buckets[bucket] : &heads[slice - stride];
    GROTHKIT_NO_UNROLL
    for (std::uint32_t source = slice; source <= last; source += stride) add(target, &heads[source]);
  }
};

}  // namespace grothkit::detail
