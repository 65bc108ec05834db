#pragma once

// One level of the sort in sort_digits.cuh. One kernel counts the keys of a list of digits, and the summed counts say
// where each key's range ends. A second lets each block fill the ranges from their ends down. A block orders a stretch
// of digits in shared memory first, because scattered writes are several times slower than runs.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cub/block/block_scan.cuh>
#include <grothkit/cuda/kernels/launch.cuh>
#include <type_traits>

namespace grothkit::detail {

inline constexpr unsigned sort_threads = 512, sort_counters = 2048;

/// Digits, each a bucket and an entry, in segments of equal capacity.
struct DigitList {
  uint2* digits = nullptr;
  std::uint32_t* sizes = nullptr;  ///< of each segment; or, with no `segments`, of the whole list, which has no gaps
  std::uint32_t capacity = 0, segments = 0;
  std::uint32_t unordered = 0;  ///< within a segment, buckets rise if these low bits are ignored
};

/// The counts of a level's keys, which are buckets without their low `shift` bits.
struct KeyCounts {
  std::uint32_t* totals = nullptr;
  unsigned shift = 0;
};

/// A block's shared memory, for stretches of `Depth` digits for each of its threads. Counting needs only `counters`.
template <unsigned Threads, unsigned Depth>
struct SortMemory {
  static constexpr unsigned threads = Threads, depth = Depth, stretch = Threads * Depth;
  static constexpr unsigned counters_each = sort_counters / Threads;
  using Scan = cub::BlockScan<std::uint32_t, Threads, cub::BLOCK_SCAN_WARP_SCANS>;

  std::uint32_t counters[sort_counters], moves[sort_counters];
  union {
    typename Scan::TempStorage scan;
    uint2 staged[stretch];
  };
};

/// The first fills the 48 KiB that every card has. The second writes longer runs, where a card has room for it.
using ShortStretch = SortMemory<sort_threads, 8>;
using LongStretch = SortMemory<1024, 16>;

/// Turns the block's counts into places in `staged`, and claims room in each key's range by lowering its end in `ends`.
/// A digit at place i then belongs at `moves[key] + i`.
template <class Memory>
__device__ __forceinline__ std::uint32_t claim_places(Memory& memory, std::uint32_t keys, std::uint32_t* ends) {
  constexpr unsigned each = Memory::counters_each;
  const std::uint32_t first = threadIdx.x * each;
  std::uint32_t counts[each], claimed[each]{}, starts[each], total = 0;
  for (unsigned k = 0; k < each; ++k) {
    counts[k] = first + k < keys ? memory.counters[first + k] : 0;
    if (counts[k] != 0) claimed[k] = atomicSub(&ends[first + k], counts[k]);
  }
  typename Memory::Scan{memory.scan}.ExclusiveSum(counts, starts, total);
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
template <class Memory, class Out>
__device__ __forceinline__ void sort_stretch_of(Memory& memory, const uint2* from, std::uint32_t size,
                                                std::uint32_t unordered, unsigned shift, std::uint32_t* ends,
                                                Out* out) {
  const std::uint32_t high = ((from[size - 1].x | unordered) >> shift) + 1;
  GROTHKIT_NO_UNROLL
  for (std::uint32_t low = (from[0].x & ~unordered) >> shift; low < high; low += sort_counters) {
    uint2 digits[Memory::depth];
    GROTHKIT_UNROLL
    for (unsigned k = 0; k < Memory::depth; ++k) {
      const std::uint32_t i = k * Memory::threads + threadIdx.x;
      digits[k] = i < size ? from[i] : uint2{~0U, 0};
    }
    const std::uint32_t keys = lesser(high - low, sort_counters);
    const auto key = [&](const uint2& digit) { return (digit.x >> shift) - low; };
    __syncthreads();
    for (std::uint32_t i = threadIdx.x; i < keys; i += Memory::threads) memory.counters[i] = 0;
    __syncthreads();
    GROTHKIT_UNROLL
    for (const uint2& digit : digits) {
      if (key(digit) < keys) atomicAdd(&memory.counters[key(digit)], 1U);
    }
    __syncthreads();
    if constexpr (std::is_void_v<Out>) {
      for (std::uint32_t i = threadIdx.x; i < keys; i += Memory::threads) {
        if (memory.counters[i] != 0) atomicAdd(&ends[low + i], memory.counters[i]);
      }
    } else {
      const std::uint32_t total = claim_places(memory, keys, ends + low);
      GROTHKIT_UNROLL
      for (const uint2& digit : digits) {
        if (key(digit) < keys) memory.staged[atomicAdd(&memory.counters[key(digit)], 1U)] = digit;
      }
      __syncthreads();
      for (std::uint32_t i = threadIdx.x; i < total; i += Memory::threads) {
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

template <class Memory, class Out>
__global__ void __launch_bounds__(Memory::threads, 1024 / Memory::threads)
    sort_level_kernel(const DigitList list, unsigned shift, std::uint32_t* ends, Out* out) {
  extern __shared__ uint4 sort_room[];
  constexpr unsigned stretch = Memory::stretch;
  const bool whole = list.segments == 0;
  const std::uint32_t size = list.sizes[whole ? 0 : blockIdx.x];
  const uint2* digits = list.digits + (whole ? 0 : std::size_t{blockIdx.x} * list.capacity);
  const std::uint32_t step = (whole ? gridDim.x : 1) * stretch;
  for (std::uint32_t i = whole ? blockIdx.x * stretch : 0; i < size; i += step) {
    sort_stretch_of(*reinterpret_cast<Memory*>(sort_room), digits + i, lesser(size - i, +stretch), list.unordered,
                    shift, ends, out);
  }
}

template <class Memory, class Out>
void launch_level(const DeviceQueue& queue, const DigitList& list, std::size_t most_digits, const KeyCounts& counts,
                  Out* out) {
  const std::size_t enough = 24 * static_cast<std::size_t>(queue.properties().multiProcessorCount);
  const std::size_t blocks =
      list.segments != 0 ? list.segments : std::min(enough, ceil_div(most_digits, Memory::stretch));
  launch(queue, std::is_void_v<Out> ? "counting digits" : "placing digits",
         {blocks * Memory::threads, Memory::threads, 1, std::is_void_v<Out> ? sizeof Memory::counters : sizeof(Memory)},
         sort_level_kernel<Memory, Out>, list, counts.shift, counts.totals, out);
}

}  // namespace grothkit::detail
