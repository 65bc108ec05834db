#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/host_buffer.hpp>
#include <grothkit/core/workers.hpp>
#include <grothkit/msm/detail/bucket_fold.hpp>
#include <grothkit/msm/msm.hpp>
#include <span>
#include <vector>

namespace grothkit::detail {

// A bucket costs two full additions at 1.4 mixed ones each, less its first point, which is only copied. Wider windows
// than 16 bits leave the caches.
inline constexpr MsmCosts host_msm_costs{.bucket = 1.8, .widest = 16};

/// Scalars cut into windows, ready for any number of base lists. A task is one window over one range of the scalars.
template <Prime F>
class HostMsm {
 public:
  HostMsm(const Workers& workers, const Strided<F>& scalars, const MsmOptions& options)
      : workers_(workers), scalars_(scalars.size) {
    workers.for_ranges(scalars.size, 4096, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) scalars_[i] = SignedScalar<F>{scalars.get(i)};
    });
    const std::size_t wide = std::min(scalars.size, options.wide_scalars.value_or(scalars.size));
    windows_ = choose_windows<F>(wide, options, host_msm_costs);
    ranges_ = std::clamp<std::size_t>(scalars.size / 1024, 1, ceil_div(2 * workers.threads(), windows_.count));
    windows_ = choose_windows<F>(wide / ranges_, options, host_msm_costs);
  }

  template <Group G>
  Point<G> sum(const Strided<Affine<G>>& bases) const {
    const std::size_t stride = std::size_t{windows_.count} * windows_.width;
    std::vector<Point<G>> planes(ranges_ * stride);
    workers_.for_each(ranges_ * windows_.count, [&](std::size_t task) {
      const std::size_t range = task / windows_.count;
      fold_window(bases, range * scalars_.size() / ranges_, (range + 1) * scalars_.size() / ranges_,
                  static_cast<unsigned>(task % windows_.count), &planes[task * windows_.width]);
    });
    for (std::size_t i = stride; i < planes.size(); ++i) planes[i % stride] += planes[i];
    return combine_planes<G>(windows_, planes);
  }

 private:
  template <Group G>
  void fold_window(const Strided<Affine<G>>& bases, std::size_t begin, std::size_t end, unsigned window,
                   Point<G>* planes) const {
    std::vector<Point<G>> buckets;
    for (std::size_t i = begin; i < end; ++i) {
      for (unsigned copy = 0; copy < windows_.copies; ++copy) {
        const Digit digit = scalars_[i].digit(windows_, window, copy);
        if (digit.is_zero()) continue;
        if (buckets.empty()) buckets.resize(windows_.buckets());
        const Affine<G> base = bases.get(i * windows_.copies + copy);
        buckets[digit.bucket()] += digit.negative() ? -base : base;
      }
    }
    if (buckets.empty()) return;
    for (FoldLevel fold; fold.level + 1 < windows_.width; ++fold.level) {
      for (std::uint32_t i = 0; i < fold.additions(windows_.buckets()); ++i)
        buckets[fold.target(i)] += buckets[fold.target(i) + fold.distance()];
    }
    for (unsigned plane = 0; plane < windows_.width; ++plane) planes[plane] = buckets[plane_slot(plane)];
  }

  const Workers& workers_;
  HostBuffer<SignedScalar<F>> scalars_;
  Windows windows_;
  std::size_t ranges_ = 1;
};

}  // namespace grothkit::detail
