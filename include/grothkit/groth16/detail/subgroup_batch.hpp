#pragma once

// Checks the subgroup of a long list of points at once, for verifying keys with many public values.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/random.hpp>
#include <grothkit/core/workers.hpp>
#include <grothkit/curve/validate.hpp>
#include <span>
#include <vector>

namespace grothkit::detail {

/// From about this many points, `all_in_subgroup` is faster than checking each.
inline constexpr std::size_t least_subgroup_batch = 4096;

/// Whether points of the curve are all in the subgroup, for 19 additions each where `in_subgroup` takes about 140. If
/// one is not, the answer is wrong with probability 2^-133.
///
/// A round deals the points at random into 128 heaps and checks each heap's sum. Wherever the others have gone, at most
/// one heap can take a point from outside the subgroup so that every sum is inside, so a round misses it with
/// probability 2^-7. One sum with random weights would not do: a cofactor may have a prime as small as 3.
template <Group G>
bool all_in_subgroup(std::span<const Affine<G>> points, const Workers& workers) {
  constexpr std::size_t rounds = 19, heap_bits = 7, heaps = std::size_t{1} << heap_bits;
  std::atomic<bool> inside{true};
  workers.for_each(rounds, [&](std::size_t /*round*/) {
    std::vector<Point<G>> sums(heaps);
    std::uint64_t choices = 0;
    for (std::size_t i = 0; i < points.size(); ++i, choices >>= heap_bits) {
      if (i % (64 / heap_bits) == 0) choices = SecureRandom{}();
      sums[choices % heaps] += points[i];
    }
    for (const Point<G>& sum : sums) {
      if (!in_subgroup(sum.to_affine())) inside = false;
    }
  });
  return inside;
}

}  // namespace grothkit::detail
