#pragma once

// The kernels that sort an MSM's digits by bucket. The non-zero digits are listed window by window, and then sorted by
// counting in two levels: into bins of neighbouring buckets, and within those. Each level counts, sums the counts, and
// lets each block claim room from the ends. A block orders its digits in shared memory first, because scattered writes
// are several times slower than runs. Unlike a radix sort, this drops zero digits without the host having to learn how
// many remain. The order within a bucket varies from run to run; the sum does not.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cub/block/block_scan.cuh>
#include <grothkit/cuda/detail/launchers.hpp>
#include <grothkit/cuda/device_buffer.hpp>
#include <grothkit/cuda/kernels/jobs.cuh>
#include <grothkit/cuda/kernels/launch.cuh>
#include <grothkit/cuda/kernels/prefix_sums.cuh>
#include <type_traits>

namespace grothkit::detail {

/// A stretch of digits and twice its counters fill the 48 KiB of shared memory that every supported card has.
inline constexpr unsigned sort_threads = 512, sort_depth = 8, sort_stretch = sort_threads * sort_depth,
                          sort_counters = 2048;

/// Digits, each a bucket and an entry, in segments of equal capacity.
struct DigitList {
  uint2* digits = nullptr;
  std::uint32_t* sizes = nullptr;  ///< of each segment; or, with no `segments`, of the whole list, which has no gaps
  std::uint32_t capacity = 0, segments = 0;
  std::uint32_t unordered = 0;  ///< within a segment, buckets rise if these low bits are ignored
};

// A block counts its wires of each kind, and claims their places with one atomic addition.
template <Prime F>
__global__ void __launch_bounds__(sort_threads) split_wires_kernel(const WireSplit<F> split) {
  using Kind = typename WireSplit<F>::Kind;
  using Scan = cub::BlockScan<std::uint32_t, sort_threads>;
  __shared__ typename Scan::TempStorage memory;
  __shared__ std::uint32_t starts[2];
  const Kind kind = split.kind(thread_index());
  const unsigned list = kind == Kind::wide ? 1 : 0;
  std::uint32_t before = 0, total = 0;  // 16 bits for each list
  Scan{memory}.ExclusiveSum(kind == Kind::nothing ? 0 : 1U << 16 * list, before, total);
  if (const unsigned own = threadIdx.x; own < 2)
    starts[own] = atomicAdd(split.counts + 1 + own, total >> 16 * own & 0xffff);
  __syncthreads();
  if (kind != Kind::nothing) split.write(thread_index(), kind, starts[list] + (before >> 16 * list & 0xffff));
}

template <Prime F>
void FieldLaunchers<F>::split_wires(const DeviceQueue& queue, const WireSplit<F>& split) {
  launch(queue, "splitting a witness", {split.wires.count, sort_threads}, split_wires_kernel<F>, split);
}

// A block takes a tile of one member's scalars, and fills a segment for each window.
template <Prime F>
__global__ void __launch_bounds__(sort_threads)
    list_digits_kernel(const DigitSort<F> sort, const DigitList list, std::uint32_t tiles) {
  __shared__ std::uint32_t sizes[F::bits / 2 + 1];
  const std::uint32_t tile = list.capacity / sort.windows.copies, member = blockIdx.x / tiles,
                      start = blockIdx.x % tiles * tile;
  const std::uint32_t end = lesser(start + tile, sort.size), segment = blockIdx.x * sort.window_count,
                      lane = threadIdx.x % warp_size;
  for (unsigned row = threadIdx.x; row < sort.window_count; row += sort_threads) sizes[row] = 0;
  __syncthreads();
  for (std::uint32_t i = start + threadIdx.x; i - lane < end; i += sort_threads) {
    const SignedScalar<F> scalar{i < end ? sort.scalar(member, i) : F{}};
    for (unsigned copy = 0; copy < sort.windows.copies; ++copy) {
      for (unsigned row = 0; row < sort.window_count && __any_sync(whole_warp, sort.reaches(scalar, row, copy));
           ++row) {
        const Digit digit = scalar.digit(sort.windows, sort.first_window + row, copy);
        const unsigned writers = __ballot_sync(whole_warp, !digit.is_zero());
        std::uint32_t place = lane == 0 ? atomicAdd(&sizes[row], __popc(writers)) : 0;
        place = __shfl_sync(whole_warp, place, 0) + __popc(writers & ((1U << lane) - 1));
        if (!digit.is_zero())
          list.digits[std::size_t{segment + row} * list.capacity + place] = {sort.bucket(member, row, digit),
                                                                             sort.entry(i, copy, digit)};
      }
    }
  }
  __syncthreads();
  for (unsigned row = threadIdx.x; row < sort.window_count; row += sort_threads) list.sizes[segment + row] = sizes[row];
}

struct SortMemory {
  using Scan = cub::BlockScan<std::uint32_t, sort_threads>;
  std::uint32_t counters[sort_counters], moves[sort_counters];
  union {
    typename Scan::TempStorage scan;
    uint2 staged[sort_stretch];
  };
};

/// Turns the block's counts into places in `staged`, and claims as many from `ends`, which so move down to the starts.
__device__ __forceinline__ std::uint32_t claim_places(SortMemory& memory, std::uint32_t keys, std::uint32_t* ends) {
  constexpr unsigned each = sort_counters / sort_threads;
  const std::uint32_t first = threadIdx.x * each;
  std::uint32_t counts[each], claimed[each]{}, starts[each], total = 0;
  for (unsigned k = 0; k < each; ++k) {
    counts[k] = first + k < keys ? memory.counters[first + k] : 0;
    if (counts[k] != 0) claimed[k] = atomicSub(&ends[first + k], counts[k]);
  }
  SortMemory::Scan{memory.scan}.ExclusiveSum(counts, starts, total);
  for (unsigned k = 0; k < each; ++k) {
    memory.counters[first + k] = starts[k];
    memory.moves[first + k] = claimed[k] - counts[k] - starts[k];
  }
  __syncthreads();
  return total;
}

/// Counts a stretch's keys, which are its buckets without the low `shift` bits. Unless `Out` is void it also places its
/// digits, or only their entries. The keys span few counters, unless bins are nearly empty; then it takes several
/// turns.
template <class Out>
__device__ __forceinline__ void sort_stretch_of(SortMemory& memory, const uint2* from, std::uint32_t size,
                                                std::uint32_t unordered, unsigned shift, std::uint32_t* ends,
                                                Out* out) {
  uint2 digits[sort_depth];
  GROTHKIT_UNROLL
  for (unsigned k = 0; k < sort_depth; ++k) {
    const std::uint32_t i = k * sort_threads + threadIdx.x;
    digits[k] = i < size ? from[i] : uint2{~0U, 0};
  }
  const std::uint32_t high = ((from[size - 1].x | unordered) >> shift) + 1;
  for (std::uint32_t low = (from[0].x & ~unordered) >> shift; low < high; low += sort_counters) {
    const std::uint32_t keys = lesser(high - low, sort_counters);
    const auto key = [&](const uint2& digit) { return (digit.x >> shift) - low; };
    __syncthreads();
    for (std::uint32_t i = threadIdx.x; i < keys; i += sort_threads) memory.counters[i] = 0;
    __syncthreads();
    [[maybe_unused]] std::uint32_t ranks[sort_depth];
    GROTHKIT_UNROLL
    for (unsigned k = 0; k < sort_depth; ++k)
      ranks[k] = key(digits[k]) < keys ? atomicAdd(&memory.counters[key(digits[k])], 1U) : 0;
    __syncthreads();
    if constexpr (std::is_void_v<Out>) {
      for (std::uint32_t i = threadIdx.x; i < keys; i += sort_threads) {
        if (memory.counters[i] != 0) atomicAdd(&ends[low + i], memory.counters[i]);
      }
    } else {
      const std::uint32_t total = claim_places(memory, keys, ends + low);
      GROTHKIT_UNROLL
      for (unsigned k = 0; k < sort_depth; ++k) {
        if (key(digits[k]) < keys) memory.staged[memory.counters[key(digits[k])] + ranks[k]] = digits[k];
      }
      __syncthreads();
      for (std::uint32_t i = threadIdx.x; i < total; i += sort_threads) {
        const uint2 digit = memory.staged[i];
        if constexpr (std::is_same_v<Out, uint2>) {
          out[memory.moves[key(digit)] + i] = digit;
        } else {
          out[memory.moves[key(digit)] + i] = digit.y;
        }
      }
    }
  }
}

template <class Out>
__global__ void __launch_bounds__(sort_threads, 2)
    sort_level_kernel(const DigitList list, unsigned shift, std::uint32_t* ends, Out* out) {
  __shared__ SortMemory memory;
  const bool whole = list.segments == 0;
  const std::uint32_t size = list.sizes[whole ? 0 : blockIdx.x];
  const uint2* digits = list.digits + (whole ? 0 : std::size_t{blockIdx.x} * list.capacity);
  for (std::uint32_t i = whole ? blockIdx.x * sort_stretch : 0; i < size; i += (whole ? gridDim.x : 1) * sort_stretch)
    sort_stretch_of(memory, digits + i, lesser(size - i, sort_stretch), list.unordered, shift, ends, out);
}

/// Sorts by the `keys` keys, and leaves where each begins in `starts`, followed by the number of digits.
template <class Out>
void sort_level(const std::shared_ptr<const DeviceQueue>& queue, const DigitList& list, std::size_t most_digits,
                unsigned shift, std::uint32_t keys, std::uint32_t* starts, Out* out) {
  const std::size_t enough = 24 * static_cast<std::size_t>(queue->properties().multiProcessorCount);
  const std::size_t blocks = list.segments != 0 ? list.segments : std::min(enough, ceil_div(most_digits, sort_stretch));
  const LaunchShape shape{blocks * sort_threads, sort_threads};
  queue->zero(starts, (std::size_t{keys} + 1) * sizeof(std::uint32_t));
  launch(*queue, "counting digits", shape, sort_level_kernel<void>, list, shift, starts, static_cast<void*>(nullptr));
  prefix_sums(queue, starts, std::size_t{keys} + 1);
  launch(*queue, "placing digits", shape, sort_level_kernel<Out>, list, shift, starts, out);
}

template <Prime F>
void FieldLaunchers<F>::sort_digits(const std::shared_ptr<const DeviceQueue>& queue, const DigitSort<F>& sort) {
  // Tiles are as long as still gives every multiprocessor a few.
  const std::size_t blocks = 4 * static_cast<std::size_t>(queue->properties().multiProcessorCount);
  const auto tiles =
      static_cast<std::uint32_t>(std::min(ceil_div(blocks, sort.members), ceil_div(sort.size, sort_threads)));
  const auto capacity = static_cast<std::uint32_t>(ceil_div(sort.size, tiles) * sort.windows.copies);
  DeviceBuffer<std::uint32_t> sizes{queue, std::size_t{tiles} * sort.rows()};
  DeviceBuffer<uint2> listed{queue, sizes.size() * capacity};
  const DigitList list{listed.data(), sizes.data(), capacity, tiles * sort.rows(), sort.windows.buckets() - 1};
  launch(*queue, "listing digits", {std::size_t{tiles} * sort.members * sort_threads, sort_threads},
         list_digits_kernel<F>, sort, list, tiles);

  // Few digits stay in the cache, where short runs cost little, and then one level is quicker.
  const auto cache = static_cast<std::size_t>(queue->properties().l2CacheSize);
  if (sort.windows.buckets() <= sort_counters / 4 ||
      (sort.windows.buckets() <= sort_counters && 32 * sort.most_entries() <= cache))
    return sort_level(queue, list, sort.most_entries(), 0, sort.buckets(), sort.offsets, sort.entries);
  const unsigned low_bits = (sort.windows.width - 1) / 2;
  const std::uint32_t bins = sort.buckets() >> low_bits;
  DeviceBuffer<std::uint32_t> starts{queue, bins + 1};
  DeviceBuffer<uint2> binned{queue, sort.most_entries()};
  sort_level(queue, list, binned.size(), low_bits, bins, starts.data(), binned.data());
  const DigitList by_bin{.digits = binned.data(), .sizes = starts.data() + bins, .unordered = (1U << low_bits) - 1};
  sort_level(queue, by_bin, binned.size(), 0, sort.buckets(), sort.offsets, sort.entries);
}

template <Prime F>
void FieldLaunchers<F>::separate_bases(const DeviceQueue& queue, const SeparateBasesJob<F>& job) {
  JobLauncher<SeparateBasesJob<F>>::run(queue, job.sort.most_entries(), job);
}

}  // namespace grothkit::detail
