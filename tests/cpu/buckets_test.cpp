#include <array>
#include <grothkit/io/detail/stored_points.hpp>
#include <map>
#include <numeric>

#include "../../examples/custom_curve/bls12_377.hpp"
#include "support/backends.hpp"
#include "support/other_curves.hpp"

using namespace grothkit;

namespace {

/// Both sizes of field, with and without spare bits, both non-residues, and a curve with a != 0.
template <class Body>
void for_each_kind_of_group(Body body) {
  test::for_each_group(body);
  body(G2Group<Bls12_377>{});
  body(G1Group<test::Secp256k1>{});
  body(G1Group<test::P256>{});
}

/// Point k is k times the generator. A sign is part of the term, apart from its point's.
struct BucketTerm {
  std::uint32_t bucket;
  int multiple;
  bool negative = false;
};

template <class G>
void check_terms(Instructions instructions, const std::vector<BucketTerm>& terms, std::size_t batch) {
  const auto point = [](int k) {
    const Point<G> positive = Point<G>::generator() * BigInt<1>{{static_cast<std::uint64_t>(std::abs(k))}};
    return (k < 0 ? -positive : positive).to_affine();
  };
  std::map<int, Affine<G>> points;
  std::array<int, 8> totals{};
  detail::AffineBuckets<G> buckets{instructions, totals.size(), batch};
  for (const auto& [bucket, multiple, negative] : terms) {
    if (!points.contains(multiple)) points[multiple] = point(multiple);
    buckets.add(bucket, points[multiple], negative);
    totals[bucket] += negative ? -multiple : multiple;
  }
  buckets.drain();
  for (std::uint32_t i = 0; i < totals.size(); ++i) REQUIRE((buckets.sum(i) == point(totals[i])));
  buckets.fold(4);
  CHECK((buckets.sum(0) == point(std::accumulate(totals.begin(), totals.end(), 0))));
  CHECK((buckets.sum(1) == point(totals[1] + totals[3] + totals[5] + totals[7])));
}

}  // namespace

CPU_TEST_CASE(meeting_points, "equal and opposite points may meet within an affine batch", "[msm]") {
  for_each_kind_of_group([&]<class G>(G) {
    // Beside an ordinary pair, every way for two terms to be equal or opposite.
    const std::vector<BucketTerm> at_once{{0, 1}, {0, 2},        {1, 3},       {1, 3},       {2, 3},       {2, -3},
                                          {3, 3}, {3, 3, true},  {4, 3, true}, {4, -3},      {5, 3, true}, {5, 3, true},
                                          {6, 3}, {6, -3, true}, {7, 3, true}, {7, -3, true}};
    // Sums that leave one batch and then double, cancel, or meet the point that waits in their bucket.
    const std::vector<BucketTerm> later{{0, 1}, {0, 4}, {0, 2}, {0, 3}, {1, 1},  {1, 4}, {1, 2, true}, {1, -3}, {2, 1},
                                        {2, 4}, {2, 5}, {3, 1}, {3, 4}, {3, -5}, {4, 2}, {4, 2},       {4, 4}};
    check_terms<G>(backend.instructions(), at_once, 64);
    check_terms<G>(backend.instructions(), later, 64);
    check_terms<G>(backend.instructions(), std::vector<BucketTerm>(64, {2, 1}), 8);  // nothing but doublings
    auto random = test::generator();
    for (const unsigned buckets : {1U, 8U}) {
      std::vector<BucketTerm> crowded(700);
      for (BucketTerm& term : crowded)
        term = {static_cast<std::uint32_t>(random() % buckets), static_cast<int>(random() % 4) + 1, random() % 2 == 0};
      check_terms<G>(backend.instructions(), crowded, 8);
    }
  });
}

// The chord rule needs no curve, so the coordinates can be the values that strain the carries and the bounds.
CPU_TEST_CASE(extreme_chords, "affine batches are exact for coordinates at the edges of the limbs", "[msm]") {
  for_each_kind_of_group([&]<class G>(G) {
    using C = typename G::Coordinate;
    auto random = test::generator();
    const auto draw = [&]() -> C {
      const auto edge = [&]<class F>(F) {
        static const std::vector<F> edges = test::edge_elements<F>(random);
        return edges[random() % (random() % 2 == 0 ? 8 : edges.size())];
      };
      if constexpr (Prime<C>) {
        return edge(C{});
      } else {
        return {edge(typename C::Base{}), edge(typename C::Base{})};
      }
    };
    constexpr std::size_t count = 2000;
    std::vector<Affine<G>> left, right, expected;
    std::vector<std::int64_t> flips;
    while (left.size() < count) {
      const Affine<G> p{draw(), draw()}, q{draw(), draw()};
      if (p.x == q.x) continue;
      flips.push_back(random() % 2 == 0 ? 0 : -1);
      const C slope = ((flips.back() == 0 ? q.y : -q.y) - p.y) / (q.x - p.x), x = slope * slope - p.x - q.x;
      left.push_back(p);
      right.push_back(q);
      expected.push_back({x, slope * (p.x - x) - p.y});
    }
    HostBuffer<Affine<G>> scratch{count};
    detail::Chords<G>{left.data(), right.data(), flips.data(), scratch.data(), count}.run(backend.instructions());
    CHECK((left == expected));
  });
}

TEST_CASE("the check of stored points names the first that is wrong, in any lane", "[msm]") {
  for_each_kind_of_group([]<class G>(G) {
    using F = typename detail::PrimeSubfield<typename G::Coordinate>::Type;
    auto random = test::generator();
    std::vector<Affine<G>> points(19);
    for (Affine<G>& point : points) point = (Point<G>::generator() * BigInt<1>{{random()}}).to_affine();
    points[3] = points[17] = {};
    const std::size_t sound = detail::sound_prefix<G>(points);
    const bool shipped = std::same_as<G, G2Group<Bn254>> || std::same_as<G, G1Group<Bls12_381>>;
    CHECK((sound == 16 || (sound == 0 && !(shipped && available_instructions() == Instructions::ifma))));
    CHECK_NOTHROW(detail::check_stored_points<G>(points, KeyList::a, 100));

    using Parts = std::array<F, sizeof(Affine<G>) / sizeof(F)>;
    for (std::size_t i = 0; i < points.size(); ++i) {
      for (std::size_t part = 0; part < std::tuple_size_v<Parts>; ++part) {
        const auto refuses = [&](const F& value, const char* fault) {
          auto parts = std::bit_cast<Parts>(points[i]);
          parts[part] = value;
          std::vector<Affine<G>> damaged = points;
          damaged[i] = damaged.back() = std::bit_cast<Affine<G>>(parts);
          CHECK_ERROR(InputError, fmt::format("point {} of the key's list A {}", 100 + i, fault),
                      detail::check_stored_points<G>(damaged, KeyList::a, 100));
        };
        const F value = std::bit_cast<Parts>(points[i])[part];
        refuses(value + F{7}, "is not on the curve");
        // The same residue, which satisfies the equation.
        if (auto form = value.montgomery(); !form.add(F::modulus))
          refuses(F::from_montgomery_unchecked(form), "has a coordinate that is not below");
      }
    }
  });
}
