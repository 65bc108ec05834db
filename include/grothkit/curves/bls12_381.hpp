#pragma once

// The literals of BLS12-381.

#include <grothkit/curve/family.hpp>
#include <string_view>

namespace grothkit {

/// The curve of Filecoin and Zcash.
struct Bls12_381 {
  static constexpr std::string_view name = "bls12-381";
  struct BaseSpec {
    static constexpr auto modulus =
        0x1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab_big;
  };
  struct ScalarSpec {
    static constexpr auto modulus = 0x73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001_big;
    static constexpr unsigned generator = 7;
  };
  using Fq = PrimeField<BaseSpec>;
  using Fr = PrimeField<ScalarSpec>;
  using Fq2 = QuadraticExtension<Fq, -1>;
  static constexpr Fq2 xi{1, 1};
  static constexpr Bls12Family family{.seed = 0xd201000000010000, .negative = true, .twist = Twist::m};
  static constexpr GroupSpec<Fq> g1{
      .b = 4,
      .x = 0x17f1d3a73197d7942695638c4fa9ac0fc3688c4f9774b905a14e3a3f171bac586c55e83ff97a1aeffb3af00adb22c6bb_big,
      .y = 0x08b3f481e3aaa0f1a09e30ed741d8ae4fcf5e095d5d00af600db18cb2c04b3edd03cc744a2888ae40caa232946c5e7e1_big};
  static constexpr GroupSpec<Fq2> g2{
      .b = {4, 4},
      .x = {0x024aa2b2f08f0a91260805272dc51051c6e47ad4fa403b02b4510b647ae3d1770bac0326a805bbefd48056c8c121bdb8_big,
            0x13e02b6052719f607dacd3a088274f65596bd0d09920b61ab5da61bbdc7f5049334cf11213945d57e5ac7d055d042b7e_big},
      .y = {0x0ce5d527727d6e118cc9cdc6da2e351aadfd9baa8cbdd3a76d429a695160d12c923ac9cc3baca289e193548608b82801_big,
            0x0606c4a02ea734cc32acd2b02bc28b99cb3e287e85a763af267492ab572e99ab3f370d275cec1da1aaa9075ff05f79be_big}};
};

template <>
inline constexpr bool detail::order_is_known<Bls12_381> = true;

}  // namespace grothkit
