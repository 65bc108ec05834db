#pragma once

// The verifier's MSM over the public values.

#include <algorithm>
#include <cstddef>
#include <grothkit/core/workers.hpp>
#include <grothkit/curve/point.hpp>
#include <grothkit/msm/detail/windows.hpp>
#include <span>
#include <vector>

namespace grothkit::detail {

/// The sum of scalars[i] * bases[i] by Pippenger's method, for a verifier. It needs no backend, so a verifier has none,
/// and the check of a proof does not rest on the code that made it.
template <Group G>
Point<G> input_sum(std::span<const Affine<G>> bases, std::span<const typename G::Scalar> scalars,
                   const Workers& workers) {
  std::vector<SignedScalar<typename G::Scalar>> recoded;
  recoded.reserve(scalars.size());
  unsigned bits = 3;  // short scalars need fewer windows
  for (const auto& scalar : scalars) bits = std::max(bits, recoded.emplace_back(scalar).reach());
  // Folding a bucket takes two full additions, about as long as three additions of a base.
  const Windows windows = Windows::cheapest(bits, scalars.size(), {.bucket = 3, .widest = 16});

  std::vector<Point<G>> sums(windows.count);
  const bool worth_threads = scalars.size() >= 16;
  workers.for_ranges(windows.count, worth_threads ? 1 : windows.count, [&](std::size_t begin, std::size_t end) {
    std::vector<Point<G>> buckets;
    for (auto window = static_cast<unsigned>(begin); window < end; ++window) {
      buckets.assign(windows.buckets(), {});
      for (std::size_t i = 0; i < recoded.size(); ++i) {
        const Digit digit = recoded[i].digit(windows, window);
        if (!digit.is_zero()) buckets[digit.bucket()] += digit.negative() ? -bases[i] : bases[i];
      }
      // Bucket k is in k + 1 of the running totals, which is its digit.
      Point<G> running;
      for (std::size_t k = buckets.size(); k-- > 0;) sums[window] += running += buckets[k];
    }
  });

  Point<G> total;
  for (unsigned window = windows.count; window-- > 0;) {
    for (unsigned bit = 0; bit < windows.bits(window) && !total.is_infinity(); ++bit) total = total.doubled();
    total += sums[window];
  }
  return total;
}

}  // namespace grothkit::detail
