#pragma once

// The families of pairing curves, BN [BN05] and BLS12 [BLS02], and the check of a curve's seed.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <grothkit/curve/group.hpp>
#include <grothkit/field/tower.hpp>
#include <type_traits>

namespace grothkit {

/// G2 lies on y^2 = x^3 + b / xi (`d`) or on y^2 = x^3 + b xi (`m`).
enum class Twist { d, m };

/// The magnitude of a curve's seed, from a built-in integer or a `_big` literal of up to 256 bits.
struct Seed : BigInt<4> {
  constexpr Seed(detail::Uint128 value = 0)  // NOLINT(google-explicit-constructor)
      : BigInt{{static_cast<std::uint64_t>(value), static_cast<std::uint64_t>(value >> 64)}} {}

  template <std::size_t N>
  constexpr Seed(const BigInt<N>& value)  // NOLINT(google-explicit-constructor)
      : BigInt{value.template resized<limb_count>()} {
    static_assert(N <= limb_count, "a seed has at most 256 bits");
  }
};

/// Barreto-Naehrig curves: p = 36x^4 + 36x^3 + 24x^2 + 6x + 1 and r = p - 6x^2, for the seed x.
struct BnFamily {
  Seed seed;              ///< |x|
  bool negative = false;  ///< whether x < 0
  Twist twist = Twist::d;
};

/// Barreto-Lynn-Scott curves of degree 12: r = x^4 - x^2 + 1 and p = (x - 1)^2 r / 3 + x, for the seed x.
struct Bls12Family {
  Seed seed;              ///< |x|
  bool negative = false;  ///< whether x < 0
  Twist twist = Twist::d;
};

/// In <grothkit/curve/bw6.hpp>.
struct Bw6Family;

template <class C>
concept BnCurve = std::same_as<std::remove_cv_t<decltype(C::family)>, BnFamily>;
template <class C>
concept Bls12Curve = std::same_as<std::remove_cv_t<decltype(C::family)>, Bls12Family>;
template <class C>
concept Bw6Curve = std::same_as<std::remove_cv_t<decltype(C::family)>, Bw6Family>;

namespace detail {

/// A curve with the tower and the endomorphisms of the BN and BLS12 families.
template <class C>
concept TowerCurve = TowerSpec<C> && (BnCurve<C> || Bls12Curve<C>);

template <class C>
concept HasOwnPairing = requires { typename C::Pairing; };

/// A curve whose pairing comes in two halves, and can be prepared for a point of G2.
template <class C>
concept HasSplitPairing = TowerCurve<C> && !HasOwnPairing<C>;

// A constant, because GCC would put a named curve, as in `template <ProverBackend<Bn254> B>`, into every branch of a
// concept, and stop at the members that it lacks.
template <class C>
inline constexpr bool has_pairing = TowerCurve<C> || Bw6Curve<C> || HasOwnPairing<C>;

}  // namespace detail

/// A curve that also has `Fq`, a second group `g2`, and either a `family` with its tower or a type `Pairing` that is a
/// `PairingFor` it.
template <class C>
concept PairingCurve = CurveSpec<C> && Prime<typename C::Fq> && requires { typename decltype(C::g2)::Coordinate; } &&
                       detail::has_pairing<C>;

namespace detail {

template <class C>
inline constexpr std::size_t seed_limbs = C::family.seed.bit_width() <= 64 ? 1 : (C::family.seed.bit_width() + 63) / 64;

/// |x|, in as few limbs as hold it.
template <class C>
inline constexpr BigInt<seed_limbs<C>> seed_of = C::family.seed.template resized<seed_limbs<C>>();

/// Holds the moduli and the families' polynomials, whose degree is at most six, in two's complement.
template <class C>
using SeedPolynomial = BigInt<std::max({6 * seed_limbs<C>, C::Fq::modulus.limb_count, C::Fr::modulus.limb_count}) + 2>;

template <class Wide, class C>
constexpr Wide signed_seed() {
  const Wide magnitude = seed_of<C>.template resized<Wide::limb_count>();
  return C::family.negative ? Wide{} - magnitude : magnitude;
}

template <PairingCurve C>
constexpr bool seed_matches_moduli() {
  using Wide = SeedPolynomial<C>;
  const auto k = [](std::uint64_t value) { return Wide{{value}}; };
  const Wide x = signed_seed<Wide, C>();
  const Wide p = C::Fq::modulus.template resized<Wide::limb_count>();
  const Wide r = C::Fr::modulus.template resized<Wide::limb_count>();
  if constexpr (BnCurve<C>) {
    return p == (((k(36) * x + k(36)) * x + k(24)) * x + k(6)) * x + k(1) && r == p - k(6) * x * x;
  } else {
    return r == (x * x - k(1)) * x * x + k(1) && k(3) * (p - x) == (x - k(1)) * (x - k(1)) * r;
  }
}

/// `b` is that of g1, in the field of g2.
template <class C, Field F>
constexpr bool twist_matches_groups(const F& b) {
  return C::g1.a.is_zero() && C::g2.a.is_zero() &&
         (C::family.twist == Twist::d ? C::g2.b * C::xi == b : C::g2.b == b * C::xi);
}

template <class C>
constexpr bool bw6_fits();

template <class C>
constexpr bool family_fits() {
  if constexpr (Bw6Curve<C>) {
    return bw6_fits<C>();
  } else {
    static_assert(PairingCurve<C> && TowerCurve<C>, "a curve with a family also needs Fq, Fq2, xi and g2");
    static_assert(seed_matches_moduli<C>(),
                  "the seed does not give the two moduli: check all three, the sign and the family. A seed of more "
                  "than 64 bits needs the suffix _big");
    static_assert(twist_matches_groups<C>(typename C::Fq2{C::g1.b, {}}),
                  "g2 is not the twist of g1: check both b, xi and the twist type");
    static_assert(on_curve(C::g2), "the generator of g2 is off the curve: check b, x, y and the (c0, c1) order");
    return true;
  }
}

}  // namespace detail
}  // namespace grothkit
