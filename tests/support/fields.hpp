#pragma once

// Fields and elements that reach the edges of the arithmetic.

#include <grothkit/curves/bls12_381.hpp>
#include <grothkit/curves/bn254.hpp>
#include <random>
#include <vector>

namespace test {

using namespace grothkit::literals;

// Each takes another path through the multipliers.
struct Tiny {
  static constexpr auto modulus = 64513_big;
};
struct BabyBear {  // one spare bit in a single word
  static constexpr auto modulus = 0x78000001_big;
  static constexpr unsigned generator = 31;
};
struct FullWord {
  static constexpr auto modulus = 0xfff00001_big;
};
struct OverAWord {  // the narrowest that takes a limb
  static constexpr auto modulus = 0x100006001_big;
};
struct Goldilocks {  // one full limb, and both special low words
  static constexpr auto modulus = 0xffffffff00000001_big;
};
struct Mersenne127 {  // one spare bit
  static constexpr auto modulus = (grothkit::BigInt<2>{} - grothkit::BigInt<2>{{1}}) >> 1;
};
struct ThreeLimbs {
  static constexpr auto modulus = 0xffffffffffffffffffffffffffffffffffffffffffffff13_big;
};
struct Secp256k1Base {  // four full limbs
  static constexpr auto modulus = 0xfffffffffffffffffffffffffffffffffffffffffffffffffffffffefffffc2f_big;
};
struct P256Base {  // words of zeros and ones, and a Montgomery factor equal to the word that it clears
  static constexpr auto modulus = 0xffffffff00000001000000000000000000000000ffffffffffffffffffffffff_big;
};
struct Bls377Scalar {  // a low word of one, with spare bits
  static constexpr auto modulus = 0x12ab655e9a2ca55660b44d1e5c37b00159aa76fed00000010a11800000000001_big;
};
struct TwelveLimbs {  // 2^768 - 825
  static constexpr auto modulus = grothkit::BigInt<12>{} - grothkit::BigInt<12>{{825}};
};

/// Elements whose stored words sit at the edges of the carry chains, and some random ones.
template <class F>
std::vector<F> edge_elements(std::mt19937_64& random) {
  using Int = typename F::Int;
  std::vector<F> values{0, 1, 2, -1, -2};
  const auto add = [&](const Int& form) {
    if (form < F::modulus) values.push_back(F::from_montgomery_unchecked(form));
  };
  for (const Int& form : {Int{{1}}, F::modulus - Int{{1}}, F::modulus - Int{{2}}, F::modulus >> 1}) add(form);
  add((F::modulus >> 1) + Int{{1}});
  for (std::size_t shift = 1; shift < 64 * Int::limb_count; shift += shift % 32 == 1 ? 31 : 1) {
    const Int ones = (Int{} - Int{{1}}) >> shift;
    add(ones);
    add(ones + Int{{1}});
    add(F::modulus - ones);
  }
  for (int i = 0; i < 20; ++i) values.push_back(F::random(random));
  return values;
}

}  // namespace test

#define GROTHKIT_TEST_FIELD_SPECS                                                                                     \
  grothkit::Bn254::BaseSpec, grothkit::Bn254::ScalarSpec, grothkit::Bls12_381::BaseSpec,                              \
      grothkit::Bls12_381::ScalarSpec, test::Tiny, test::BabyBear, test::FullWord, test::OverAWord, test::Goldilocks, \
      test::Mersenne127, test::ThreeLimbs, test::Secp256k1Base, test::P256Base, test::Bls377Scalar, test::TwelveLimbs
