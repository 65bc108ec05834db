#pragma once

// The families of pairing curves, BN [BN05] and BLS12 [BLS02], and the check of a curve's seed.

#include <concepts>
#include <cstdint>
#include <grothkit/curve/group.hpp>
#include <grothkit/field/tower.hpp>
#include <type_traits>

namespace grothkit {

/// G2 lies on y^2 = x^3 + b / xi (`d`) or on y^2 = x^3 + b xi (`m`).
enum class Twist { d, m };

/// Barreto-Naehrig curves: p = 36x^4 + 36x^3 + 24x^2 + 6x + 1 and r = p - 6x^2, for the seed x.
struct BnFamily {
  std::uint64_t seed = 0;  ///< |x|
  bool negative = false;   ///< whether x < 0
  Twist twist = Twist::d;
};

/// Barreto-Lynn-Scott curves of degree 12: r = x^4 - x^2 + 1 and p = (x - 1)^2 r / 3 + x, for the seed x.
struct Bls12Family {
  std::uint64_t seed = 0;  ///< |x|
  bool negative = false;   ///< whether x < 0
  Twist twist = Twist::d;
};

template <class C>
concept BnCurve = std::same_as<std::remove_cv_t<decltype(C::family)>, BnFamily>;
template <class C>
concept Bls12Curve = std::same_as<std::remove_cv_t<decltype(C::family)>, Bls12Family>;

/// A curve that also has `Fq`, a tower, a `family` and a second group `g2`.
template <class C>
concept PairingCurve = CurveSpec<C> && Prime<typename C::Fq> && TowerSpec<C> && (BnCurve<C> || Bls12Curve<C>) &&
                       requires { typename decltype(C::g2)::Coordinate; };

namespace detail {

/// Whether the seed gives both moduli. Eight limbs hold the polynomials of any seed, in two's complement.
template <PairingCurve C>
constexpr bool seed_matches_moduli() {
  using Wide = BigInt<8>;
  const auto k = [](std::uint64_t value) { return Wide{{value}}; };
  const Wide x = C::family.negative ? k(0) - k(C::family.seed) : k(C::family.seed);
  const Wide p = C::Fq::modulus.template resized<8>(), r = C::Fr::modulus.template resized<8>();
  if constexpr (BnCurve<C>) {
    return p == (((k(36) * x + k(36)) * x + k(24)) * x + k(6)) * x + k(1) && r == p - k(6) * x * x;
  } else {
    return r == (x * x - k(1)) * x * x + k(1) && k(3) * (p - x) == (x - k(1)) * (x - k(1)) * r;
  }
}

template <PairingCurve C>
constexpr bool twist_matches_groups() {
  const typename C::Fq2 b{C::g1.b, {}};
  return C::g1.a.is_zero() && C::g2.a.is_zero() &&
         (C::family.twist == Twist::d ? C::g2.b * C::xi == b : C::g2.b == b * C::xi);
}

template <class C>
constexpr bool family_fits() {
  static_assert(PairingCurve<C>, "a curve with a family also needs Fq, Fq2, xi and g2");
  static_assert(seed_matches_moduli<C>(),
                "the seed does not give the two moduli: check all three, the sign and the family");
  static_assert(twist_matches_groups<C>(), "g2 is not the twist of g1: check both b, xi and the twist type");
  static_assert(on_curve(C::g2), "the generator of g2 is off the curve: check b, x, y and the (c0, c1) order");
  return true;
}

}  // namespace detail
}  // namespace grothkit
