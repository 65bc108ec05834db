// Runs the per-thread logic of the device's MSM on the host, one thread after another.

#include <algorithm>
#include <array>
#include <deque>
#include <grothkit/cuda/detail/affine_slices.hpp>
#include <grothkit/cuda/detail/digit_sort.hpp>
#include <span>
#include <vector>

#include "support/backends.hpp"
#include "support/fields.hpp"
#include "support/msm_cases.hpp"

using namespace grothkit;

namespace {

/// Asynchronous copies that read their source and spoil their slot at once, but land only when they are waited for.
template <class F>
class LateReads {
 public:
  template <class T>
  void request(unsigned slot, const T* from) {
    const auto to = std::as_writable_bytes(std::span{&slot_for(slot, from), 1});
    const auto bytes = std::as_bytes(std::span{from, 1});
    std::ranges::fill(to, std::byte{1});
    groups_.back().push_back({to, {bytes.begin(), bytes.end()}});
  }

  void end_group() { groups_.emplace_back(); }

  template <unsigned Later>
  void wait() {
    for (; groups_.size() > Later + 1; groups_.pop_front()) {
      for (const Copy& copy : groups_.front()) std::ranges::copy(copy.bytes, copy.to.begin());
    }
  }

  template <class T>
  T take(unsigned slot, const T* from) {
    return slot_for(slot, from);
  }

 private:
  struct Copy {
    std::span<std::byte> to;
    std::vector<std::byte> bytes;
  };

  F& slot_for(unsigned slot, const F* /*from*/) { return coordinates_.at(slot); }
  detail::WordPair& slot_for(unsigned slot, const detail::WordPair* /*from*/) { return pairs_.at(slot); }

  std::array<F, detail::coordinate_slots> coordinates_{};
  std::array<detail::WordPair, detail::pair_slots> pairs_{};
  std::deque<std::vector<Copy>> groups_{1};  // the last is still open
};

}  // namespace

// Only BLS12-381's coordinates have room for loose products.
TEMPLATE_TEST_CASE("slices and their merging tree fill every bucket", "[cuda]", Bn254, Bls12_381) {
  using G = G1Group<TestType>;
  auto random = test::generator();
  // With 8 bits, many buckets are empty or hold one point.
  const auto windows = detail::Windows::cover(G::Scalar::bits, GENERATE(5U, 8U));
  const bool late = GENERATE(false, true);
  for (const auto& one : test::edge_cases<G>(150, random)) {
    const detail::DigitSort<typename G::Scalar> sort{
        .scalars = one.scalars.data(), .size = 150, .windows = windows, .window_count = 3};
    std::vector<std::vector<std::uint32_t>> lists(sort.buckets());
    std::vector<Point<G>> expected(lists.size());
    for (std::uint32_t i = 0; i < sort.size; ++i) {
      for (unsigned window = 0; window < sort.window_count; ++window) {
        const detail::Digit digit = detail::SignedScalar{one.scalars[i]}.digit(windows, window);
        if (digit.is_zero()) continue;
        lists[sort.bucket(0, window, digit)].push_back(sort.entry(i, 0, digit));
        expected[sort.bucket(0, window, digit)] += digit.negative() ? -one.bases[i] : one.bases[i];
      }
    }
    std::vector<std::uint32_t> offsets{0}, entries;
    for (const auto& list : lists) {
      entries.insert(entries.end(), list.begin(), list.end());
      offsets.push_back(static_cast<std::uint32_t>(entries.size()));
    }

    // Each is a number of slices and the piece for affine batches, or 0 for XYZZ alone.
    for (const auto& shape : {std::pair{1U, 0U},
                              {2U, 0U},
                              {7U, 0U},
                              {64U, 0U},
                              {500U, 0U},
                              {1U, 500U},
                              {2U, 30U},
                              {7U, 2U},
                              {40U, 8U},
                              {300U, 4U},
                              {500U, 2U}}) {
      const std::uint32_t slices = shape.first, piece = shape.second;
      CAPTURE(one.name, windows.width, late, slices, piece);
      std::vector<Point<G>> buckets(lists.size(), Point<G>::generator()), heads(slices, Point<G>::generator());
      std::vector<std::uint32_t> head_buckets(slices);
      const detail::SortedDigits digits{offsets.data(), entries.data(), static_cast<std::uint32_t>(lists.size())};
      const detail::BucketSlices<G> job{digits,       one.bases.data(),    buckets.data(),
                                        heads.data(), head_buckets.data(), slices};
      HostBuffer<std::byte> scratch{detail::AffineSlices<G>::scratch_bytes(slices, 1, piece)};
      const detail::AffineSlices<G> batches{job, scratch.data(), piece, 1, late ? 3U : 1U};
      for (std::size_t bucket = 0; bucket < buckets.size(); ++bucket) {
        if (job.is_unused(bucket)) buckets[bucket] = {};
      }
      for (std::uint32_t slice = 0; slice < slices; ++slice) {
        if (piece == 0) {
          job.accumulate(slice);
        } else {
          late ? batches.template accumulate<detail::WholePoints<G>, LateReads<typename G::Coordinate>>(slice)
               : batches.accumulate(slice);
        }
      }
      for (std::uint32_t stride = 1; stride < slices; stride *= detail::BucketSlices<G>::radix) {
        for (std::uint32_t slice = slices; slice-- > 0;)
          job.merge(slice, stride, [](Point<G>* target, const Point<G>* source) { *target += *source; });
      }
      CHECK((buckets == expected));
    }
  }
}

TEST_CASE("whole and half rows of buckets fold to the sum, in any groups of windows", "[cuda]") {
  using G = G1Group<Bn254>;
  using Fr = Bn254::Fr;
  auto random = test::generator();
  // 254 bits are 127 wide windows of 2, 84 of 3 and one narrow, 32 of 7 and five narrow, and 22 of 9 and seven narrow.
  const auto windows = detail::Windows::cover(Fr::bits, GENERATE(2U, 3U, 7U, 9U));
  const unsigned group = GENERATE(1U, 4U, 200U), width = windows.width;
  const std::vector<Fr> scalars = test::edge_elements<Fr>(random);
  Fr weighted;  // base i is i + 1 times the generator
  for (std::size_t i = 0; i < scalars.size(); ++i) weighted += scalars[i] * (i + 1);

  std::vector<Point<G>> planes;
  for (unsigned first = 0; first < windows.count; first += group) {
    const detail::DigitSort<Fr> sort{
        .windows = windows, .first_window = first, .window_count = std::min(group, windows.count - first)};
    std::vector<Point<G>> buckets(sort.buckets());
    Point<G> base;
    for (const Fr& scalar : scalars) {
      base += Point<G>::generator();
      for (unsigned row = 0; row < sort.window_count; ++row) {
        const detail::Digit digit = detail::SignedScalar{scalar}.digit(windows, first + row);
        if (!digit.is_zero()) buckets.at(sort.bucket(0, row, digit)) += digit.negative() ? -base : base;
      }
    }
    const detail::BucketRows rows = sort.layout();
    for (detail::FoldLevel fold; fold.level + 1 < width; ++fold.level) {
      for (std::uint32_t i = 0; i < fold.additions(rows.folded_by(fold)); ++i)
        buckets.at(fold.target(i)) += buckets.at(fold.target(i) + fold.distance());
    }
    for (std::uint32_t i = 0; i < rows.count * width; ++i) planes.push_back(rows.plane(buckets.data(), i));
  }
  CAPTURE(width, group);
  CHECK((detail::combine_planes<G>(windows, planes) == Point<G>::generator() * weighted));
}

TEMPLATE_TEST_CASE("digits that are read in order add up to their scalar", "[cuda]", Bn254, Bls12_381) {
  using Fr = typename TestType::Fr;
  auto random = test::generator();
  const auto windows = detail::Windows::cover(Fr::bits, GENERATE(2U, 11U, 16U, 23U));
  for (const Fr& scalar : test::edge_elements<Fr>(random)) {
    // A sort may begin at any window, so a second reader takes over halfway.
    const unsigned half = windows.count / 2;
    const detail::SignedScalar<Fr> given{scalar};
    detail::DigitReader<Fr> low{given, 0}, high{given, windows.start(half)};
    Fr sum;
    for (unsigned window = 0; window < windows.count; ++window) {
      const detail::Digit digit = (window < half ? low : high).next(windows.bits(window));
      if (digit.is_zero()) continue;
      const Fr term = Fr{digit.bucket() + 1} * pow(Fr{2}, windows.start(window));
      sum += digit.negative() ? -term : term;
    }
    CHECK(sum == scalar);
  }
}

TEST_CASE("each scalar is either a repeat, which gives its place, or stands for itself", "[cuda]") {
  using Fr = Bn254::Fr;
  const std::vector<Fr> scalars{7, 8, 7, 8, 9, 7, 5, 9, 7};
  const auto part = [&](detail::ScalarPart which) {
    std::vector<Fr> taken(scalars.size());
    for (std::uint32_t i = 0; i < taken.size(); ++i) taken[i] = which.of(scalars.data(), i);
    return taken;
  };
  CHECK((part({}) == scalars));
  CHECK((part({2, 3, false}) == std::vector<Fr>{7, 8, 0, 0, 0, 0, 5, 0, 0}));
  CHECK((part({2, 3, true}) == std::vector<Fr>{0, 0, 1, 2, 3, 1, 0, 3, 1}));
}

TEST_CASE("sorted entries move on to their own member's bases", "[cuda]") {
  using Fr = Bn254::Fr;
  constexpr std::uint32_t size = 7, copies = 3, first_member = 2, unused = 0xdead;
  auto random = test::generator();
  detail::DigitSort<Fr> sort{.size = size,
                             .members = GENERATE(1U, 2U, 6U),
                             .windows = detail::Windows::cover(Fr::bits, 4, copies),
                             .window_count = 2};
  std::vector<std::vector<std::pair<std::uint32_t, std::uint32_t>>> lists(sort.buckets());  // before and after
  for (std::uint32_t i = 0; i < sort.members * size; ++i) {
    const std::uint32_t member = i / size;
    const detail::SignedScalar scalar{member % 3 == 2 ? Fr{} : Fr::random(random)};  // some members have no entries
    for (unsigned k = 0; k < sort.window_count * copies; ++k) {
      const detail::Digit digit = scalar.digit(sort.windows, k / copies, k % copies);
      if (digit.is_zero()) continue;
      lists[sort.bucket(member, k / copies, digit)].emplace_back(
          sort.entry(i % size, k % copies, digit), sort.entry(first_member * size + i, k % copies, digit));
    }
  }
  std::vector<std::uint32_t> offsets{0}, entries(sort.most_entries(), unused), expected = entries;
  for (const auto& list : lists) {
    std::uint32_t end = offsets.back();
    for (const auto& [before, after] : list) {
      entries[end] = before;
      expected[end++] = after;
    }
    offsets.push_back(end);
  }
  sort.offsets = offsets.data();
  sort.entries = entries.data();
  for (std::size_t i = 0; i < sort.most_entries(); ++i) detail::SeparateBasesJob<Fr>{sort, first_member}.run(i);
  CHECK(entries == expected);
}
