#pragma once

// BW6-761, the outer curve of BLS12-377: its scalars are that curve's coordinates.

#include <grothkit/curve/bw6.hpp>

#include "../custom_curve/bls12_377.hpp"

struct Bw6_761 {
  static constexpr std::string_view name = "bw6-761";
  struct BaseSpec {
    static constexpr auto modulus =
        0x122e824fb83ce0ad187c94004faff3eb926186a81d14688528275ef8087be41707ba638e584e91903cebaff25b423048689c8ed12f9fd9071dcd3dc73ebff2e98a116c25667a8f8160cf8aeeaf0a437e6913e6870000082f49d00000000008b_big;
  };
  using Fq = grothkit::PrimeField<BaseSpec>;
  using Fr = Bls12_377::Fq;
  static constexpr Fq xi = -4;
  static constexpr grothkit::Bw6Family family{.seed = Bls12_377::family.seed, .twist = grothkit::Twist::m};
  static constexpr grothkit::GroupSpec<Fq> g1{
      .b = -1,
      .x =
          0x1075b020ea190c8b277ce98a477beaee6a0cfb7551b27f0ee05c54b85f56fc779017ffac15520ac11dbfcd294c2e746a17a54ce47729b905bd71fa0c9ea097103758f9a280ca27f6750dd0356133e82055928aca6af603f4088f3af66e5b43d_big,
      .y =
          0x58b84e0a6fc574e6fd637b45cc2a420f952589884c9ec61a7348d2a2e573a3265909f1af7e0dbac5b8fa1771b5b806cc685d31717a4c55be3fb90b6fc2cdd49f9df141b3053253b2b08119cad0fb93ad1cb2be0b20d2a1bafc8f2db4e95363_big};
  static constexpr grothkit::GroupSpec<Fq> g2{
      .b = 4,
      .x =
          0x110133241d9b816c852a82e69d660f9d61053aac5a7115f4c06201013890f6d26b41c5dab3da268734ec3f1f09feb58c5bbcae9ac70e7c7963317a300e1b6bace6948cb3cd208d700e96efbc2ad54b06410cf4fe1bf995ba830c194cd025f1c_big,
      .y =
          0x17c3357761369f8179eb10e4b6d2dc26b7cf9acec2181c81a78e2753ffe3160a1d86c80b95a59c94c97eb733293fef64f293dbd2c712b88906c170ffa823003ea96fcd504affc758aa2d3a3c5a02a591ec0594f9eac689eb70a16728c73b61_big};
};
