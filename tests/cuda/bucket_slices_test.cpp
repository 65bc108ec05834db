// Runs the per-thread logic of the device's MSM on the host, one thread after another.

#include <algorithm>
#include <grothkit/cuda/detail/bucket_slices.hpp>

#include "support/backends.hpp"
#include "support/msm_cases.hpp"

using namespace grothkit;

TEST_CASE("slices and their merging tree fill every bucket", "[cuda]") {
  using G = G1Group<Bn254>;
  auto random = test::generator();
  const auto windows = detail::Windows::cover(G::Scalar::bits, 5);
  constexpr unsigned used_windows = 3;
  for (const auto& one : test::edge_cases<G>(150, random)) {
    std::vector<std::vector<std::uint32_t>> lists(std::size_t{used_windows} * windows.buckets());
    std::vector<Point<G>> expected(lists.size());
    for (std::uint32_t i = 0; i < one.scalars.size(); ++i) {
      for (unsigned window = 0; window < used_windows; ++window) {
        const detail::Digit digit = detail::SignedScalar{one.scalars[i]}.digit(windows, window);
        if (digit.is_zero()) continue;
        const std::size_t bucket = window * windows.buckets() + digit.bucket();
        lists[bucket].push_back(2 * i + (digit.negative() ? 1 : 0));
        expected[bucket] += digit.negative() ? -one.bases[i] : one.bases[i];
      }
    }
    std::vector<std::uint32_t> offsets{0}, entries;
    for (const auto& list : lists) {
      entries.insert(entries.end(), list.begin(), list.end());
      offsets.push_back(static_cast<std::uint32_t>(entries.size()));
    }

    for (const std::uint32_t slices : {1U, 2U, 7U, 64U, 500U}) {
      CAPTURE(one.name, slices);
      std::vector<Point<G>> buckets(lists.size()), heads(slices, Point<G>::generator());
      std::vector<std::uint32_t> head_buckets(slices);
      const detail::SortedDigits digits{offsets.data(), entries.data(), static_cast<std::uint32_t>(lists.size())};
      const detail::BucketSlices<G> job{digits,       one.bases.data(),    buckets.data(),
                                        heads.data(), head_buckets.data(), slices};
      for (std::uint32_t slice = 0; slice < slices; ++slice) job.accumulate(slice);
      for (std::uint32_t stride = 1; stride < slices; stride *= detail::BucketSlices<G>::radix) {
        for (std::uint32_t slice = slices; slice-- > 0;)
          job.merge(slice, stride, [](Point<G>* target, const Point<G>* source) { *target += *source; });
      }
      CHECK((buckets == expected));
    }
  }
}
