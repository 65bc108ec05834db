// The host's results are the reference here; prime_field_test.cpp holds those against big integers.

#include "device_cases.hpp"
#include "support/backends.hpp"
#include "support/fields.hpp"

using namespace grothkit;

namespace {

template <class Case>
void check_on_device(std::vector<Case> cases) {
  std::vector<Case> expected = cases;
  for (Case& one : expected) one.run();
  test::run_on_device(cases);
  CHECK((cases == expected));
}

}  // namespace

TEMPLATE_TEST_CASE("the device's field arithmetic equals the host's", "[field][gpu]", GROTHKIT_TEST_FIELD_SPECS) {
  test::on_gpu([](const auto&) {
    using F = PrimeField<TestType>;
    auto random = test::generator();
    const std::vector<F> values = test::edge_elements<F>(random);
    std::vector<test::FieldCase<F>> cases;
    for (const F& a : values) {
      for (const F& b : values) cases.push_back({a, b});
    }
    check_on_device(cases);
  });
}

TEST_CASE("towers and points work in a user's kernel", "[field][gpu]") {
  test::on_gpu([](const auto&) {
    auto random = test::generator();
    std::vector<test::CurveCase<Bn254>> cases;
    for (int k = -3; k <= 3; ++k) cases.push_back({Fq6<Bn254>::random(random), G1<Bn254>::generator() * Bn254::Fr{k}});
    check_on_device(cases);
  });
}
