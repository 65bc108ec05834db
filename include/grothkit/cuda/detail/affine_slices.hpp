#pragma once

// A second way to add up a slice of sorted digits. An affine addition costs three multiplications and an inversion, and
// three more let many additions share that inversion: six, against ten in XYZZ. So a thread takes a piece of its slice,
// adds all neighbours that share a bucket in one batch, and repeats that on the sums. The few points that remain go
// into the buckets in XYZZ.

#include <cstddef>
#include <cstdint>
#include <grothkit/cuda/detail/affine_piece.hpp>
#include <grothkit/cuda/detail/bucket_slices.hpp>

namespace grothkit::detail {

template <Group G>
struct AffineSlices {
  static constexpr std::size_t stagger_block = 128;

  BucketSlices<G> job;
  std::byte* scratch = nullptr;
  std::uint32_t piece = 0;        ///< the most entries in a piece; even
  std::uint32_t least_batch = 1;  ///< a round that would add fewer pairs is not worth its inversion
  /// Blocks of threads take turns at this many lengths for their first piece. The first pass of a round waits for
  /// memory and the second for the multipliers, so all are better off if they are not in step.
  std::uint32_t stagger = 1;

  /// For `threads` threads, which each hold 1 / lanes of a point.
  static GROTHKIT_INLINE constexpr std::size_t scratch_bytes(std::size_t threads, std::size_t lanes,
                                                             std::size_t piece) {
    return ceil_div(threads, scratch_tile) * scratch_tile_bytes(sizeof(typename G::Coordinate) / lanes, piece);
  }

  template <class Layout = WholePoints<G>, class Reads = DirectReads>
  GROTHKIT_INLINE void accumulate(std::size_t thread) const {
    const auto slice = static_cast<std::uint32_t>(thread / Layout::lanes);
    const SortedDigits& digits = job.digits;
    const std::uint32_t length = job.length(), end = lesser((slice + 1) * length, digits.size());
    std::uint32_t position = slice * length, bucket = position < end ? digits.bucket_of(position, 0) : 0;
    const std::uint32_t head = position < end && digits.offsets[bucket] < position ? bucket : job.no_head;
    job.head_buckets[slice] = head;
    Layout::store(job.heads[slice], Point<typename Layout::Work>{});

    // The pieces and rounds are the same in every thread of a block, which keeps a warp together.
    const auto size = static_cast<std::uint32_t>(ceil_div(length, ceil_div(length, piece)));
    const auto turn = static_cast<std::uint32_t>(thread / stagger_block % stagger);
    AffinePiece<G, Layout, Reads> own{job.bases, scratch, piece, thread};
    for (std::uint32_t left = length, take = size - size * turn / stagger; position < end;
         left -= take, take = lesser(size, left)) {
      const std::uint32_t start = position;
      unsigned rounds = 1;
      while (take >> (rounds + 1) >= least_batch && digits.size() >> rounds >= digits.buckets) ++rounds;
      for (unsigned round = 0; round < rounds; ++round) {
        if (round == 0) {
          own.pair_entries(digits, position, lesser(take, end - position), bucket);
        } else {
          own.pair_items();
        }
        own.add_pairs();
      }
      own.add_items([&](std::uint32_t to) { return to == head ? &job.heads[slice] : &job.buckets[to]; },
                    [&](std::uint32_t to) { return digits.offsets[to] < start; });
    }
  }
};

}  // namespace grothkit::detail
