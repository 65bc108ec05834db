#pragma once

#include <cstddef>
#include <grothkit/core/sizes.hpp>

namespace grothkit {

/// The choices that affect only speed and workspace; every setting gives the same results.
struct CudaTuning {
  /// What a bucket costs the MSM, in additions of a base. The window follows from it.
  double bucket_cost = 3;
  /// Windows are taken in groups whose digits and buckets fit this much memory, or singly.
  std::size_t msm_workspace = 4_GiB;
  /// The slices of sorted digits that threads add up: at least this long, and in more waves beyond `long_slice`.
  unsigned short_slice = 8, long_slice = 128;
  /// The sort writes to at most 1 / cache_share of the L2 cache at a time, so that its small writes merge there.
  unsigned cache_share = 4;
  /// An NTT tile has at most 2^ntt_tile_bits elements, and one thread for every 2^ntt_thread_bits of them.
  unsigned ntt_tile_bits = 10, ntt_thread_bits = 2;
};

namespace detail {

/// Threads in a block of the kernels that add points, and how many such blocks must fit a multiprocessor, which caps
/// their registers. `Bytes` is what one thread holds of a coordinate.
template <std::size_t Bytes, unsigned Lanes>
struct PointKernelShape {
  static constexpr unsigned threads = 128;
  static constexpr unsigned blocks = Bytes <= 32 ? (Lanes == 1 ? 4 : 3) : Bytes <= 48 ? (Lanes == 1 ? 3 : 2) : 1;
};

}  // namespace detail
}  // namespace grothkit
