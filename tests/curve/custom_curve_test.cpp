#include "../../examples/custom_curve/compiled.hpp"
#include "support/backends.hpp"
#include "support/eip.hpp"
#include "support/points.hpp"

using namespace grothkit;

TEST_CASE("the EIP-2539 vectors pass", "[curve][shared]") {
  const auto data = test::shared_data();
  if (!data) return;
  using C = Bls12_377;
  using Call = test::Precompile<C>;
  const auto check = [&](const std::string& passing, const std::string& failing, auto operation) {
    test::check_vectors<C>(*data / ("vectors/eip-2539/bls12377" + passing + "_matter.json"), operation);
    test::check_vectors<C>(*data / ("vectors/eip-2539/fail-bls12377" + failing + ".json"), operation);
  };
  check("G1Add", "G1Add", &Call::add<G1Group<C>>);
  check("G2Add", "G2Add", &Call::add<G2Group<C>>);
  check("G1Mul", "G1Mul", &Call::multiply<G1Group<C>>);
  check("G2Mul", "G2Mul", &Call::multiply<G2Group<C>>);
  check("Pairing", "Pairing", &Call::pairing);
  // These answers were computed with the top bit of each scalar dropped.
  check("G1MultiExp", "G1Multiexp", [](Call& call) { return call.msm<G1Group<C>>(Cpu{}, true); });
  check("G2MultiExp", "G2Multiexp", [](Call& call) { return call.msm<G2Group<C>>(Cpu{}, true); });
}

TEMPLATE_TEST_CASE("squares have roots and the rest have none", "[curve]", Bls12_377, Bls12_381) {
  auto random = test::generator();
  const auto check = [](const auto& x, const auto& non_square) {
    const auto root = square_root(x.square());
    CHECK((root == x || root == -x));
    CHECK(square_root(x.square() * non_square).has_value() == x.is_zero());
  };
  using Fq = typename TestType::Fq;
  using Fq2 = typename TestType::Fq2;
  for (int i = 0; i < 20; ++i) {
    const Fq x = i < 3 ? Fq{i} : Fq::random(random);
    check(x, Fq{Fq2::non_residue});
    for (const Fq2& z : {Fq2{x, 0}, Fq2{0, x}, Fq2::random(random)}) check(z, TestType::xi);
  }
  for (int k = -60; k <= 60; ++k) CHECK(detail::is_non_square(k, Fq::modulus) == !Fq{k}.is_square());
}

TEMPLATE_TEST_CASE("the subgroup test agrees with a multiplication by r", "[curve]", Bn254, Bls12_381, Bls12_377) {
  auto random = test::generator();
  const auto check = [&]<class G>(G) {
    const auto agrees = [](const Point<G>& p) {
      return in_subgroup(p.to_affine()) == (p * G::Scalar::modulus).is_infinity();
    };
    for (int i = 0; i < 20; ++i) {
      using F = typename G::Coordinate;
      const F x = i == 0 ? F{} : i == 1 ? -F::one() : F::random(random);  // these two can have order 3 and 2
      const auto y = square_root(x * x * x + G::spec.b);
      const Point<G> inside = Point<G>::generator() * G::Scalar::random(random),
                     any = y ? Affine<G>{x, *y} : Affine<G>{};
      REQUIRE(in_subgroup(inside.to_affine()));
      REQUIRE((agrees(any) && agrees(any + inside) && agrees(any * G::Scalar::modulus)));
    }
  };
  check(G1Group<TestType>{});
  check(G2Group<TestType>{});
}

TEMPLATE_TEST_CASE("a Miller loop vouches for exactly the points of G2", "[curve]", Bn254, Bls12_381, Bls12_377) {
  using C = TestType;
  auto random = test::generator();
  const G2<C> inside = G2<C>::generator() * C::Fr::random(random), outside = test::point_outside_subgroup<G2Group<C>>();
  std::vector<G2<C>> points{inside, G2<C>{}, outside, outside + inside, outside * C::Fr::modulus};
  if constexpr (BnCurve<C>) {  // the twist has r (2p - r) points, and 10069 divides that
    auto rest = C::Fq::modulus + C::Fq::modulus - C::Fr::modulus;
    REQUIRE(rest.divide(10069) == 0);
    points.push_back(points.back() * rest);
    REQUIRE_FALSE(points.back().is_infinity());
    points.push_back(points.back() + inside);
  }
  for (std::size_t i = 0; i < points.size(); ++i) {
    CAPTURE(i);
    const G1<C> p[] = {G1<C>::generator() * typename C::Fr{3}, G1<C>::generator() * typename C::Fr{5}};
    const G2Affine<C> q[] = {G2Affine<C>::generator(), points[i].to_affine()};
    const detail::AffineMiller<C> both{p, q};
    CHECK((PreparedG2<C>{q[1]}.known_in_subgroup() == (i < 2) && both.vouches() == (i < 2)));
    if (i < 2)
      CHECK(final_exponentiation(both.value()) ==
            pairing<C>(p[0].to_affine(), q[0]) * pairing<C>(p[1].to_affine(), q[1]));
  }
}

TEMPLATE_TEST_CASE("a short weight multiplies by its value", "[curve]", Bn254, Bls12_381, Bls12_377) {
  using C = TestType;
  auto random = test::generator();
  const G1Affine<C> points[] = {G1Affine<C>::generator(), {}, (G1<C>::generator() * typename C::Fr{7}).to_affine()};
  for (const std::uint64_t word : {std::uint64_t{0}, ~std::uint64_t{0}, random()}) {
    const detail::ShortWeight<C> weights[] = {{word, word}, {1, 2}, {random(), word}};
    CHECK(detail::weighted_sum<C>(points, weights) ==
          G1<C>::generator() * (weights[0].value() + weights[2].value() * 7));
  }
  const auto lambda = detail::ShortWeight<C>{0, 1}.value();
  CHECK((lambda * lambda + lambda + 1).is_zero());
}
