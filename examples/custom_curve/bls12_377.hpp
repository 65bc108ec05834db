#pragma once

// A pairing curve of the user's own, which is a short list of literals.

#include <grothkit/curve/family.hpp>

using namespace grothkit::literals;

struct Bls12_377 {
  static constexpr std::string_view name = "bls12-377";
  struct BaseSpec {
    static constexpr auto modulus =
        0x1ae3a4617c510eac63b05c06ca1493b1a22d9f300f5138f1ef3622fba094800170b5d44300000008508c00000000001_big;
    static constexpr unsigned generator = 15;  // for the outer curve, whose scalars these are
  };
  struct ScalarSpec {
    static constexpr auto modulus = 0x12ab655e9a2ca55660b44d1e5c37b00159aa76fed00000010a11800000000001_big;
    static constexpr unsigned generator = 22;
  };
  using Fq = grothkit::PrimeField<BaseSpec>;
  using Fr = grothkit::PrimeField<ScalarSpec>;
  using Fq2 = grothkit::QuadraticExtension<Fq, -5>;
  static constexpr Fq2 xi{0, 1};
  static constexpr grothkit::Bls12Family family{.seed = 0x8508c00000000001, .twist = grothkit::Twist::d};
  static constexpr grothkit::GroupSpec<Fq> g1{
      .b = 1,
      .x = 0x8848defe740a67c8fc6225bf87ff5485951e2caa9d41bb188282c8bd37cb5cd5481512ffcd394eeab9b16eb21be9ef_big,
      .y = 0x1914a69c5102eff1f674f5d30afeec4bd7fb348ca3e52d96d182ad44fb82305c2fe3d3634a9591afd82de55559c8ea6_big};
  static constexpr grothkit::GroupSpec<Fq2> g2{
      .b = Fq2{1, 0} / xi,
      .x = {0x18480be71c785fec89630a2a3841d01c565f071203e50317ea501f557db6b9b71889f52bb53540274e3e48f7c005196_big,
            0xea6040e700403170dc5a51b1b140d5532777ee6651cecbe7223ece0799c9de5cf89984bff76fe6b26bfefa6ea16afe_big},
      .y = {0x690d665d446f7bd960736bcbb2efb4de03ed7274b49a58e458c282f832d204f2cf88886d8c7c2ef094094409fd4ddf_big,
            0xf8169fd28355189e549da3151a70aa61ef11ac3d591bf12463b01acee304c24279b83f5e52270bd9a1cdd185eb8f93_big}};
};
