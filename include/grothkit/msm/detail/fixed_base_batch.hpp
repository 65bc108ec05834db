#pragma once

// One thread's work for `FixedBase`, on the host or a device.

#include <cstddef>
#include <grothkit/msm/detail/point_layout.hpp>
#include <grothkit/msm/detail/windows.hpp>

namespace grothkit::detail {

/// out[i] = scalars[i] * P, from a table that holds (k + 1) 2^start(w) P at w * buckets + k.
template <Group G>
struct FixedBaseJob {
  Windows windows;
  const Affine<G>* table = nullptr;
  const typename G::Scalar* scalars = nullptr;
  Affine<G>* out = nullptr;
  std::size_t count = 0;

  /// Does up to `Batch` points from `first` on, with one inversion.
  template <std::size_t Batch, class Layout = WholePoints<G>>
  GROTHKIT_INLINE void run(std::size_t first) const {
    using Work = typename Layout::Work;
    const std::size_t size = lesser(Batch, count - first);
    Point<Work> sums[Batch];
    GROTHKIT_NO_UNROLL
    for (std::size_t i = 0; i < size; ++i) {
      const SignedScalar<typename G::Scalar> scalar{scalars[first + i]};
      Point<Work> sum;
      GROTHKIT_NO_UNROLL
      for (unsigned window = 0; window < windows.count; ++window) {
        const Digit digit = scalar.digit(windows, window);
        if (digit.is_zero()) continue;
        const Affine<Work> entry = Layout::load(table[std::size_t{window} * windows.buckets() + digit.bucket()]);
        sum += digit.negative() ? -entry : entry;
      }
      sums[i] = sum;
    }
    Affine<Work> results[Batch];
    batch_to_affine(sums, results, size);
    GROTHKIT_NO_UNROLL
    for (std::size_t i = 0; i < size; ++i) Layout::store(out[first + i], results[i]);
  }
};

}  // namespace grothkit::detail
