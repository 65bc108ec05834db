#pragma once

// The kernels that sort an MSM's digits by bucket. The non-zero digits are listed window by window, and then sorted by
// counting in two levels: into bins of neighbouring buckets, and within those. Unlike a radix sort, this drops zero
// digits without the host having to learn how many remain. The order within a bucket varies from run to run; the sum
// does not.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cub/block/block_scan.cuh>
#include <grothkit/cuda/detail/launchers.hpp>
#include <grothkit/cuda/device_buffer.hpp>
#include <grothkit/cuda/kernels/jobs.cuh>
#include <grothkit/cuda/kernels/launch.cuh>
#include <grothkit/cuda/kernels/prefix_sums.cuh>
#include <grothkit/cuda/kernels/sort_level.cuh>

namespace grothkit::detail {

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

// A block takes a tile of one member's scalars, and fills a segment for each window. If it is given `counts`, it adds
// to them too, which needs a word of shared memory for each of the member's keys.
template <Prime F>
__global__ void __launch_bounds__(sort_threads, 2)
    list_digits_kernel(const DigitSort<F> sort, const DigitList list, std::uint32_t tiles, const KeyCounts counts) {
  extern __shared__ uint4 sort_room[];
  __shared__ std::uint32_t sizes[F::bits / 2 + 1];
  const std::uint32_t tile = list.capacity / sort.windows.copies, member = blockIdx.x / tiles,
                      start = blockIdx.x % tiles * tile;
  const std::uint32_t end = lesser(start + tile, sort.size), segment = blockIdx.x * sort.window_count,
                      lane = threadIdx.x % warp_size;
  auto* const counters = reinterpret_cast<std::uint32_t*>(sort_room);
  const std::uint32_t buckets = sort.buckets() / sort.members, whole_rows = sort.layout().whole,
                      keys = counts.totals == nullptr ? 0 : buckets >> counts.shift;
  for (unsigned row = threadIdx.x; row < sort.window_count; row += sort_threads) sizes[row] = 0;
  for (std::uint32_t key = threadIdx.x; key < keys; key += sort_threads) counters[key] = 0;
  __syncthreads();
  for (std::uint32_t i = start + threadIdx.x; i - lane < end; i += sort_threads) {
    const SignedScalar<F> scalar{i < end ? sort.scalar(member, i) : F{}};
    GROTHKIT_NO_UNROLL
    for (unsigned copy = 0; copy < sort.windows.copies; ++copy) {
      unsigned bit = copy * sort.windows.span() + sort.windows.start(sort.first_window);
      if (!__any_sync(whole_warp, bit < scalar.reach())) break;
      DigitReader<F> reader{scalar, bit};
      const std::uint32_t entry = sort.entry(lesser(i, end - 1), copy, Digit{});
      std::uint32_t first_bucket = 0;
      uint2* digits = list.digits + std::size_t{segment} * list.capacity;
      GROTHKIT_NO_UNROLL
      for (unsigned row = 0; row < sort.window_count && __any_sync(whole_warp, bit < scalar.reach()); ++row) {
        const unsigned bits = sort.windows.bits(sort.first_window + row);
        const Digit digit = reader.next(bits);
        if (!digit.is_zero()) {
          const std::uint32_t bucket = first_bucket + digit.bucket();
          if (keys != 0) atomicAdd(&counters[bucket >> counts.shift], 1U);
          // The assembler joins a warp's additions to one address.
          digits[atomicAdd(&sizes[row], 1U)] = {member * buckets + bucket, entry | (digit.negative() ? 1U : 0U)};
        }
        bit += bits;
        first_bucket += sort.windows.buckets() >> (row < whole_rows ? 0 : 1);
        digits += list.capacity;
      }
    }
  }
  __syncthreads();
  for (unsigned row = threadIdx.x; row < sort.window_count; row += sort_threads) list.sizes[segment + row] = sizes[row];
  for (std::uint32_t key = threadIdx.x; key < keys; key += sort_threads) {
    if (counters[key] != 0) atomicAdd(&counts.totals[member * keys + key], counters[key]);
  }
}

template <Prime F>
void FieldLaunchers<F>::sort_digits(const std::shared_ptr<const DeviceQueue>& queue, const DigitSort<F>& sort) {
  // Tiles are as long as still gives every multiprocessor a few.
  const cudaDeviceProp& card = queue->properties();
  const std::size_t blocks = 4 * static_cast<std::size_t>(card.multiProcessorCount), most = sort.most_entries();
  const auto tiles =
      static_cast<std::uint32_t>(std::min(ceil_div(blocks, sort.members), ceil_div(sort.size, sort_threads)));
  const auto capacity = static_cast<std::uint32_t>(ceil_div(sort.size, tiles) * sort.windows.copies);
  const bool long_stretches = capacity >= LongStretch::stretch && card.sharedMemPerBlockOptin >= sizeof(LongStretch);

  // After `place`, a key's slot holds the position of its first digit, and one more slot the number of all digits.
  const auto slots = [&](const KeyCounts& counts) { return std::size_t{sort.buckets() >> counts.shift} + 1; };
  const auto clear = [&](const KeyCounts& counts) {
    queue->zero(counts.totals, slots(counts) * sizeof(std::uint32_t));
  };
  const auto place = [&]<class Out>(const DigitList& digits, const KeyCounts& counts, bool counted, Out* out) {
    if (!counted) launch_level<ShortStretch, void>(*queue, digits, most, counts, nullptr);
    prefix_sums(queue, counts.totals, slots(counts));
    (long_stretches ? launch_level<LongStretch, Out> : launch_level<ShortStretch, Out>)(*queue, digits, most, counts,
                                                                                        out);
  };

  // Few digits stay in the cache, where short runs cost little, and then one level is quicker.
  const bool one_level =
      sort.windows.buckets() <= sort_counters / 4 ||
      (sort.windows.buckets() <= sort_counters && 32 * most <= static_cast<std::size_t>(card.l2CacheSize));
  const unsigned low_bits = one_level ? 0 : sort.windows.width / 2;
  const std::uint32_t bins = sort.buckets() >> low_bits;
  DeviceBuffer<std::uint32_t> sizes{queue, std::size_t{tiles} * sort.rows()}, starts{queue, one_level ? 0 : bins + 1};
  DeviceBuffer<uint2> listed{queue, sizes.size() * capacity};
  const DigitList list{listed.data(), sizes.data(), capacity, tiles * sort.rows(), sort.windows.buckets() - 1};
  const KeyCounts by_bucket{sort.offsets, 0}, by_bin{starts.data(), low_bits};
  const std::size_t counter_bytes = bins / sort.members * sizeof(std::uint32_t);
  const bool counted = !one_level && counter_bytes <= 32_KiB;
  clear(by_bucket);
  if (!one_level) clear(by_bin);
  launch(*queue, "listing digits",
         {std::size_t{tiles} * sort.members * sort_threads, sort_threads, 1, counted ? counter_bytes : 0},
         list_digits_kernel<F>, sort, list, tiles, counted ? by_bin : KeyCounts{});
  if (one_level) return place(list, by_bucket, false, sort.entries);

  DeviceBuffer<uint2> binned{queue, most};
  place(list, by_bin, counted, binned.data());
  place({.digits = binned.data(), .sizes = starts.data() + bins, .unordered = (1U << low_bits) - 1}, by_bucket, false,
        sort.entries);
}

template <Prime F>
void FieldLaunchers<F>::separate_bases(const DeviceQueue& queue, const SeparateBasesJob<F>& job) {
  JobLauncher<SeparateBasesJob<F>>::run(queue, job.sort.most_entries(), job);
}

}  // namespace grothkit::detail
