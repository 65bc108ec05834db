// Curves whose seeds have more than 64 bits, and BW6-761.

#include <grothkit/curve/pairing.hpp>

#include "../../examples/outer_curve/bw6_761.hpp"
#include "support/points.hpp"
#include "support/test.hpp"

using namespace grothkit;

namespace {

/// x = 2^114 + 2^101 - 2^14 - 1
struct Bn462 {
  static constexpr std::string_view name = "bn462";
  struct BaseSpec {
    static constexpr auto modulus =
        0x240480360120023ffffffffff6ff0cf6b7d9bfca0000000000d812908f41c8020ffffffffff6ff66fc6ff687f640000000002401b00840138013_big;
  };
  struct ScalarSpec {
    static constexpr auto modulus =
        0x240480360120023ffffffffff6ff0cf6b7d9bfca0000000000d812908ee1c201f7fffffffff6ff66fc7bf717f7c0000000002401b007e010800d_big;
  };
  using Fq = PrimeField<BaseSpec>;
  using Fr = PrimeField<ScalarSpec>;
  using Fq2 = QuadraticExtension<Fq, -1>;
  static constexpr Fq2 xi{2, 1};
  static constexpr BnFamily family{.seed = 0x4001fffffffffffffffffffffbfff_big, .twist = Twist::d};
  static constexpr GroupSpec<Fq> g1{
      .b = 5,
      .x = 0x2_big,
      .y =
          0x4cfcf4a9250ce3b76e666577d7e9868292d6569913b3391058d8d47cb72fd1b832e9e73bbb1207a45a308e611e86ccc066128ee2c8055a62504_big};
  static constexpr GroupSpec<Fq2> g2{
      .b = {2, -1},
      .x =
          {0xe45f8ffbaec7b7f138df49acf833ff327336fa58600af7db1dd36d24a6365ccebf1ab8b35a01aa63eb254fe3e52a4e8119049ae9c4b6bffe5bb_big,
           0x19f09b6d3fd12397a3be8948bbebbefc35d0deb97ce2739974ea26a0eb44bb4c87c1cc0aabcef48f4d0d854decf98f56e9a5366c77a624bebe13_big},
      .y = {
          0x1a8a0573d6645312a854678206550dbcf0fa1f0586ca50b05f11e3f4e35be3412c467dec7099c2eff4b1922eb30ae8d9553146d40d5daaf50b3b_big,
          0x1e3cc4f462e2ad9ae8b4c93acfe8d42412c237cf09757aec3c236f083ace9eec63cd58bc8e5c27f9d27fd84931b49e55660600a87dfb1fc6d082_big}};
};

/// x = -2^77 + 2^50 + 2^33, here from built-in integers.
struct Bls12_461 {
  static constexpr std::string_view name = "bls12-461";
  struct BaseSpec {
    static constexpr auto modulus =
        0x15555545554d5a555a55d69414935fbd6f1e32d8bacca47b14848b42a8dffa5c1cc00f26aa91557f00400020000555554aaaaaac0000aaaaaaab_big;
  };
  struct ScalarSpec {
    static constexpr auto modulus = 0xffffff7fffc0180017fe05fd000e801fc017ffc80001100007fefffeffffc0000000000000001_big;
  };
  using Fq = PrimeField<BaseSpec>;
  using Fr = PrimeField<ScalarSpec>;
  using Fq2 = QuadraticExtension<Fq, -1>;
  static constexpr Fq2 xi{1, 1};
  static constexpr Bls12Family family{
      .seed = (__uint128_t{1} << 77) - (1ULL << 50) - (1ULL << 33), .negative = true, .twist = Twist::m};
  static constexpr GroupSpec<Fq> g1{
      .b = 4,
      .x =
          0x23eef4338128200bf5bf4fe4bb7934b9dfb4db5b8d3590c01362db4040672c08172e8cf3795b85f1d89ddbfcc047a20e4d33aae107e127f4ec2_big,
      .y =
          0x11b687394c055b9ddbfe4b8e877612658e79bc3b6a2c817e9f94b9c0d5c053f03cf1d67e9eb6a3c7c4af1a83028a41528e99f5f2ed3cb676b761_big};
  static constexpr GroupSpec<Fq2> g2{
      .b = {4, 4},
      .x =
          {0x5772852c5af73ca309f2345623ee88cb369b5f8aa6086d2d858b85c6d20eed92c04724abf8b12c903c3c55fce6b5aee3727fdf97b42570fe973_big,
           0x152b640663668c4909037bc61bd3fe3c3be938b62429b2c06beaca115c92f34e7fc3e87c273a1c509baf9ffa744d9e8ca813057ac726c3d1d8b0_big},
      .y = {
          0x583ad3dff2edab4b95197253a077860eca8a52ab28e3e1c7a37a25286bc0e3a84cc6db53efe463401f051c8f5c4d4c8d5eb64a24b9349ab462f_big,
          0x11129369dbe89dc5737e10ea3a94584182fa45e8f07b2d308fbb06aa754a991151db84655cf40c8062e522781bb84e44550b415ec88438d6ede0_big}};
};

}  // namespace

TEMPLATE_TEST_CASE("pairings and subgroup tests hold on wide curves", "[curve]", Bn462, Bls12_461, Bw6_761) {
  using C = TestType;
  auto random = test::generator();
  const auto a = C::Fr::random(random), b = C::Fr::random(random);
  const G1Affine<C> p = (G1<C>::generator() * a).to_affine();
  const G2Affine<C> q = (G2<C>::generator() * b).to_affine();
  const Gt<C> base = pairing<C>(G1Affine<C>::generator(), G2Affine<C>::generator());
  CHECK((base != Gt<C>::one() && pairing<C>(p, q) == pow(base, (a * b).to_int())));
  CHECK((pairing<C>({}, q) == Gt<C>::one() && pairing<C>(p, {}) == Gt<C>::one()));

  CHECK((in_subgroup(p) && in_subgroup(q)));
  CHECK(in_subgroup(test::point_outside_subgroup<G1Group<C>>()) == BnCurve<C>);
  const G2Affine<C> outside = test::point_outside_subgroup<G2Group<C>>();
  CHECK_FALSE((in_subgroup(outside) || PreparedG2<C>{outside}.known_in_subgroup()));
}

TEST_CASE("BW6-761's pairing is gnark-crypto's", "[curve]") {
  using C = Bw6_761;
  // What `Pair` gives in gnark-crypto 0.19.0, whose final exponent is x + 1 times ours.
  const Gt<C> theirs{
      {0x92e13c600e7fee263c7c0d178871992a0f3bf7c5a7de0b445cba15a9195e7114a2ece5abb42dde327e7cc544e1cae8744744a50595ddc817b1eb53f068b0a942067de3780deaeb81c00586d12f2860df2f5f528e31f1cd0142d3f6f684896f_big,
       0x47f7f0f54cce32aea00715ce57ae5f4ac0d740165353bafe1e8d2e428fefe52f2aad57c65158003f64b24b3fdc4be94309d6a4ba1204fdaa80ac43ad34917a6e925a9bbde3b993e7e31d5c15c5f05d2ea68d73c49ab1f42269484029ec7f36_big,
       0x12f8c5efdb39fd55a244396ebd4c5d653d94bf47a49b0847ae054fd7f27125df5316864a4bc41ee98a5aed29be606bdf42c07755a3b6b4d03be3e2f4807b6a7f8be80d79bdab393d40792680f6de409a21ccacdfe39b49eb869d0195c918a0_big},
      {0x8244b35a292277e86fb0c17216c8d945a38f0357146627cade3303d0cbedea45c80d4f93b9c4405bd687b5e280adf0f0152d31e816fb3b66ca20db84aeaa082db9f8ab9cf8e9e4da183fc558311d7b19acdff9103e45630bbd530f77600763_big,
       0x2316fc045317575a165666c5f919c56f838a575784159211a59a36868e62b274a6886262b4afd53509d7fe93401cfca707b957dd13a280c8e43ee1a6bf30ff1f554e1427ec2eb0f47d45e6334eb3ec3bf793de91e82ef3e2f98cd2f8d8eb2f_big,
       0xa0036f32ed08b7d7f4907ccfa9164243b6210f495803c12f7bd546b8d7683a7e92c5b8c81e31c6ef3b1c20d0953dcb595792416f7bc27847201bd3e98b8956563de0fcfdeb49fb1181e393446b67677b1d29f287a42d039b5df07e370bf6a3_big}};
  const G1<C> p = G1<C>::generator() * detail::at_run_time(C::Fr{1234567});
  const G2<C> q = G2<C>::generator() * detail::at_run_time(C::Fr{7654321});
  const Gt<C> ours = pairing<C>(p.to_affine(), q.to_affine());
  CHECK(pow(ours, 0x8508c00000000002) == theirs);
}

TEST_CASE("signed digits add up to their number", "[curve]") {
  auto random = test::generator();
  const BigInt<3> one{{1}};
  for (std::uint64_t small = 1; small < 100; ++small) {
    for (const BigInt<2>& number :
         {BigInt<2>{{small}}, BigInt<2>{} - BigInt<2>{{small}}, BigInt<2>{{random(), small}}}) {
      BigInt<3> sum = one;
      for (const std::int8_t digit : detail::signed_bits(number)) {
        sum = sum + sum;
        if (digit != 0) sum = digit > 0 ? sum + one : sum - one;
      }
      REQUIRE(sum == number.resized<3>());
    }
  }
}
