#include <array>

#include "support/backends.hpp"
#include "support/big_integers.hpp"

using namespace grothkit;
using test::Big;
using test::to_big;

namespace {

template <class C>
std::array<typename C::Fq2*, 6> by_power_of_w(Fq12<C>& f) {
  return {&f.c0.c0, &f.c1.c0, &f.c0.c1, &f.c1.c1, &f.c0.c2, &f.c1.c2};
}

/// Multiplies as polynomials in w modulo w^6 - xi, with Fq2 products written out.
template <class C>
Fq12<C> schoolbook(Fq12<C> a, Fq12<C> b) {
  using Fq2 = typename C::Fq2;
  const auto times = [](const Fq2& x, const Fq2& y) {
    return Fq2{x.c0 * y.c0 + x.c1 * y.c1 * Fq2::non_residue, x.c0 * y.c1 + x.c1 * y.c0};
  };
  Fq12<C> product;
  for (std::size_t i = 0; i < 6; ++i) {
    for (std::size_t j = 0; j < 6; ++j) {
      const Fq2 term = times(*by_power_of_w(a)[i], *by_power_of_w(b)[j]);
      *by_power_of_w(product)[(i + j) % 6] += i + j < 6 ? term : times(term, C::xi);
    }
  }
  return product;
}

}  // namespace

TEST_CASE("the tower is polynomial arithmetic", "[curve]") {
  test::for_each_curve([]<class C>(C) {
    auto random = test::generator();
    const auto a = Fq12<C>::random(random), b = Fq12<C>::random(random);
    CHECK(a * b == schoolbook(a, b));
    CHECK(a.square() == schoolbook(a, a));
    CHECK(schoolbook(a, a.inverse()) == Fq12<C>::one());
    CHECK(a.frobenius() == pow(a, C::Fq::modulus));
    CHECK(a.c0.c0.square() == a.c0.c0 * a.c0.c0);
  });
}

TEST_CASE("the tower's delayed reductions hold for the largest coefficients", "[curve]") {
  test::for_each_curve([]<class C>(C) {
    using Fq = typename C::Fq;
    const Fq choices[] = {{}, Fq::from_montgomery_unchecked(Fq::modulus - typename Fq::Int{{1}})};
    auto random = test::generator();
    for (int round = 0; round < 100; ++round) {
      Fq12<C> pair[2];
      for (Fq12<C>& f : pair) {
        for (auto* part : by_power_of_w(f))
          *part = {choices[round == 0 || random() % 2], choices[round == 0 || random() % 2]};
      }
      REQUIRE((pair[0] * pair[1] == schoolbook(pair[0], pair[1]) && pair[0].square() == schoolbook(pair[0], pair[0])));
    }
  });
}

TEST_CASE("the final exponentiation has the stated exponent", "[curve]") {
  test::for_each_curve([]<class C>(C) {
    auto random = test::generator();
    const Big x = to_big(C::family.seed), multiple = BnCurve<C> ? 2 * x * (6 * x * x + 3 * x + 1) : Big{3};
    const Big exponent = multiple * ((pow(to_big(C::Fq::modulus), 12) - 1) / to_big(C::Fr::modulus));
    const auto f = Fq12<C>::random(random);
    CHECK(final_exponentiation(f) == pow(f, test::from_big<BigInt<72>>(exponent)));
  });
}

TEST_CASE("the pairing is bilinear and not degenerate", "[curve]") {
  test::for_each_curve([]<class C>(C) {
    auto random = test::generator();
    const auto a = C::Fr::random(random), b = C::Fr::random(random);
    const auto base = pairing<C>(G1Affine<C>::generator(), G2Affine<C>::generator());
    CHECK(base != Fq12<C>::one());
    CHECK(pairing<C>((G1<C>::generator() * a).to_affine(), (G2<C>::generator() * b).to_affine()) ==
          pow(base, (a * b).to_int()));
    CHECK(pairing<C>({}, G2Affine<C>::generator()) == Fq12<C>::one());
    CHECK(pairing<C>(G1Affine<C>::generator(), {}) == Fq12<C>::one());
  });
}

TEST_CASE("additions are exact for equal, opposite and infinite points", "[curve]") {
  test::for_each_group([]<class G>(G) {
    // The tangent rule in affine coordinates is the reference.
    const Affine<G> g = Affine<G>::generator();
    const auto slope = (g.x * g.x + g.x * g.x + g.x * g.x) / (g.y + g.y), x = slope * slope - g.x - g.x;
    const Affine<G> twice{x, slope * (g.x - x) - g.y};
    const Point<G> scaled = Point<G>{twice} + -g, infinity;  // g again, with zz != 1
    CHECK((scaled + g).to_affine() == twice);
    CHECK((scaled + Point<G>{g}).to_affine() == twice);
    CHECK((scaled + -g).is_infinity());
    CHECK((scaled - Point<G>{g}).is_infinity());
    CHECK((infinity + scaled + infinity + Affine<G>{}).to_affine() == g);
    CHECK(infinity.doubled().is_infinity());
    CHECK((scaled * G::Scalar::modulus).is_infinity());

    const Point<G> points[] = {infinity, scaled, infinity, scaled.doubled()};
    std::vector<Affine<G>> converted(4, g);
    batch_to_affine(points, converted.data(), 4);
    CHECK((converted == std::vector<Affine<G>>{{}, g, {}, twice}));
  });
}
