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

/// These two are y^2 = x^3 - 11x + 14, which has p + 1 points where p is 3 modulo 4. Each p is a multiple of BN254's r,
/// less one. On a device they are added in affine batches, with an a that is not zero.
struct SevenLimbs {  // coordinates that are not aligned for copies to shared memory
  static constexpr std::string_view name = "seven limbs";
  struct BaseSpec {
    static constexpr auto modulus =
        0x30644e72e131a029b85045b68181585d2833e84879b9709fa1a93faecabb8c63b7d4b22e72663ba7ef68f584230d6b202714e7eb4000004b_big;
  };
  using Fr = grothkit::Bn254::Fr;
  static constexpr grothkit::GroupSpec<grothkit::PrimeField<BaseSpec>> g1{
      .a = -11,
      .b = 14,
      .x =
          0x1866ee54f96abac0af1dd435c13d4a81679a475681aff3657107a795614510ba394ae8626fdd4f8f1c4def67263dd53973b9eae37d111b0e_big,
      .y =
          0x298a3e88c230f4184bf5c538a3cefe4be4060f89845e4d08d5f16bbf25d361b941d710b4bd50ceaeb9eed08ecd422c80fffc70fded6f93f7_big};
};

struct EightLimbs {  // the widest coordinates that fit shared memory
  static constexpr std::string_view name = "eight limbs";
  struct BaseSpec {
    static constexpr auto modulus =
        0x183227397098d014dc2822db40c0ac2e9419f4243cdcb848a1f0fac9f80000491675ac51ca703e94786891c242048bbc4ddc6cb69628d9e5d2f05de80000017f_big;
  };
  using Fr = grothkit::Bn254::Fr;
  static constexpr grothkit::GroupSpec<grothkit::PrimeField<BaseSpec>> g1{
      .a = -11,
      .b = 14,
      .x =
          0x146bd3ce8db6d4bfeac96780b6a261c7f09dd1b8c2d2f80c896b6cee50ed9c0cf298691f54acedd86a234f70a71c359d1131880435d381351e9e8974c5b439d1_big,
      .y =
          0xca564e06c3c6f46ac35a2eab84732d94b7c467391150839c74c71ac9c1abe17f8bd4422cd09800d327cb4034bb8ac20085bf4d92c80b4a3ac64735b7e783d15_big};
};

}  // namespace test
