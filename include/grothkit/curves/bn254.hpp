#pragma once

// The literals of BN254.

#include <grothkit/curve/family.hpp>
#include <string_view>

namespace grothkit {

/// The curve of Ethereum's precompiles and circom's default, also called bn128 and alt_bn128.
struct Bn254 {
  static constexpr std::string_view name = "bn254";
  struct BaseSpec {
    static constexpr auto modulus = 0x30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47_big;
  };
  struct ScalarSpec {
    static constexpr auto modulus = 0x30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001_big;
    static constexpr unsigned generator = 5;
  };
  using Fq = PrimeField<BaseSpec>;
  using Fr = PrimeField<ScalarSpec>;
  using Fq2 = QuadraticExtension<Fq, -1>;
  static constexpr Fq2 xi{9, 1};
  static constexpr BnFamily family{.seed = 0x44e992b44a6909f1, .twist = Twist::d};
  static constexpr GroupSpec<Fq> g1{.b = 3, .x = 1, .y = 2};
  static constexpr GroupSpec<Fq2> g2{.b = Fq2{3, 0} / xi,
                                     .x = {0x1800deef121f1e76426a00665e5c4479674322d4f75edadd46debd5cd992f6ed_big,
                                           0x198e9393920d483a7260bfb731fb5d25f1aa493335a9e71297e485b7aef312c2_big},
                                     .y = {0x12c85ea5db8c6deb4aab71808dcb408fe3d1e7690c43d37b4ce6cc0166fa7daa_big,
                                           0x090689d0585ff075ec9e99ad690c3395bc4b313370b38ef355acdadcd122975b_big}};
};

template <>
inline constexpr bool detail::order_is_known<Bn254> = true;

}  // namespace grothkit
