#include <bit>
#include <grothkit/field/detail/loose.hpp>

#include "support/big_integers.hpp"
#include "support/fields.hpp"
#include "support/test.hpp"

using namespace grothkit;
using test::Big;
using test::to_big;

namespace {

/// Counts the pairs on which a multiplier differs from big integers. It works on stored forms, where xy is xy / R.
template <class Arithmetic, class F>
std::size_t disagreements(const std::vector<F>& values) {
  const Big p = to_big(F::modulus), r_inverse = powm(Big{1} << (8 * sizeof(F)), p - 2, p);
  std::size_t wrong = 0;
  const auto expect = [&](const typename F::Int& got, const Big& right) {
    wrong += to_big(got) != right % p ? 1U : 0U;
  };
  for (const F& a : values) {
    const auto& x = a.montgomery();
    const Big big_x = to_big(x);
    expect(Arithmetic::square(x), big_x * big_x * r_inverse);
    if constexpr (sizeof(F) == sizeof x) {  // an array with a `Layout` may hold numbers up to R
      const auto large = typename F::Int{} - typename F::Int{{1}} - x;
      for (const auto& factor : {Arithmetic::M::r, Arithmetic::M::r_squared})
        expect(Arithmetic::multiply(factor, large), to_big(factor) * to_big(large) * r_inverse);
    }
    for (const F& b : values) {
      const auto& y = b.montgomery();
      const Big big_y = to_big(y);
      expect(Arithmetic::add(x, y), big_x + big_y);
      expect(Arithmetic::subtract(x, y), big_x + p - big_y);
      expect(Arithmetic::multiply(x, y), big_x * big_y * r_inverse);
      if constexpr (Arithmetic::M::headroom >= 3)
        expect(Arithmetic::dot(x, y, x, x), (big_x * big_y + big_x * big_x) * r_inverse);
    }
  }
  return wrong;
}

/// The same for the double-width operations.
template <class Arithmetic, class F>
std::size_t wide_disagreements(const std::vector<F>& values) {
  using Wide = typename Arithmetic::Wide;
  const Big p = to_big(F::modulus), r = Big{1} << (8 * sizeof(F)), r_inverse = powm(r, p - 2, p);
  const auto big = [](const Wide& value) { return to_big(std::bit_cast<BigInt<sizeof(Wide) / 8>>(value)); };
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (std::size_t j = i % 3; j < values.size(); j += 3) {
      const auto &x = values[i].montgomery(), &y = values[j].montgomery();
      const Wide product = Arithmetic::product(x, y), square = Arithmetic::product(x, x);
      const Wide difference = Arithmetic::subtract_wide(product, square);  // near pR if it is negative
      const Wide twice = Arithmetic::add_wide(difference, difference);
      const Big expected = (to_big(x) * to_big(y) + p * r - to_big(x) * to_big(x)) % (p * r);
      const bool right = big(product) == to_big(x) * to_big(y) && big(difference) == expected &&
                         big(twice) == 2 * expected % (p * r) &&
                         big(Arithmetic::add_wide(difference, square)) == big(product) &&
                         to_big(Arithmetic::reduce(twice)) == 2 * expected * r_inverse % p;
      wrong += right ? 0U : 1U;
    }
  }
  return wrong;
}

/// The same for `Loose`, on both forms below 2p of each value, and on 2p itself.
template <class F>
std::size_t loose_disagreements(const std::vector<F>& values) {
  using Loose = detail::Loose<F>;
  const Big p = to_big(F::modulus), r_inverse = powm(Big{1} << (8 * sizeof(F)), p - 2, p);
  const auto big = [](const Loose& loose) { return to_big(loose.value.montgomery()); };
  std::size_t wrong = 0;
  const auto expect = [&](const Loose& got, const Big& right) {
    wrong += big(got) > 2 * p || big(got) % p != right % p ? 1U : 0U;
  };
  const auto expect_product = [&](const Loose& got, const Big& product) {
    wrong += big(got) >= 2 * p || to_big(got.reduced().montgomery()) != product * r_inverse % p ? 1U : 0U;
  };
  for (const F& a : values) {
    const Loose x{a}, high_x = Loose::difference(a, F{}), minus_x = -x;
    expect(minus_x, p - big(x));
    for (const Loose& form : {x, high_x, minus_x}) expect_product(form.square(), big(form) * big(form));
    for (const F& b : values) {
      const Loose y{b}, minus_y = -y;
      expect(Loose::sum(a, b, false), big(x) + big(y));
      expect(Loose::difference(a, b), big(x) + p - big(y));
      expect_product(high_x * minus_y, big(high_x) * big(minus_y));
      expect_product(Loose::dot(high_x, minus_y, minus_x, high_x), big(high_x) * (big(minus_y) + big(minus_x)));
      if (a == b || a.is_zero() || b.is_zero()) wrong += detail::may_be_equal_or_zero(a, b) ? 0U : 1U;
    }
  }
  return wrong;
}

/// A prime just below 2^384 / 9, which has the least headroom that `Loose` takes.
struct TightestLoose {
  static constexpr auto modulus =
      0x1c71c71c71c71c70fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffcf9_big;
};

}  // namespace

TEMPLATE_TEST_CASE("all multipliers agree with big integers", "[field]", GROTHKIT_TEST_FIELD_SPECS) {
  auto random = test::generator();
  const auto values = test::edge_elements<PrimeField<TestType>>(random);
  CHECK(disagreements<detail::PortableArithmetic<TestType>>(values) == 0);
  CHECK(disagreements<detail::HostArithmetic<TestType>>(values) == 0);
  CHECK(wide_disagreements<detail::PortableArithmetic<TestType>>(values) == 0);
  CHECK(wide_disagreements<detail::HostArithmetic<TestType>>(values) == 0);
  CHECK(disagreements<detail::PtxArithmetic<TestType>>(values) == 0);  // with the carry flag emulated
}

TEMPLATE_TEST_CASE("the device's products may stay below 2p", "[field]", Bls12_381::BaseSpec, TightestLoose) {
  STATIC_REQUIRE(detail::LooseSpec<TestType>);
  auto random = test::generator();
  CHECK(loose_disagreements(test::edge_elements<PrimeField<TestType>>(random)) == 0);
}

TEMPLATE_TEST_CASE("field elements convert, invert and exponentiate", "[field]", GROTHKIT_TEST_FIELD_SPECS) {
  using F = PrimeField<TestType>;
  auto random = test::generator();
  const Big p = to_big(F::modulus);
  std::vector<F> values = test::edge_elements<F>(random), inverses = values;
  batch_invert(std::span{inverses});
  for (std::size_t i = 0; i < values.size(); ++i) {
    const F& a = values[i];
    const Big x = to_big(a.to_int());
    REQUIRE((x << (8 * sizeof(F))) % p == to_big(a.montgomery()));
    CHECK(to_big(detail::PtxArithmetic<TestType>::divide_by_r(a.montgomery())) == x);
    CHECK(a.to_string() == x.str());
    CHECK(F::parse(x.str()) == a);
    CHECK(F::parse("0x" + x.str(0, std::ios::hex)) == a);
    CHECK(to_big(a.inverse().to_int()) == Big{powm(x, p - 2, p)});
    // The device's word size.
    CHECK(detail::Inversion<TestType, std::int32_t, std::int64_t>::invert(a.montgomery()) == a.inverse().montgomery());
    CHECK(inverses[i] == a.inverse());
    CHECK(to_big(pow(a, 65537).to_int()) == Big{powm(x, Big{65537}, p)});
    CHECK(to_big(F::dot(a, a, a, F{-1}).to_int()) == (x * x + p - x) % p);
  }
  CHECK(to_big(F{INT64_MIN}.to_int()) == p - (Big{1} << 63) % p);
  CHECK(to_big(F{UINT64_MAX}.to_int()) == Big{UINT64_MAX} % p);
  CHECK_ERROR(InputError, "below the modulus", F{F::modulus});
  for (const std::string& text : {p.str(), Big{p << 64}.str(), std::string{"-1"}, std::string{"1.0"}, std::string{"0x"},
                                  std::string{"1e3"}, std::string{" 1"}, std::string{}}) {
    CAPTURE(text);
    CHECK_FALSE(F::parse(text).has_value());
  }
}

TEST_CASE("arithmetic works in constant expressions", "[field]") {
  using Fr = Bls12_381::Fr;
  STATIC_REQUIRE(Fr{6} / Fr{3} == Fr{2});
  STATIC_REQUIRE(pow(Fr{2}, 64) == Fr{18446744073709551616_big});
  STATIC_REQUIRE(decltype(0x10000000000000000_big)::limb_count == 2);
}
