// Each operation on polynomials against schoolbook arithmetic on big integers.

#include "support/vectors.hpp"

using namespace grothkit;

namespace {

using test::Big, test::integer, test::Integers, test::integers;

struct LongDivision {
  Integers quotient, remainder;

  /// By x^n - c. The quotient is as long as the dividend.
  LongDivision(Integers dividend, std::size_t n, const Big& c, const Big& p) : quotient(dividend.size()) {
    for (; dividend.size() > n; dividend.pop_back()) {
      const std::size_t degree = dividend.size() - 1 - n;
      quotient[degree] = dividend.back();
      dividend[degree] = (dividend[degree] + c * dividend.back()) % p;
    }
    remainder = std::move(dividend);
  }
};

Big sum_of_terms(const Integers& coefficients, const Big& point, const Big& p) {
  Big value = 0, power = 1;
  for (const Big& coefficient : coefficients) {
    value += coefficient * power;
    power = power * point % p;
  }
  return value % p;
}

template <class F>
Integers values_on(const Domain<F>& domain, const Integers& coefficients) {
  const Big p = test::to_big(F::modulus), root = integer(domain.root());
  Integers values;
  for (Big x = integer(domain.shift()); values.size() < domain.size(); x = x * root % p)
    values.push_back(sum_of_terms(coefficients, x, p));
  return values;
}

template <class F, class B>
BufferOf<B, F> from_integers(const B& backend, const Integers& values) {
  std::vector<F> elements(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) elements[i] = test::from_big<typename F::Int>(values[i]);
  return to_backend(backend, elements);
}

}  // namespace

VECTOR_TEST_CASE(division, "coefficients are evaluated and divided") {
  auto random = test::generator();
  const Big p = test::to_big(F::modulus);
  for (const std::size_t size : {0U, 1U, 2U, 16U, 17U, 257U, 4099U}) {
    const auto coefficients = to_backend(backend, test::sample_vector<F>(size, random));
    const Integers a = integers(backend, coefficients);
    auto quotient = backend.template allocate<F>(size);
    for (const F& point : {F::random(random), F{}}) {
      CAPTURE(size, point.is_zero());
      const Big value = sum_of_terms(a, integer(point), p);
      CHECK(integer(evaluate_at(backend, coefficients, point)) == value);
      copy_padded(backend, quotient, coefficients);
      CHECK(integer(divide_by_linear(backend, quotient, quotient, point)) == value);
      CHECK((integers(backend, quotient) == LongDivision{a, 1, integer(point), p}.quotient));
    }
    for (const std::size_t n : {std::size_t{1}, std::size_t{3}, std::size_t{16}, std::size_t{1024}, ~std::size_t{0}}) {
      CAPTURE(size, n);
      const LongDivision expected{a, n, 1, p};
      CHECK((integers(backend, divide_by_vanishing(backend, quotient, coefficients, n)) == expected.remainder));
      CHECK((integers(backend, quotient) == expected.quotient));
    }
  }
}

VECTOR_TEST_CASE(on_domains, "values on a domain are evaluated, divided and extended") {
  auto random = test::generator();
  const Big p = test::to_big(F::modulus);
  for (const std::size_t size : {1U, 2U, 32U, 4096U}) {
    const Domain<F> domain = Domain<F>{size}.shifted_by(size == 2 ? 1 : 5);
    CAPTURE(size);
    // A long polynomial's values come from the NTT, which has its own tests.
    const auto values_of = [&](const Integers& coefficients) {
      if (size <= 32) return values_on(domain, coefficients);
      auto values = from_integers<F>(backend, coefficients);
      ntt(backend, domain, values);
      return integers(backend, values);
    };
    const Integers a = integers(test::sample_vector<F>(size, random));
    const auto values = from_integers<F>(backend, values_of(a));
    auto out = backend.template allocate<F>(size);
    for (const F& point : {F::random(random), F{}, domain.shift() * pow(domain.root(), size - 1)}) {
      const Big value = sum_of_terms(a, integer(point), p);
      CHECK(integer(evaluate_at(backend, domain, values, point)) == value);
      copy_padded(backend, out, values);
      CHECK(integer(divide_by_linear(backend, domain, out, out, point)) == value);
      CHECK((integers(backend, out) == values_of(LongDivision{a, 1, integer(point), p}.quotient)));
    }
    if (size > 32) continue;
    for (const std::size_t larger : {size, 4 * size}) {
      const Domain<F> coset = Domain<F>{larger}.shifted_by(7);
      out = to_backend(backend, test::sample_vector<F>(larger, random));
      extend_to_coset(backend, domain, coset, out, values);
      CHECK((integers(backend, out) == values_on(coset, a)));
    }
  }
}

VECTOR_TEST_CASE(products, "polynomials are multiplied") {
  auto random = test::generator();
  const Big p = test::to_big(F::modulus);
  for (const auto& sizes : {std::pair{0U, 3U}, {1U, 1U}, {1U, 6U}, {16U, 17U}, {17U, 17U}, {90U, 7U}}) {
    CAPTURE(sizes.first, sizes.second);
    auto out = to_backend(backend, test::sample_vector<F>(sizes.first + sizes.second + 2, random, true));
    const auto right = to_backend(backend, test::sample_vector<F>(sizes.second, random));
    const Integers a = integers(backend, prefix(out, sizes.first)), b = integers(backend, right);
    Integers expected(out.size());
    for (std::size_t i = 0; i < a.size(); ++i) {
      for (std::size_t j = 0; j < b.size(); ++j) expected[i + j] = (expected[i + j] + a[i] * b[j]) % p;
    }
    multiply_polynomials(backend, out, prefix(out, sizes.first), right);
    CHECK((integers(backend, out) == expected));
  }
}

TEST_CASE("polynomials that do not fit their domain or their output are refused", "[poly]") {
  using F = test::SmallField;
  const Cpu backend;
  std::vector<F> two(2), four(4);
  const Domain<F> small{2}, large{4};
  CHECK_ERROR(InputError, "has 4 points but the array has 2", evaluate_at(backend, large, two, 3));
  CHECK_ERROR(InputError, "has 2 points but the array has 4", divide_by_linear(backend, small, four, four, 3));
  CHECK_ERROR(InputError, "got 2 and 4", divide_by_linear(backend, two, four, 3));
  CHECK_ERROR(InputError, "x^0 - 1", divide_by_vanishing(backend, four, four, 0));
  CHECK_ERROR(InputError, "needs room for 5, not 4", multiply_polynomials(backend, four, four, two));
  CHECK_ERROR(InputError, "cannot be extended to only 2", extend_to_coset(backend, large, small, two, four));
  CHECK_ERROR(InputError, "has 4 points but the array has 2", extend_to_coset(backend, small, large, two, two));
}
