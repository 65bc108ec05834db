#pragma once

// Curves with no pairing, each of which takes another path through the library.

#include <grothkit/curve/group.hpp>

#include "fields.hpp"

namespace test {

/// Both fields fill their top limb.
struct Secp256k1 {
  static constexpr std::string_view name = "secp256k1";
  struct ScalarSpec {
    static constexpr auto modulus = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141_big;
    static constexpr unsigned generator = 7;
  };
  using Fr = grothkit::PrimeField<ScalarSpec>;
  static constexpr grothkit::GroupSpec<grothkit::PrimeField<Secp256k1Base>> g1{
      .b = 7,
      .x = 0x79be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798_big,
      .y = 0x483ada7726a3c4655da4fbfc0e1108a8fd17b448a68554199c47d08ffb10d4b8_big};
};

/// a is not zero.
struct P256 {
  static constexpr std::string_view name = "p-256";
  struct ScalarSpec {
    static constexpr auto modulus = 0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551_big;
  };
  using Fr = grothkit::PrimeField<ScalarSpec>;
  static constexpr grothkit::GroupSpec<grothkit::PrimeField<P256Base>> g1{
      .a = -3,
      .b = 0x5ac635d8aa3a93e7b3ebbd55769886bc651d06b0cc53b0f63bce3c3e27d2604b_big,
      .x = 0x6b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296_big,
      .y = 0x4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5_big};
};

/// Twelve limbs in the base field and six in the scalars. The generator is the cofactor times a point with x = 2.
struct Bw6 {
  static constexpr std::string_view name = "bw6-761";
  struct BaseSpec {
    static constexpr auto modulus =
        0x122e824fb83ce0ad187c94004faff3eb926186a81d14688528275ef8087be41707ba638e584e91903cebaff25b423048689c8ed12f9fd9071dcd3dc73ebff2e98a116c25667a8f8160cf8aeeaf0a437e6913e6870000082f49d00000000008b_big;
  };
  struct ScalarSpec {
    static constexpr auto modulus =
        0x1ae3a4617c510eac63b05c06ca1493b1a22d9f300f5138f1ef3622fba094800170b5d44300000008508c00000000001_big;
  };
  using Fr = grothkit::PrimeField<ScalarSpec>;
  static constexpr grothkit::GroupSpec<grothkit::PrimeField<BaseSpec>> g1{
      .b = -1,
      .x =
          0xd82cbf66753123ed25942ffadbec116b901330673728468b1653febae12aa13a5d68dc240a36cfbe185365abc6cb0cc5042c14be9179f0c6c05fc952c93a806d5316c2b601db66bd557011eb2c7dd0c1891418e3ce0e512da946c2ca98c56f_big,
      .y =
          0xa62fd67fdd91e327a96c02bc80385547a171b11241a2653b54d7359cd7569806b159fd05975390f644cd4d4d121918f1f84be0e364c557f196bd4095e732d987ca22009ba7577b80aaa35b641488679ed9ef0d43b32e776ad507137f20a2dd_big};
};

}  // namespace test
