// BN curves that take the branches which the shipped curves do not.

#include "support/backends.hpp"
#include "support/msm_cases.hpp"
#include "support/points.hpp"

using namespace grothkit;

namespace {

/// A negative seed with few bits set, and a positive non-residue.
struct Nogami {
  static constexpr std::string_view name = "nogami";
  struct BaseSpec {
    static constexpr auto modulus = 0x2523648240000001ba344d80000000086121000000000013a700000000000013_big;
  };
  struct ScalarSpec {
    static constexpr auto modulus = 0x2523648240000001ba344d8000000007ff9f800000000010a10000000000000d_big;
  };
  using Fq = PrimeField<BaseSpec>;
  using Fr = PrimeField<ScalarSpec>;
  using Fq2 = QuadraticExtension<Fq, 2>;
  static constexpr Fq2 xi{2, 1};
  static constexpr BnFamily family{.seed = 0x4080000000000001, .negative = true, .twist = Twist::d};
  static constexpr GroupSpec<Fq> g1{
      .b = 22, .x = 1, .y = 0xc7424fc261b627189a14e3433b4713e9c2413fcf89b8e2b178fb6322efb2ab3_big};
  static constexpr GroupSpec<Fq2> g2{
      .b = {0x16_big, 0x2523648240000001ba344d80000000086121000000000013a700000000000008_big},
      .x = {0x12124bd56a9507ce76a888850ddfbaa214bee1e6cadd7ac7bb44704e133a9447_big,
            0x1ee55205e027ec276d449b04e194e7f12e9bdfdd3aa21d9ca9a975d4ce4d083b_big},
      .y = {0xb66775355a13301bb8befb0bde8980ad1230e9d8b8831eea0b632982f5fe9f_big,
            0x54ecf1cf334b6f3178264dc18b6f00e19c7747d096ab94a70f11b05d866ba94_big}};
};

/// No spare bit in either field, an M twist, and a xi that is not small.
struct BnP256 {
  static constexpr std::string_view name = "bn-p256";
  struct BaseSpec {
    static constexpr auto modulus = 0xfffffffffffcf0cd46e5f25eee71a49f0cdc65fb12980a82d3292ddbaed33013_big;
  };
  struct ScalarSpec {
    static constexpr auto modulus = 0xfffffffffffcf0cd46e5f25eee71a49e0cdc65fb1299921af62d536cd10b500d_big;
  };
  using Fq = PrimeField<BaseSpec>;
  using Fr = PrimeField<ScalarSpec>;
  using Fq2 = QuadraticExtension<Fq, -1>;
  static constexpr Fq2 xi{21, 1};
  static constexpr BnFamily family{.seed = 0x6882f5c030b0a801, .negative = true, .twist = Twist::m};
  static constexpr GroupSpec<Fq> g1{
      .b = 3, .x = 1, .y = 0xfffffffffffcf0cd46e5f25eee71a49f0cdc65fb12980a82d3292ddbaed33011_big};
  static constexpr GroupSpec<Fq2> g2{.b = {0x3f_big, 0x3_big},
                                     .x = {0xfb7d927cc4d2784bce49eb3ad485e96f3967fd876c6375fb2577b214cb154b2d_big,
                                           0xf2d68ff7869308f2363e8f938bf435e9047c7b5eff2ada340c98f8145b193dc8_big},
                                     .y = {0xef68ff923cb29af5dcb28c06d943598638d5171129353f53acd6379e38b9d6f5_big,
                                           0x10edd284a5f82e3f86abef553c6ce7c9e49149cf54c59c1066c93c3c4f1cd74_big}};
};

}  // namespace

TEMPLATE_TEST_CASE("pairings and batches hold on other BN curves", "[curve]", Nogami, BnP256) {
  using C = TestType;
  using Fr = typename C::Fr;
  auto random = test::generator();
  const auto g1 = [](const Fr& log) { return (G1<C>::generator() * log).to_affine(); };
  const auto g2 = [](const Fr& log) { return (G2<C>::generator() * log).to_affine(); };
  const Fq12<C> base = pairing<C>(g1(1), g2(1));
  const std::vector<Fr> logs = test::random_elements<Fr>(9, random);
  CHECK((base != Fq12<C>::one() && pairing<C>(g1(logs[0]), g2(logs[1])) == pow(base, (logs[0] * logs[1]).to_int())));

  // With the key's logarithms known, the verifying equation gives C for any A and B.
  const Verifier<C> verifier{{g1(2), g2(3), g2(5), g2(7), {g1(11), g1(13)}}};
  std::vector<Claim<C>> claims;
  for (std::size_t i = 0; i < logs.size(); i += 3) {
    const Fr c = (logs[i] * logs[i + 1] - 2 * 3 - (logs[i + 2] * 13 + 11) * 5) / Fr{7};
    claims.push_back({{g1(logs[i]), g2(logs[i + 1]), g1(c)}, {&logs[i + 2], 1}});
  }
  CHECK((verifier.verify(claims[0].proof, claims[0].inputs) && verifier.verify_batch(claims)));
  claims[0].inputs = claims[1].inputs;
  CHECK_FALSE((verifier.verify(claims[0].proof, claims[0].inputs) || verifier.verify_batch(claims)));
  claims[2].proof.b = test::point_outside_subgroup<G2Group<C>>();
  CHECK_ERROR(InputError, "point B of the proof is outside", verifier.verify(claims[2].proof, claims[2].inputs));
  CHECK_ERROR(InputError, "point B of proof 2 of the batch is outside", verifier.verify_batch(claims));
}

CPU_TEST_CASE(positive_non_residue, "the MSM is exact over a positive non-residue", "[msm]") {
  auto random = test::generator();
  for (const auto& one : test::edge_cases<G2Group<Nogami>>(70, random)) {
    CAPTURE(one.name);
    REQUIRE(msm(backend, one.bases, one.scalars) == one.expected(70));
  }
}
