#pragma once

// The first half of a pairing: Miller's loop [Mil04] for the optimal ate pairing [Ver10].

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <grothkit/curve/family.hpp>
#include <grothkit/curve/point.hpp>
#include <span>
#include <type_traits>
#include <vector>

namespace grothkit {

/// All that Groth16 needs of a pairing. `product(p, q)` is the product of e(p[i], q[i]), as an element of a group in
/// which equal values compare equal. It is given at least one pair, only finite points of the subgroups, and may be
/// called from many threads at once.
template <class P, class C>
concept PairingFor =
    std::regular<typename P::Value> &&
    requires(const typename P::Value& value, std::span<const G1Affine<C>> p, std::span<const G2Affine<C>> q) {
      { P::product(p, q) } -> std::same_as<typename P::Value>;
      { P::Value::one() } -> std::same_as<typename P::Value>;
      { (value * value) } -> std::same_as<typename P::Value>;
    };

namespace detail {

template <class C>
class Bw6Pairing;

/// The type that has a curve's pairing as one function.
template <class C>
struct PairingOf : Bw6Pairing<C> {};

template <HasOwnPairing C>
struct PairingOf<C> {
  static_assert(PairingFor<typename C::Pairing, C>,
                "a curve's Pairing needs a type Value with one(), * and ==, and a static function Value "
                "product(std::span<const G1Affine<Curve>>, std::span<const G2Affine<Curve>>)");
  using Value = typename C::Pairing::Value;

  static Value product(std::span<const G1Affine<C>> p, std::span<const G2Affine<C>> q) {
    return C::Pairing::product(p, q);
  }
};

template <HasSplitPairing C>
struct PairingOf<C> {
  using Value = Fq12<C>;
};

/// Signed binary digits, most significant first, without the leading 1. Runs of ones become one addition and one
/// subtraction, except at the top, where that would lengthen the number.
template <std::size_t N>
std::vector<std::int8_t> signed_bits(const BigInt<N>& value) {
  std::vector<std::int8_t> digits;
  const std::size_t width = value.bit_width();
  bool carry = false;
  for (std::size_t i = 0; i + 1 < width; ++i) {
    const bool odd = value.bit(i) != carry, run = odd && value.bit(i + 1) && i + 2 < width;
    digits.push_back(static_cast<std::int8_t>(run ? -1 : static_cast<int>(odd)));
    carry = run || (carry && value.bit(i));
  }
  if (carry) digits.push_back(0);  // the leading 1 has moved up
  std::reverse(digits.begin(), digits.end());
  return digits;
}

/// The optimal ate loop runs over |6x + 2| for BN curves and |x| for BLS12 curves.
template <PairingCurve C>
const std::vector<std::int8_t>& miller_digits() {
  using Int = BigInt<seed_limbs<C> + 1>;
  constexpr Int x = seed_of<C>.template resized<Int::limb_count>(), six_x = Int{{6}} * x, two{{2}};
  constexpr Int length = Bls12Curve<C> ? x : C::family.negative ? six_x - two : six_x + two;
  static const auto digits = signed_bits(length);
  return digits;
}

/// The p-power Frobenius map, carried over to the twist.
template <PairingCurve C>
G2Affine<C> twist_frobenius(const G2Affine<C>& q) {
  static const G2Affine<C> scale = [] {
    const auto& k = frobenius_factors<C>();
    return C::family.twist == Twist::d ? G2Affine<C>{k[2], k[3]} : G2Affine<C>{k[2].inverse(), k[3].inverse()};
  }();
  return {q.x.conjugate() * scale.x, q.y.conjugate() * scale.y};
}

/// Where the Miller loop of a point of G2 ends: x Q = psi Q on BLS12, and (6x + 2 + psi - psi^2) Q = -psi^3 Q on BN.
template <PairingCurve C>
G2Affine<C> miller_end(const G2Affine<C>& q) {
  const G2Affine<C> image = twist_frobenius<C>(q);
  return BnCurve<C> ? -twist_frobenius<C>(twist_frobenius<C>(image)) : image;
}

/// Whether no other point of the twist ends there, so that the loop checks the subgroup for free. Such a point is
/// killed by the resultant of that relation and psi's own polynomial. On BN, the resultant shares a factor with the
/// twist's cofactor only if x is 4 modulo 13 or 92 modulo 97. For BLS12, see `in_subgroup`.
template <PairingCurve C>
inline constexpr bool miller_end_is_proof =
    Bls12Curve<C> || (Seed{C::family.seed}.divide(13) != (C::family.negative ? 9 : 4) &&
                      Seed{C::family.seed}.divide(97) != (C::family.negative ? 5 : 92));

/// The line at_y * y + at_x * x + constant = 0 in the twist's plane. Its scale is free: the final exponentiation maps
/// all of Fq2 to one.
template <class Fq2>
struct Line {
  Fq2 at_y, at_x, constant;
};

/// The running point (x / z, y / z) of a Miller loop. Each step returns the line that it followed.
template <PairingCurve C>
struct MillerPoint {
  using Fq2 = typename G2Group<C>::Coordinate;
  Fq2 x, y, z;

  // With e = 3 b z^2, the curve's equation turns the tangent into -2yz Y + 3x^2 X + (e - y^2).
  Line<Fq2> tangent() {
    constexpr Fq2 three_b = times<3>(C::g2.b);
    const Fq2 yy = y.square(), zz = z.square(), e = three_b * zz, three_e = times<3>(e);
    const Fq2 two_yz = (y + z).square() - yy - zz;
    const Line<Fq2> line{-two_yz, times<3>(x.square()), e - yy};
    x = times<2>(x * y) * (yy - three_e);
    y = (yy + three_e).square() - times<12>(e.square());
    z = times<4>(yy * two_yz);
    return line;
  }

  Line<Fq2> chord(const G2Affine<C>& q) {
    const Fq2 rise = y - q.y * z, run = x - q.x * z;
    const Fq2 run2 = run.square(), run3 = run * run2, scaled_x = x * run2;
    const Fq2 h = run3 + z * rise.square() - scaled_x - scaled_x;
    x = run * h;
    y = rise * (scaled_x - h) - run3 * y;
    z = z * run3;
    return {run, -rise, rise * q.x - run * q.y};
  }
};

/// f times the line's value at p, in 13 Fq2 products. Untwisting puts (at_y, at_x, constant) at the powers (0, 1, 3)
/// of w for a D twist and (3, 2, 0) for an M twist.
template <PairingCurve C, TowerSpec T>
Fq12<T> times_line(const Fq12<T>& f, const Line<typename T::Fq2>& line, const G1Affine<C>& p) {
  const auto at_y = line.at_y * p.y, at_x = line.at_x * p.x;
  using U = UnreducedFq6<T>;
  if constexpr (C::family.twist == Twist::d) {
    return U::join(U::product(f.c0, at_y), U::product(f.c1, at_x, line.constant),
                   U::product(f.c0 + f.c1, at_y + at_x, line.constant));
  } else {
    return U::join(U::product(f.c0, line.constant, at_x), U::product_v(f.c1, at_y),
                   U::product(f.c0 + f.c1, line.constant, at_x + at_y));
  }
}

}  // namespace detail

/// The values of a curve's pairing: `Fq12<C>` on BN and BLS12 curves.
template <PairingCurve C>
using Gt = typename detail::PairingOf<C>::Value;

template <PairingCurve C>
class PreparedG2;

/// One factor of a product of pairings. It borrows `q`.
template <PairingCurve C>
struct PairingTerm {
  G1Affine<C> p;
  const PreparedG2<C>* q = nullptr;
};

template <PairingCurve C>
Gt<C> miller_loop(std::span<const PairingTerm<C>> terms);

/// The lines of a G2 point's Miller loop, for a point that is paired often. They give a pairing only for a
/// point of the subgroup. On a BW6 curve, or with a `Pairing` of the curve's own, it only keeps the point.
template <PairingCurve C>
class PreparedG2 {
 public:
  /// The point at infinity, whose pairings are all one.
  PreparedG2() = default;

  explicit PreparedG2(const G2Affine<C>& q) {
    if (q.is_infinity()) return;
    detail::require_order<G1Group<C>>();
    detail::require_order<G2Group<C>>();
    if constexpr (!detail::HasSplitPairing<C>) {
      lines_.push_back(q);
      vouched_ = false;
    } else {
      lines_.reserve(3 * detail::miller_digits<C>().size() / 2 + 4);  // at most every other digit adds
      detail::MillerPoint<C> t{q.x, q.y, C::Fq2::one()};
      for (const std::int8_t digit : detail::miller_digits<C>()) {
        lines_.push_back(t.tangent());
        if (digit != 0) lines_.push_back(t.chord(digit > 0 ? q : -q));
      }
      if (C::family.negative) t.y = -t.y;
      if constexpr (BnCurve<C>) {
        const G2Affine<C> image = detail::twist_frobenius<C>(q);
        lines_.push_back(t.chord(image));
        lines_.push_back(t.chord(-detail::twist_frobenius<C>(image)));
      }
      const G2Affine<C> end = detail::miller_end<C>(q);  // after a vertical line, z stays zero
      vouched_ = detail::miller_end_is_proof<C> && !t.z.is_zero() && t.x == end.x * t.z && t.y == end.y * t.z;
    }
  }

  /// True only if the point, which must be on the twist, is in the subgroup. If it is false, ask `in_subgroup`.
  bool known_in_subgroup() const noexcept { return vouched_; }

 private:
  friend Gt<C> miller_loop<C>(std::span<const PairingTerm<C>> terms);
  std::vector<
      std::conditional_t<detail::HasSplitPairing<C>, detail::Line<typename G2Group<C>::Coordinate>, G2Affine<C>>>
      lines_;
  bool vouched_ = true;
};

/// The product of the terms' Miller functions, which share their squarings. Terms with infinity count as one. On a
/// BW6 curve, or with a `Pairing` of the curve's own, it is already the product of the pairings.
template <PairingCurve C>
Gt<C> miller_loop(std::span<const PairingTerm<C>> terms) {
  if constexpr (!detail::HasSplitPairing<C>) {
    std::vector<G1Affine<C>> p;
    std::vector<G2Affine<C>> q;
    for (const PairingTerm<C>& term : terms) {
      if (term.p.is_infinity() || term.q->lines_.empty()) continue;
      p.push_back(term.p);
      q.push_back(term.q->lines_[0]);
    }
    return p.empty() ? Gt<C>::one() : detail::PairingOf<C>::product(p, q);
  } else {
    Fq12<C> f = Fq12<C>::one();
    std::size_t step = 0;
    const auto multiply_lines = [&] {
      for (const PairingTerm<C>& term : terms) {
        if (!term.p.is_infinity() && !term.q->lines_.empty())
          f = detail::times_line<C>(f, term.q->lines_[step], term.p);
      }
      ++step;
    };
    for (const std::int8_t digit : detail::miller_digits<C>()) {
      if (step != 0) f = f.square();
      multiply_lines();
      if (digit != 0) multiply_lines();
    }
    if (C::family.negative) f = f.conjugate();
    if constexpr (BnCurve<C>) {
      multiply_lines();
      multiply_lines();
    }
    return f;
  }
}

}  // namespace grothkit
