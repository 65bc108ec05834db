#pragma once

// The kernels that add points, and their launchers.

#include <cstddef>
#include <cstdint>
#include <grothkit/cuda/detail/launchers.hpp>
#include <grothkit/cuda/kernels/compact_group.cuh>
#include <grothkit/cuda/kernels/launch.cuh>
#include <grothkit/cuda/kernels/read_ahead.cuh>
#include <grothkit/cuda/kernels/split_points.cuh>
#include <grothkit/cuda/tuning.hpp>

namespace grothkit::detail {

template <Group G>
using ShapeFor = PointKernelShape<sizeof(typename G::Coordinate) / DeviceLayout<G>::lanes, DeviceLayout<G>::lanes>;

/// The group as the kernels compute in it.
template <Group G>
using KernelGroup = std::conditional_t<is_light<G>, G, CompactGroup<G>>;

template <Group G>
LaunchShape point_shape(std::size_t items) {
  return {items * DeviceLayout<G>::lanes, ShapeFor<G>::threads};
}

template <Group G>
__device__ __forceinline__ std::size_t point_index() {
  return thread_index() / DeviceLayout<G>::lanes;
}

/// *target += *source. Out of line, so that the kernels after the first share one copy of the formula.
template <Group G>
struct AddInto {
  GROTHKIT_OUTLINE void operator()(Point<G>* target, const Point<G>* source) const {
    using Layout = DeviceLayout<G>;
    const auto addend = Layout::load(*source);
    if (!addend.is_infinity()) Layout::store(*target, Layout::load(*target) + addend);
  }
};

// A warp looks at 32 buckets, and then all its threads write each unused one together.
template <Group G>
__global__ void clear_unused_kernel(const BucketSlices<G> job) {
  constexpr unsigned words = sizeof(Point<G>) / sizeof(std::uint64_t);
  const std::size_t bucket = thread_index(), lane = bucket % warp_size;
  const unsigned unused = __ballot_sync(whole_warp, job.is_unused(bucket));
  if (unused == 0) return;
  auto* const all = reinterpret_cast<std::uint64_t*>(job.buckets + (bucket - lane));
  for (auto word = static_cast<unsigned>(lane); word < warp_size * words; word += warp_size) {
    if ((unused >> (word / words) & 1) != 0) all[word] = 0;
  }
}

template <Group G>
__global__ void __launch_bounds__(ShapeFor<G>::threads, ShapeFor<G>::blocks)
    accumulate_kernel(const BucketSlices<G> job) {
  const std::size_t slice = point_index<G>();
  if (slice < job.slices) job.template accumulate<DeviceLayout<G>>(static_cast<std::uint32_t>(slice));
}

template <Group G>
using ReadsFor = DeviceReads<typename DeviceLayout<G>::Work::Coordinate, ShapeFor<G>::threads>;

template <Group G>
__global__ void __launch_bounds__(ShapeFor<G>::threads, std::is_same_v<ReadsFor<G>, DirectReads>
                                                            ? ShapeFor<G>::affine_blocks
                                                            : ShapeFor<G>::read_ahead_blocks)
    accumulate_affine_kernel(const AffineSlices<G> slices) {
  if (point_index<G>() < slices.job.slices) slices.template accumulate<DeviceLayout<G>, ReadsFor<G>>(thread_index());
}

template <Group G>
__global__ void __launch_bounds__(ShapeFor<G>::threads, ShapeFor<G>::blocks)
    merge_kernel(const BucketSlices<G> job, std::uint32_t stride) {
  const std::size_t slice = point_index<G>();
  if (slice < job.slices) job.merge(static_cast<std::uint32_t>(slice), stride, AddInto<G>{});
}

template <Group G>
__global__ void __launch_bounds__(ShapeFor<G>::threads, ShapeFor<G>::blocks)
    fold_kernel(Point<G>* buckets, std::uint32_t additions, FoldLevel level) {
  const std::size_t i = point_index<G>();
  if (i >= additions) return;
  Point<G>* target = buckets + level.target(static_cast<std::uint32_t>(i));
  AddInto<G>{}(target, target + level.distance());
}

template <Group G>
__global__ void gather_kernel(const Point<G>* buckets, Point<G>* planes, const BucketRows rows) {
  const auto i = static_cast<std::uint32_t>(thread_index());
  if (i < rows.count * rows.width) planes[i] = rows.plane(buckets, i);
}

template <Group G>
__global__ void __launch_bounds__(ShapeFor<G>::threads)
    to_affine_kernel(const Point<G>* from, Affine<G>* to, std::size_t count) {
  const std::size_t i = point_index<G>();
  if (i < count) DeviceLayout<G>::store(to[i], DeviceLayout<G>::load(from[i]).to_affine());
}

/// Points that a thread of the fixed-base kernel converts with one inversion.
inline constexpr std::size_t fixed_base_batch = 4;

template <Group G>
__global__ void __launch_bounds__(ShapeFor<G>::threads) fixed_base_kernel(const FixedBaseJob<G> job) {
  const std::size_t first = point_index<G>() * fixed_base_batch;
  if (first < job.count) job.template run<fixed_base_batch, DeviceLayout<G>>(first);
}

template <Group G>
__global__ void __launch_bounds__(ShapeFor<G>::threads) shifted_copies_kernel(const ShiftedCopiesJob<G> job) {
  if (point_index<G>() < job.count) job.template run<DeviceLayout<G>>(point_index<G>());
}

template <Group G>
std::uint32_t GroupLaunchers<G>::resident_slices(const DeviceQueue& queue, bool affine) {
  const DeviceScope scope{queue.context()};
  int blocks = 0;
  const auto ask = [&](auto kernel) {
    check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, ShapeFor<G>::threads, 0),
               "loading the MSM kernels");
  };
  if constexpr (!is_light<G>) {
    if (affine) ask(accumulate_affine_kernel<KernelGroup<G>>);
  }
  if (!affine) ask(accumulate_kernel<KernelGroup<G>>);
  return static_cast<std::uint32_t>(blocks * queue.properties().multiProcessorCount) * ShapeFor<G>::threads /
         DeviceLayout<G>::lanes;
}

template <Group G>
void GroupLaunchers<G>::clear_unused(const DeviceQueue& queue, const BucketSlices<G>& job) {
  launch(queue, "clearing buckets", {job.digits.buckets}, clear_unused_kernel<G>, job);
}

template <Group G>
void GroupLaunchers<G>::accumulate(const DeviceQueue& queue, const BucketSlices<G>& job) {
  launch(queue, "filling buckets", point_shape<G>(job.slices), accumulate_kernel<KernelGroup<G>>,
         recast<KernelGroup<G>>(job));
}

template <Group G>
void GroupLaunchers<G>::accumulate([[maybe_unused]] const DeviceQueue& queue,
                                   [[maybe_unused]] const AffineSlices<G>& job) {
  if constexpr (!is_light<G>)
    launch(queue, "filling buckets in batches", point_shape<G>(job.job.slices),
           accumulate_affine_kernel<CompactGroup<G>>, recast<CompactGroup<G>>(job));
}

template <Group G>
void GroupLaunchers<G>::shifted_copies(const DeviceQueue& queue, const ShiftedCopiesJob<G>& job) {
  launch(queue, "shifting bases", point_shape<G>(job.count), shifted_copies_kernel<CompactGroup<G>>,
         recast<CompactGroup<G>>(job));
}

template <Group G>
void GroupLaunchers<G>::merge(const DeviceQueue& queue, const BucketSlices<G>& job, std::uint32_t stride) {
  launch(queue, "merging buckets", point_shape<G>(job.slices), merge_kernel<KernelGroup<G>>,
         recast<KernelGroup<G>>(job), stride);
}

template <Group G>
void GroupLaunchers<G>::fold(const DeviceQueue& queue, Point<G>* buckets, std::uint32_t count, FoldLevel level) {
  const std::uint32_t additions = level.additions(count);
  launch(queue, "folding buckets", point_shape<G>(additions), fold_kernel<KernelGroup<G>>,
         reinterpret_cast<Point<KernelGroup<G>>*>(buckets), additions, level);
}

template <Group G>
void GroupLaunchers<G>::gather(const DeviceQueue& queue, const Point<G>* buckets, Point<G>* planes,
                               const BucketRows& rows) {
  launch(queue, "collecting window sums", {rows.count * rows.width}, gather_kernel<G>, buckets, planes, rows);
}

template <Group G>
void GroupLaunchers<G>::to_affine(const DeviceQueue& queue, const Point<G>* from, Affine<G>* to, std::size_t count) {
  using H = CompactGroup<G>;
  launch(queue, "converting points", point_shape<G>(count), to_affine_kernel<H>,
         reinterpret_cast<const Point<H>*>(from), reinterpret_cast<Affine<H>*>(to), count);
}

template <Group G>
void GroupLaunchers<G>::fixed_base(const DeviceQueue& queue, const FixedBaseJob<G>& job) {
  launch(queue, "multiplying a fixed base", point_shape<G>(ceil_div(job.count, fixed_base_batch)),
         fixed_base_kernel<CompactGroup<G>>, recast<CompactGroup<G>>(job));
}

}  // namespace grothkit::detail
