#pragma once

// The host's side of the device's MSM, by Pippenger's bucket method [Pip80]: it sizes the buffers and queues the
// kernels.

#include <fmt/format.h>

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

/// What is known of a group of windows before its digits are sorted.
struct SortForecast {
  std::size_t digits = 0;     ///< about how many are not zero
  std::size_t workspace = 0;  ///< the MSM's: an eighth is for the slices' heads and three eighths for their scratch
};

// Entries hold an index and a sign in 32 bits, and positions among them must not wrap.
inline constexpr std::size_t most_entries = (std::size_t{1} << 31) - 1;

inline void require_device_msm_size(std::size_t points) {
  if (points > most_entries)
    throw InputError(fmt::format("an MSM on a device takes under 2^31 points, not {}", points));
}

inline std::size_t msm_workspace(const CudaContext& context, const MsmOptions& options, std::size_t points) {
  const std::size_t usual = std::min(context.tuning.msm_workspace, context.queue->properties().totalGlobalMem / 5);
  return std::max(options.workspace.value_or(usual), least_msm_workspace(points));
}

/// Queues the additions that take sorted digits to their buckets.
template <Group G>
void fill_buckets(const CudaContext& context, const DigitSort<typename G::Scalar>& sort, const SortForecast& forecast,
                  DeviceSpan<const Affine<G>> bases, Point<G>* buckets) {
  using Launch = GroupLaunchers<G>;
  require_order<G>();
  const ScopedTimer timer{context, G::index == 1 ? "fill G1 buckets" : "fill G2 buckets"};
  const DeviceQueue& queue = *context.queue;
  const CudaTuning& tuning = context.tuning;
  const std::size_t points = std::size_t{sort.size} * sort.windows.copies;
  const unsigned shortest = std::clamp(tuning.short_slice, 1U, 1024U);
  const std::size_t most_slices =
      std::min(ceil_div(sort.most_entries(), shortest), forecast.workspace / 8 / (sizeof(Point<G>) + 4));
  const std::size_t affine_wave = is_light<G> ? 1 : Launch::resident_slices(queue, true),
                    affine_slices = std::min(affine_wave, most_slices);
  const std::size_t pair_bytes = AffineSlices<G>::scratch_bytes(affine_slices * lanes_of<G>, lanes_of<G>, 2);
  const std::size_t pairs_fitting = pair_bytes == 0 ? 0 : 3 * (forecast.workspace / 8) / pair_bytes;
  const bool affine = !is_light<G> && bases.size() >> 30 == 0 &&
                      std::min(forecast.digits / affine_wave, pairs_fitting) >= tuning.affine_slice &&
                      pairs_fitting != 0;
  const std::size_t wave = Launch::resident_slices(queue, false);
  const std::size_t waves = std::clamp<std::size_t>(forecast.digits / wave / std::max(tuning.long_slice, 1U), 1, 8);
  const auto slices = static_cast<std::uint32_t>(affine ? affine_slices : std::min(waves * wave, most_slices));
  DeviceBuffer<Point<G>> heads = context.allocate<Point<G>>(slices);
  DeviceBuffer<std::uint32_t> head_buckets = context.allocate<std::uint32_t>(slices);
  const BucketSlices<G> job{{sort.offsets, sort.entries, sort.buckets()},
                            bases.data(),
                            buckets,
                            heads.data(),
                            head_buckets.data(),
                            slices,
                            shortest};
  Launch::clear_unused(queue, job);
  if (affine) {
    const std::size_t longest = std::max<std::size_t>(ceil_div(sort.most_entries(), slices), shortest);
    const auto piece = static_cast<std::uint32_t>(
        2 * std::max<std::size_t>(std::min({std::size_t{tuning.affine_piece} / 2, ceil_div(longest, 2), pairs_fitting}),
                                  1));
    auto scratch =
        context.allocate<std::byte>(AffineSlices<G>::scratch_bytes(slices * lanes_of<G>, lanes_of<G>, piece));
    // Staggering costs a piece more. It pays in long slices, and not in G2, which has more arithmetic for each read.
    const std::uint32_t stagger = lanes_of<G> == 1 && forecast.digits / slices > piece ? 8 : 1;
    Launch::accumulate(queue, AffineSlices<G>{job, scratch.data(), piece, std::max(tuning.affine_batch, 1U), stagger});
  } else {
    Launch::accumulate(queue, job);
  }
  // No bucket has more entries than there are points, which bounds its parts.
  const std::size_t most_parts = std::min<std::size_t>(slices, points / shortest + 2);
  for (std::uint32_t stride = 1; stride < most_parts; stride *= job.radix) Launch::merge(queue, job, stride);
}

/// Sums that the device is working on. Destroying them waits for the device too.
template <Group G>
class DeviceSum {
 public:
  /// With no windows, the sums are empty.
  DeviceSum(std::shared_ptr<const CudaContext> context, const Windows& windows, std::size_t batch)
      : context_(std::move(context)),
        windows_(windows),
        batch_(batch),
        planes_(context_->staging, batch * planes_each()) {}

  /// Waits for the device, then runs the final doublings on the calling thread.
  Point<G> get(std::size_t member = 0) const {
    require_batch_member(member, batch_);
    const Point<G> earlier = earlier_ ? earlier_->get(member) : Point<G>{};
    std::span<const Point<G>> planes;
    {
      const ScopedTimer timer{context_->timeline(), "wait for the device"};
      planes = planes_.wait();
      context_->collect_spans();
    }
    const ScopedTimer timer{context_->timeline(), "combine windows"};
    return earlier + combine_planes<G>(windows_, planes.subspan(member * planes_each()));
  }

  /// Has `get` add on a sum that was queued before this one.
  void include(DeviceSum earlier) { earlier_ = std::make_unique<const DeviceSum>(std::move(earlier)); }

  /// Queues the work for what `sort` covers: some windows of one member, or all windows of several.
  friend void add_windows(DeviceSum& sum, const DigitSort<typename G::Scalar>& sort, std::size_t first_member,
                          const SortForecast& forecast, DeviceSpan<const Affine<G>> bases) {
    using Launch = GroupLaunchers<G>;
    const CudaContext& context = *sum.context_;
    const DeviceQueue& queue = *context.queue;
    DeviceBuffer<Point<G>> buckets = context.allocate<Point<G>>(sort.buckets());
    fill_buckets(context, sort, forecast, bases, buckets.data());

    const ScopedTimer timer{context, G::index == 1 ? "fold G1 buckets" : "fold G2 buckets"};
    const BucketRows rows = sort.layout();
    const unsigned width = rows.width;
    for (FoldLevel fold; fold.level + 1 < width; ++fold.level)
      Launch::fold(queue, buckets.data(), rows.folded_by(fold), fold);
    DeviceBuffer<Point<G>> planes = context.allocate<Point<G>>(std::size_t{sort.rows()} * width);
    Launch::gather(queue, buckets.data(), planes.data(), rows);
    sum.planes_.receive(queue, planes.data(), first_member * sum.planes_each() + std::size_t{sort.first_window} * width,
                        planes.size());
  }

 private:
  std::size_t planes_each() const { return std::size_t{windows_.count} * windows_.width; }

  std::shared_ptr<const CudaContext> context_;
  Windows windows_;
  std::size_t batch_;
  Staging<Point<G>> planes_;
  std::unique_ptr<const DeviceSum> earlier_;
};

/// Which scalars a sum takes, and for which bases. By default scalar i of every member is for base i.
struct TermChoice {
  const std::uint32_t* base_of = nullptr;  ///< see `DigitSort`
  bool separate = false;                   ///< the members have a list of bases each, one after another
  ScalarPart part{};
};

/// What one window takes of the workspace. A digit is listed, binned and sorted in 20 bytes. The rest covers the
/// rounding of tiles, and counters.
template <Group... G>
std::size_t window_bytes(std::size_t points, unsigned width) {
  return 21 * points + ((std::size_t{1} << (width - 1)) + width) * (8 + std::max({sizeof(Point<G>)...})) + 4_KiB;
}

/// Sorts the digits once, as many windows at a time as the workspace holds, and queues sums for each list of bases.
template <Prime F, Group... G>
std::tuple<DeviceSum<G>...> device_msm(const std::shared_ptr<const CudaContext>& context, DeviceSpan<const F> scalars,
                                       TermChoice choice, const MsmOptions& options,
                                       DeviceSpan<const Affine<G>>... bases) {
  constexpr std::size_t most_buckets = std::size_t{1} << 28;
  const std::size_t size = scalars.size() / options.batch, points = size * options.copies;
  require_device_msm_size(points);
  const CudaTuning& tuning = context->tuning;
  const std::size_t wide = std::min(size, options.wide_scalars.value_or(size));
  const std::size_t workspace = msm_workspace(*context, options, points);
  const auto row_bytes = [&](unsigned width) { return window_bytes<G...>(points, width); };
  unsigned widest = MsmOptions::max_window;
  while (row_bytes(widest) > workspace / 2 && widest > MsmOptions::min_window) --widest;
  const Windows windows = choose_windows<F>(wide, options, {tuning.bucket_cost, widest});
  std::tuple<DeviceSum<G>...> sums{DeviceSum<G>{context, size == 0 ? Windows{} : windows, options.batch}...};
  if (size == 0) return sums;

  const std::size_t rows = std::max<std::size_t>(
      std::min({workspace / 2 / row_bytes(windows.width), most_entries / points, most_buckets / windows.buckets()}), 1);
  const auto group = static_cast<unsigned>(ceil_div(windows.count, ceil_div(windows.count, rows)));
  const std::size_t members = std::clamp<std::size_t>(rows / windows.count, 1, options.batch);
  DeviceBuffer<std::uint32_t> entries = context->allocate<std::uint32_t>(points * group * members);
  DeviceBuffer<std::uint32_t> offsets = context->allocate<std::uint32_t>(members * group * windows.buckets() + 1);

  for (std::size_t member = 0; member < options.batch; member += members) {
    for (unsigned window = 0; window < windows.count; window += group) {
      const DigitSort<F> sort{.scalars = scalars.data() + member * size,
                              .size = static_cast<std::uint32_t>(size),
                              .members = static_cast<std::uint32_t>(std::min(members, options.batch - member)),
                              .windows = windows,
                              .first_window = window,
                              .window_count = std::min(group, windows.count - window),
                              .offsets = offsets.data(),
                              .entries = entries.data(),
                              .base_of = choice.base_of,
                              .part = choice.part};
      {
        const ScopedTimer timer{*context, "sort digits"};
        FieldLaunchers<F>::sort_digits(context->queue, sort);
        if (choice.separate)
          FieldLaunchers<F>::separate_bases(*context->queue, {sort, static_cast<std::uint32_t>(member)});
      }
      const std::size_t expected =
          wide * windows.copies * sort.rows() + (window == 0 ? (size - wide) / 2 * sort.members : 0);
      std::apply([&](DeviceSum<G>&... sum) { (add_windows(sum, sort, member, {expected, workspace}, bases), ...); },
                 sums);
    }
  }
  return sums;
}

}  // namespace grothkit::detail
