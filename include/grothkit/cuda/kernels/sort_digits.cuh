#pragma once

// A counting sort: count each bucket's digits, sum the counts, then let each digit claim a place from its bucket's end.
// Unlike a radix sort it drops zero digits without the host having to learn how many remain. The order within a bucket
// varies from run to run; the sum does not.

#include <cstddef>
#include <cstdint>
#include <cub/device/device_scan.cuh>
#include <grothkit/cuda/detail/launchers.hpp>
#include <grothkit/cuda/device_buffer.hpp>
#include <grothkit/cuda/kernels/launch.cuh>

namespace grothkit::detail {

inline constexpr std::uint32_t no_bucket = ~std::uint32_t{0};

/// Digits that one thread of the scatter has in flight.
inline constexpr unsigned scatter_depth = 4;

/// Whether a warp's buckets look repetitive. Atomics on one address run one after another, so such a warp merges its
/// own first; finding the groups costs too much to do always.
__device__ __forceinline__ bool crowded(std::uint32_t bucket) {
  const std::uint32_t near = __shfl_xor_sync(whole_warp, bucket, 1), far = __shfl_xor_sync(whole_warp, bucket, 6);
  return __any_sync(whole_warp, bucket != no_bucket && (bucket == near || bucket == far || bucket == 0)) != 0;
}

__device__ __forceinline__ unsigned rank_among(unsigned peers) {
  return static_cast<unsigned>(__popc(peers & ((1U << (threadIdx.x % warp_size)) - 1)));
}

template <Prime F>
__global__ void count_digits_kernel(const DigitSort<F> sort) {
  const std::size_t i = thread_index();
  const SignedScalar<F> scalar{i < sort.size ? sort.scalars[i] : F{}};
  for (unsigned window = 0; window < sort.window_count; ++window) {
    const Digit digit = scalar.digit(sort.windows, sort.first_window + window);
    if (i < sort.size) __stcs(&sort.digits[std::size_t{window} * sort.size + i].code, digit.code);
    const std::uint32_t bucket = digit.is_zero() ? no_bucket : digit.bucket();
    unsigned count = 1;
    if (crowded(bucket)) {
      const unsigned peers = __match_any_sync(whole_warp, bucket);
      count = rank_among(peers) == 0 ? static_cast<unsigned>(__popc(peers)) : 0;
    }
    if (bucket != no_bucket && count != 0) atomicAdd(&sort.offsets[window * sort.windows.buckets() + bucket], count);
  }
}

// Blocks start in the order of their y, which is a window and a range of its buckets.
template <Prime F>
__global__ void scatter_digits_kernel(const DigitSort<F> sort) {
  const unsigned window = blockIdx.y >> sort.range_bits, range = blockIdx.y & ((1U << sort.range_bits) - 1);
  const unsigned range_shift = sort.windows.bits(sort.first_window + window) - 1 - sort.range_bits;
  std::uint32_t* ends = sort.offsets + window * sort.windows.buckets();
  const std::uint32_t first = blockIdx.x * blockDim.x * scatter_depth + threadIdx.x;
  Digit digits[scatter_depth];
  std::uint32_t places[scatter_depth]{};
  GROTHKIT_UNROLL
  for (unsigned k = 0; k < scatter_depth; ++k) {
    const std::uint32_t i = first + k * blockDim.x;
    if (i < sort.size) digits[k].code = __ldcs(&sort.digits[std::size_t{window} * sort.size + i].code);
  }
  GROTHKIT_UNROLL
  for (unsigned k = 0; k < scatter_depth; ++k) {
    if (digits[k].bucket() >> range_shift != range) digits[k] = {};
    const std::uint32_t bucket = digits[k].is_zero() ? no_bucket : digits[k].bucket();
    if (crowded(bucket)) {
      const unsigned peers = __match_any_sync(whole_warp, bucket), rank = rank_among(peers);
      if (bucket != no_bucket && rank == 0) places[k] = atomicSub(&ends[bucket], static_cast<unsigned>(__popc(peers)));
      places[k] = __shfl_sync(whole_warp, places[k], __ffs(static_cast<int>(peers)) - 1) - rank;
    } else if (bucket != no_bucket) {
      places[k] = atomicSub(&ends[bucket], 1U);
    }
  }
  GROTHKIT_UNROLL
  for (unsigned k = 0; k < scatter_depth; ++k) {
    if (!digits[k].is_zero()) sort.entries[places[k] - 1] = (first + k * blockDim.x) << 1 | (digits[k].code & 1);
  }
}

template <Prime F>
void FieldLaunchers<F>::sort_digits(const std::shared_ptr<const DeviceQueue>& queue, const DigitSort<F>& sort) {
  launch(*queue, "counting digits", {sort.size}, count_digits_kernel<F>, sort);

  const DeviceScope scope{queue->device()};
  std::size_t bytes = 0;
  const auto scan = [&](void* scratch) {
    check_cuda(
        cub::DeviceScan::InclusiveSum(scratch, bytes, sort.offsets, sort.offsets, sort.buckets() + 1, queue->stream()),
        "summing bucket sizes");
  };
  scan(nullptr);
  DeviceBuffer<std::byte> scratch{queue, bytes};
  scan(scratch.data());

  // Claiming places moves each bucket's end down to its start.
  const LaunchShape shape{ceil_div(sort.size, scatter_depth), default_threads, sort.window_count << sort.range_bits};
  launch(*queue, "sorting digits", shape, scatter_digits_kernel<F>, sort);
}

}  // namespace grothkit::detail
