#include "support/backends.hpp"
#include "support/msm_cases.hpp"

using namespace grothkit;

// With two jobs at most for 64 threads, or with short batches, threads join each other's jobs.
CPU_TEST_CASE(shared_jobs, "the MSM is exact when many threads share its jobs", "[msm]") {
  using G = G1Group<Bn254>;
  auto random = test::generator();
  const Workers many{64};
  for (auto& one : test::edge_cases<G>(4100, random)) {
    CAPTURE(one.name);
    const auto sum = [&](unsigned window) {
      const auto scalars = detail::strided(one.scalars.data(), one.scalars.size());
      return detail::HostMsm<Bn254::Fr>{many, backend.instructions(), scalars, {.window = window}, 64}.sum(
          detail::strided(one.bases.data(), one.bases.size()));
    };
    REQUIRE(sum(0) == one.expected(4100));
    for (auto& scalar : one.scalars) scalar = scalar.to_int().limbs[0] % 32;
    REQUIRE(sum(6) == one.expected(4100));
  }
}

CPU_TEST_CASE(short_scalars, "the MSM is exact for scalars of every length", "[msm]") {
  using G = G1Group<Bls12_381>;
  using Fr = G::Scalar;
  auto random = test::generator();
  auto one = test::uniform_case<G>(12, random);
  for (unsigned bits = 1; bits < Fr::bits; ++bits) {
    const Fr limit = pow(Fr{2}, bits);
    for (std::size_t i = 0; i < 12; ++i) {
      const Fr value = i < 2 ? limit - 1 : i < 4 ? limit / 2 : Fr{Fr::random(random).to_int() >> (Fr::bits - bits)};
      one.scalars[i] = i % 2 == 0 ? value : -value;
    }
    CAPTURE(bits);
    for (const unsigned window : {0U, 2 + bits % 12})
      REQUIRE(msm(backend, one.bases, one.scalars, {.window = window}) == one.expected(12));
  }
}
