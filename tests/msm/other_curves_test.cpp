#include "support/other_curves.hpp"

#include "support/backends.hpp"
#include "support/big_integers.hpp"
#include "support/msm_cases.hpp"

using namespace grothkit;

namespace {

/// The textbook's affine formulas on big integers, with (0, 0) for infinity.
template <class G>
struct TextbookPoint {
  test::Big x = 0, y = 0;

  static TextbookPoint of(const Affine<G>& point) {
    return {test::to_big(point.x.to_int()), test::to_big(point.y.to_int())};
  }
  bool operator==(const TextbookPoint&) const = default;

  TextbookPoint operator+(const TextbookPoint& q) const {
    const test::Big p = test::to_big(G::Coordinate::modulus);
    if (y == 0 || q.y == 0) return y == 0 ? q : *this;
    if (x == q.x && y != q.y) return {};
    const test::Big rise = x == q.x ? 3 * x * x + test::to_big(G::a().to_int()) : q.y + p - y;
    const test::Big run = x == q.x ? 2 * y : q.x + p - x, slope = rise * test::Big{powm(run, p - 2, p)} % p;
    const test::Big sum_x = (slope * slope + 2 * p - x - q.x) % p;
    return {sum_x, (slope * (x + p - sum_x) + p - y) % p};
  }
};

template <class Body>
void for_each_other_group(Body body) {
  const auto run = [&]<class C>(C) {
    CAPTURE(C::name);
    body(G1Group<C>{});
  };
  run(test::Secp256k1{});
  run(test::P256{});
  run(test::Bw6{});
}

}  // namespace

TEST_CASE("the group law on other curves is the textbook's", "[msm]") {
  const auto check = []<class G>(G) {
    const auto step = TextbookPoint<G>::of(Affine<G>::generator());
    TextbookPoint<G> expected;
    for (int k = 0; k < 8; ++k, expected = expected + step)
      CHECK((TextbookPoint<G>::of((Point<G>::generator() * typename G::Scalar{k}).to_affine()) == expected));
    CHECK(in_subgroup(Affine<G>::generator()));
  };
  for_each_other_group(check);
  check(G1Group<test::SevenLimbs>{});
  check(G1Group<test::EightLimbs>{});
}

KERNEL_TEST_CASE(other_curves, "the MSM is exact on secp256k1, P-256 and a field of 12 limbs", "[msm]") {
  for_each_other_group([&]<class G>(G) {
    auto random = test::generator();
    for (const std::size_t size : {2U, std::is_same_v<B, Cpu> ? 70U : 5001U}) {
      for (const auto& one : test::edge_cases<G>(size, random)) {
        CAPTURE(one.name, size);
        REQUIRE(msm(backend, one.bases, one.scalars) == one.expected(size));
      }
    }
  });
}

#if GROTHKIT_TEST_CUDA
TEST_CASE("affine batches are exact on fields of 7, 8 and 12 limbs", "[msm][gpu]") {
  test::on_gpu([](const Cuda&) {
    const Cuda backend{{.tuning = {.short_slice = 100, .affine_slice = 0, .affine_batch = 1}}};
    const auto run = [&]<class C>(C) {
      auto random = test::generator();
      for (const auto& one : test::edge_cases<G1Group<C>>(301, random)) {
        CAPTURE(C::name, one.name);
        REQUIRE(msm(backend, one.bases, one.scalars, {.window = 5}) == one.expected(301));
      }
    };
    run(test::SevenLimbs{});
    run(test::EightLimbs{});
    run(test::Bw6{});
  });
}
#endif

KERNEL_TEST_CASE(other_field_ntt, "a field with few roots of unity has its small NTTs", "[msm]") {
  using Fr = test::Secp256k1::Fr;
  const Domain<Fr> domain{64};
  std::vector<Fr> values(64);
  values[1] = 5;
  ntt(backend, domain, values);
  for (std::size_t i = 0; i < 64; ++i) CHECK(values[i] == pow(domain.root(), i) * 5);
  CHECK_ERROR(InputError, "its largest has 2^6", Domain<Fr>{128});
}
