#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/cuda/detail/context.hpp>
#include <grothkit/cuda/detail/launchers.hpp>
#include <grothkit/cuda/detail/staging.hpp>
#include <grothkit/msm/msm.hpp>
#include <memory>
#include <tuple>
#include <utility>

namespace grothkit::detail {

/// A sum that the device is working on. Destroying it waits for the device too.
template <Group G>
class DeviceSum {
 public:
  /// With no windows, the sum is empty.
  DeviceSum(std::shared_ptr<const CudaContext> context, const Windows& windows)
      : context_(std::move(context)),
        windows_(windows),
        planes_(context_->staging, std::size_t{windows.count} * windows.width) {}

  /// Waits for the device, then runs the final doublings on the calling thread.
  Point<G> get() const {
    std::span<const Point<G>> planes;
    {
      const ScopedTimer timer{context_->timeline(), "wait for the device"};
      planes = planes_.wait();
      context_->collect_spans();
    }
    const ScopedTimer timer{context_->timeline(), "combine windows"};
    return combine_planes<G>(windows_, planes);
  }

  /// Queues the work for the windows that `sort` covers.
  friend void add_windows(DeviceSum& sum, const DigitSort<typename G::Scalar>& sort, const Affine<G>* bases) {
    const CudaContext& context = *sum.context_;
    const DeviceQueue& queue = *context.queue;
    DeviceBuffer<Point<G>> buckets = context.allocate<Point<G>>(sort.buckets());
    sum.fill_buckets(sort, bases, buckets.data());

    const ScopedTimer timer{context, G::index == 1 ? "fold G1 buckets" : "fold G2 buckets"};
    const unsigned width = sort.windows.width;
    for (FoldLevel fold; fold.level + 1 < width; ++fold.level)
      Launch::fold(queue, buckets.data(), sort.buckets(), fold);
    DeviceBuffer<Point<G>> planes = context.allocate<Point<G>>(std::size_t{sort.window_count} * width);
    Launch::gather(queue, buckets.data(), planes.data(), sort.window_count, width);
    sum.planes_.receive(queue, planes.data(), std::size_t{sort.first_window} * width, planes.size());
  }

 private:
  using Launch = GroupLaunchers<G>;

  void fill_buckets(const DigitSort<typename G::Scalar>& sort, const Affine<G>* bases, Point<G>* buckets) const {
    const ScopedTimer timer{*context_, G::index == 1 ? "fill G1 buckets" : "fill G2 buckets"};
    const DeviceQueue& queue = *context_->queue;
    const unsigned shortest = std::clamp(context_->tuning.short_slice, 1U, 1024U);
    const std::size_t most_entries = std::size_t{sort.size} * sort.window_count, wave = Launch::resident_slices(queue);
    const std::size_t waves =
        std::clamp<std::size_t>(most_entries / wave / std::max(context_->tuning.long_slice, 1U), 1, 8);
    const auto slices = static_cast<std::uint32_t>(std::min(waves * wave, ceil_div(most_entries, shortest)));
    DeviceBuffer<Point<G>> heads = context_->allocate<Point<G>>(slices);
    DeviceBuffer<std::uint32_t> head_buckets = context_->allocate<std::uint32_t>(slices);
    const BucketSlices<G> job{{sort.offsets, sort.entries, sort.buckets()},
                              bases,
                              buckets,
                              heads.data(),
                              head_buckets.data(),
                              slices,
                              shortest};
    queue.zero(buckets, sort.buckets() * sizeof(Point<G>));
    Launch::accumulate(queue, job);
    // No bucket has more entries than there are scalars, which bounds its parts.
    const std::size_t most_parts = std::min<std::size_t>(slices, sort.size / shortest + 2);
    for (std::uint32_t stride = 1; stride < most_parts; stride *= job.radix) Launch::merge(queue, job, stride);
  }

  std::shared_ptr<const CudaContext> context_;
  Windows windows_;
  Staging<Point<G>> planes_;
};

/// Sorts the digits once, a group of windows at a time, and queues a sum over them for each list of bases.
template <Prime F, Group... G>
std::tuple<DeviceSum<G>...> device_msm(const std::shared_ptr<const CudaContext>& context, DeviceSpan<const F> scalars,
                                       const MsmOptions& options, DeviceSpan<const Affine<G>>... bases) {
  // Entries hold an index and a sign in 32 bits, and positions among them must not wrap.
  constexpr std::size_t most_entries = (std::size_t{1} << 31) - 1, most_buckets = std::size_t{1} << 28;
  const std::size_t size = scalars.size();
  if (size > most_entries) throw InputError(fmt::format("an MSM on a device takes under 2^31 points, not {}", size));
  const CudaTuning& tuning = context->tuning;
  const Windows windows = choose_windows<F>(size, options, tuning.bucket_cost, MsmOptions::max_window);
  std::tuple<DeviceSum<G>...> sums{DeviceSum<G>{context, size == 0 ? Windows{} : windows}...};
  if (size == 0) return sums;

  const std::size_t window_bytes = 8 * size + windows.buckets() * (4 + std::max({sizeof(Point<G>)...}));
  const std::size_t fitting =
      std::min({tuning.msm_workspace / window_bytes, most_entries / size, most_buckets / windows.buckets()});
  const std::size_t groups = ceil_div(windows.count, std::max<std::size_t>(fitting, 1));
  const auto group = static_cast<unsigned>(ceil_div(windows.count, groups));
  DeviceBuffer<std::uint32_t> entries = context->allocate<std::uint32_t>(size * group);
  DeviceBuffer<std::uint32_t> offsets = context->allocate<std::uint32_t>(std::size_t{windows.buckets()} * group + 1);

  DigitSort<F> sort{.scalars = scalars.data(),
                    .size = static_cast<std::uint32_t>(size),
                    .windows = windows,
                    .offsets = offsets.data(),
                    .entries = entries.data()};
  const auto cache = static_cast<std::size_t>(context->queue->properties().l2CacheSize);
  while (sort.range_bits < 3 && sort.range_bits + 2 < windows.width &&
         (4 * size * tuning.cache_share >> sort.range_bits) > cache)
    ++sort.range_bits;

  for (; sort.first_window < windows.count; sort.first_window += group) {
    sort.window_count = std::min(group, windows.count - sort.first_window);
    {
      const ScopedTimer timer{*context, "sort digits"};
      DeviceBuffer<Digit> digits = context->allocate<Digit>(size * sort.window_count);
      sort.digits = digits.data();
      context->queue->zero(offsets.data(), offsets.size() * sizeof(std::uint32_t));
      FieldLaunchers<F>::sort_digits(context->queue, sort);
    }
    std::apply([&](DeviceSum<G>&... sum) { (add_windows(sum, sort, bases.data()), ...); }, sums);
  }
  return sums;
}

}  // namespace grothkit::detail
