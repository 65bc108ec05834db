#pragma once

// The settings of the GPU's MSM and NTT. Every value here was chosen by measuring BN254 and BLS12-381 on an H200 or
// H100. Grids follow from the device's own number of multiprocessors and occupancy.

#include <cstddef>
#include <grothkit/core/sizes.hpp>
#include <grothkit/msm/options.hpp>

namespace grothkit {

/// The choices that affect only speed and workspace; every setting gives the same results.
struct CudaTuning {
  /// What a bucket costs the MSM, in additions of a base. The window follows from it.
  double bucket_cost = 4;
  /// The memory that an MSM works in, but no more than a fifth of the device's. Half is for the digits and buckets of
  /// as many windows as fit, and most of the rest is scratch for affine batches.
  std::size_t msm_workspace = 16_GiB;
  /// The slices of sorted digits that threads add up: at least this long, and in more waves beyond `long_slice`.
  unsigned short_slice = 8, long_slice = 128;
  /// Slices of this length or more are added in affine batches, in groups whose coordinates exceed 32 bytes.
  unsigned affine_slice = 40;
  /// Those take a slice in pieces of this many points, and stop where a batch would have fewer than `affine_batch`.
  unsigned affine_piece = 1024, affine_batch = 20;
  /// An NTT tile has at most 2^ntt_tile_bits elements, and one thread for every 2^ntt_thread_bits of them.
  unsigned ntt_tile_bits = 10, ntt_thread_bits = 3;
};

namespace detail {

inline constexpr unsigned ntt_most_threads = 256;

/// In a light group, such as BN254's G1, a formula fits the instruction cache with its multipliers inlined, and affine
/// batches lose more in memory traffic than they save in multiplications.
template <class G>
inline constexpr bool is_light = sizeof(typename G::Coordinate) <= 32;

/// Threads in a block of the kernels that add points, and how many such blocks must fit a multiprocessor, which caps
/// their registers. `Bytes` is what one thread holds of a coordinate.
template <std::size_t Bytes, unsigned Lanes>
struct PointKernelShape {
  static constexpr unsigned threads = 128;
  static constexpr unsigned blocks = Bytes <= 32 ? (Lanes == 1 ? 4 : 3) : Bytes <= 48 ? (Lanes == 1 ? 3 : 2) : 1;
  static constexpr unsigned affine_blocks = Bytes <= 32 ? 4 : blocks;
  /// Threads that read ahead need fewer neighbours to hide their waits, and so can keep everything in registers.
  static constexpr unsigned read_ahead_blocks = Bytes <= 32 ? 3 : Bytes <= 48 ? 2 : 1;
};

}  // namespace detail

/// The costs that a `Cuda` backend with this tuning has, for `plan_memory` where there is no device.
inline detail::MsmCosts msm_costs(const CudaTuning& tuning) { return {tuning.bucket_cost, MsmOptions::max_window}; }

}  // namespace grothkit
