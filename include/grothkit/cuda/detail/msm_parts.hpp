#pragma once

// The MSMs that the device takes in two parts, because many of their terms need only one addition each: those over a
// packed witness, and those whose scalars repeat.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <grothkit/cuda/detail/msm.hpp>
#include <memory>
#include <tuple>
#include <utility>

namespace grothkit::detail {

template <Group... G>
std::tuple<DeviceSum<G>...> joined_sums(std::tuple<DeviceSum<G>...> earlier, std::tuple<DeviceSum<G>...> later) {
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    (std::get<I>(later).include(std::move(std::get<I>(earlier))), ...);
  }(std::index_sequence_for<G...>{});
  return later;
}

/// Sums straight from packed wires, of which at most `most_wide` are not bits; it may be 0. A list's sum has two
/// parts: that of the ones, which are all one bucket, and that of the wide values, which have a window of their own.
template <Prime F, Group... G>
std::tuple<DeviceSum<G>...> device_split_msm(const std::shared_ptr<const CudaContext>& context, GatherJob<F> wires,
                                             std::size_t skipped, std::size_t most_wide, const MsmOptions& options,
                                             DeviceSpan<const Affine<G>>... bases) {
  const std::size_t points = std::max({bases.size()...}), size = points / options.copies;
  require_device_msm_size(points);
  DeviceBuffer<F> wide = context->allocate<F>(most_wide);
  DeviceBuffer<std::uint32_t> wide_bases = context->allocate<std::uint32_t>(most_wide),
                              ones = context->allocate<std::uint32_t>(size),
                              counts = context->allocate<std::uint32_t>(3);
  {
    const ScopedTimer timer{*context, "split wires"};
    context->queue->zero(wide.data(), most_wide * sizeof(F));  // the places that stay empty then have no digits
    context->queue->zero(counts.data(), counts.size() * sizeof(std::uint32_t));
    wires.out = wide.data();
    FieldLaunchers<F>::split_wires(
        *context->queue, {wires, skipped, size, options.copies, wide_bases.data(), ones.data(), counts.data()});
  }
  const DigitSort<F> sorted{.size = static_cast<std::uint32_t>(size),
                            .windows = {.count = 1, .width = 1, .wide = 1},
                            .window_count = 1,
                            .offsets = counts.data(),
                            .entries = ones.data()};
  std::tuple<DeviceSum<G>...> sums{DeviceSum<G>{context, sorted.windows, 1}...};
  const SortForecast forecast{size / 2, msm_workspace(*context, options, points)};
  std::apply([&](DeviceSum<G>&... sum) { (add_windows(sum, sorted, 0, forecast, bases), ...); }, sums);
  return joined_sums(std::move(sums),
                     device_msm(context, std::as_const(wide).span(), {wide_bases.data()}, options, bases...));
}

/// For each list, and each place in the period, the sum of the bases whose scalars repeat the one at that place. The
/// places are sorted as the digits of one window.
template <Prime F, Group... G>
std::tuple<DeviceBuffer<Affine<G>>...> merged_bases(const CudaContext& context, DigitSort<F> sort,
                                                    std::size_t workspace, DeviceSpan<const Affine<G>>... bases) {
  const ScopedTimer timer{context, "merge repeats"};
  DeviceBuffer<std::uint32_t> entries = context.allocate<std::uint32_t>(sort.most_entries()),
                              offsets = context.allocate<std::uint32_t>(sort.buckets() + 1);
  sort.entries = entries.data();
  sort.offsets = offsets.data();
  FieldLaunchers<F>::sort_digits(context.queue, sort);
  const auto merge = [&]<Group H>(DeviceSpan<const Affine<H>> list) {
    DeviceBuffer<Point<H>> buckets = context.allocate<Point<H>>(sort.buckets());
    fill_buckets(context, sort, {sort.size - sort.part.first, workspace}, list, buckets.data());
    DeviceBuffer<Affine<H>> merged = context.allocate<Affine<H>>(sort.part.period);
    GroupLaunchers<H>::to_affine(*context.queue, buckets.data(), merged.data(), merged.size());
    return merged;
  };
  return {merge(bases)...};
}

/// Heeds `options.repeats` where that pays and the workspace has room for it, and is `device_msm` otherwise. A list's
/// sum then has two parts: that of the scalars that are no repeats, and that of one period over the merged bases.
template <Prime F, Group... G>
std::tuple<DeviceSum<G>...> device_repeating_msm(const std::shared_ptr<const CudaContext>& context,
                                                 DeviceSpan<const F> scalars, const MsmOptions& options,
                                                 DeviceSpan<const Affine<G>>... bases) {
  const std::size_t size = scalars.size(), first = std::min(options.repeats.first, size),
                    period = options.repeats.period;
  const std::size_t points = size * options.copies, workspace = msm_workspace(*context, options, points);
  const unsigned width = static_cast<unsigned>(std::bit_width(period)) + 1;  // every place is a positive digit
  const std::size_t merged_bytes = period * (sizeof(Affine<G>) + ...);
  // The second sort reads all scalars, so the repeats must be a good share of them.
  if (options.batch != 1 || period == 0 || (size - first) / 4 < period || size - first < size / 16 ||
      width > std::min(MsmOptions::max_window, F::bits - 1) ||
      window_bytes<G...>(points, width) + merged_bytes > workspace / 2)
    return device_msm(context, scalars, {}, options, bases...);

  const auto narrow = [](std::size_t value) { return static_cast<std::uint32_t>(value); };
  MsmOptions others = options;
  // Each window reads all scalars, so there should not be many even if next to none are left.
  others.wide_scalars = std::min(std::max(first, size / 64), options.wide_scalars.value_or(size));
  auto sums = device_msm(context, scalars, {.part = {narrow(first), narrow(period)}}, others, bases...);
  const DigitSort<F> places{.scalars = scalars.data(),
                            .size = narrow(size),
                            .windows = {.count = 1, .width = width, .wide = 1, .copies = options.copies},
                            .window_count = 1,
                            .part = {narrow(first), narrow(period), true}};
  const auto sum_period = [&](const DeviceBuffer<Affine<G>>&... merged) {
    return device_msm(context, scalars.subspan(first, period), {}, {.workspace = workspace - merged_bytes},
                      merged.span()...);
  };
  return joined_sums(std::move(sums), std::apply(sum_period, merged_bases(*context, places, workspace, bases...)));
}

}  // namespace grothkit::detail
