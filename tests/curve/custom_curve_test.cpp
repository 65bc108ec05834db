#include "../../examples/custom_curve/bls12_377.hpp"
#include "support/backends.hpp"
#include "support/eip.hpp"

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
