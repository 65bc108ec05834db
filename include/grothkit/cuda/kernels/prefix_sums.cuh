#pragma once

// Running totals in two launches: each block adds up its part of the array, and then scans that part, starting from the
// total of the parts before it. CUB's `DeviceScan` would take an error that the caller has left with the runtime, clear
// it, and report it as its own.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cub/block/block_scan.cuh>
#include <grothkit/cuda/device_buffer.hpp>
#include <grothkit/cuda/kernels/launch.cuh>
#include <memory>

namespace grothkit::detail {

/// A block scans a tile at a time. Each block reads the totals of all before it, so there may not be many.
inline constexpr unsigned scan_threads = 256, scan_depth = 4, scan_tile = scan_threads * scan_depth,
                          most_scan_blocks = 1024;

template <class T>
using TileScan = cub::BlockScan<T, scan_threads>;

/// The sum of `values[begin, end)`, for every thread of the block. `memory` may be used again on return.
template <class T>
__device__ T block_total(typename TileScan<T>::TempStorage& memory, const T* values, std::size_t begin,
                         std::size_t end) {
  T own = 0, before = 0, total = 0;
  for (std::size_t i = begin + threadIdx.x; i < end; i += scan_threads) own += values[i];
  TileScan<T>{memory}.ExclusiveSum(own, before, total);
  __syncthreads();
  return total;
}

/// Each block adds up one part. The last part may be short, and no block needs its total, so it is left out.
template <class T>
__global__ void __launch_bounds__(scan_threads) total_parts_kernel(const T* values, std::size_t part, T* totals) {
  __shared__ typename TileScan<T>::TempStorage memory;
  const T total = block_total<T>(memory, values, blockIdx.x * part, (blockIdx.x + 1) * part);
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

/// `part` is a multiple of a tile.
template <class T>
__global__ void __launch_bounds__(scan_threads)
    scan_parts_kernel(T* values, std::size_t size, std::size_t part, const T* totals) {
  __shared__ typename TileScan<T>::TempStorage memory;
  T carried = block_total<T>(memory, totals, 0, blockIdx.x);
  for (std::size_t tile = blockIdx.x * part; tile < (blockIdx.x + 1) * part && tile < size; tile += scan_tile) {
    const std::size_t first = tile + threadIdx.x * scan_depth;
    T running[scan_depth], own = 0, before = 0, total = 0;
#pragma unroll
    for (unsigned i = 0; i < scan_depth; ++i) {
      if (first + i < size) own += values[first + i];
      running[i] = own;
    }
    TileScan<T>{memory}.ExclusiveSum(own, before, total);
#pragma unroll
    for (unsigned i = 0; i < scan_depth; ++i) {
      if (first + i < size) values[first + i] = carried + before + running[i];
    }
    carried += total;
    __syncthreads();
  }
}

/// Replaces each value by the sum of itself and all before it. `size` is at least 1.
template <std::unsigned_integral T>
void prefix_sums(const std::shared_ptr<const DeviceQueue>& queue, T* values, std::size_t size) {
  const std::size_t part = ceil_div(ceil_div(size, scan_tile), most_scan_blocks) * scan_tile;
  const std::size_t blocks = ceil_div(size, part);
  DeviceBuffer<T> totals{queue, blocks - 1};  // no block needs that of the last part
  launch(*queue, "adding up counts", {totals.size() * scan_threads, scan_threads}, total_parts_kernel<T>, values, part,
         totals.data());
  launch(*queue, "summing counts", {blocks * scan_threads, scan_threads}, scan_parts_kernel<T>, values, size, part,
         totals.data());
}

}  // namespace grothkit::detail
