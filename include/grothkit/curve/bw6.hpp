#pragma once

// The BW6 curves [EG20], whose scalars are the coordinates of a BLS12 curve, so that a circuit over one can check
// proofs over the other. Both groups lie over Fq, and pairings take their values in Fq[w] / (w^6 - xi).

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/error.hpp>
#include <grothkit/curve/pairing.hpp>
#include <span>
#include <string>
#include <vector>

namespace grothkit {

/// Brezing-Weng curves of degree 6 over the BLS12 curve with the seed x: r = (x - 1)^2 (x^4 - x^2 + 1) / 3 + x, and
/// p is any prime for which r divides p^2 - p + 1. The curve's `xi` is an element of Fq.
struct Bw6Family {
  Seed seed;              ///< |x|
  bool negative = false;  ///< whether x < 0
  Twist twist = Twist::d;
};

namespace detail {

template <class C>
constexpr bool bw6_seed_matches_order() {
  using Wide = SeedPolynomial<C>;
  const Wide x = signed_seed<Wide, C>(), r = C::Fr::modulus.template resized<Wide::limb_count>(), one{{1}}, three{{3}};
  return three * (r - x) == (x - one) * (x - one) * ((x * x - one) * x * x + one);
}

template <class C>
constexpr bool has_embedding_degree_six() {
  using Fr = typename C::Fr;
  const Fr limb = Fr{~std::uint64_t{0}} + 1;
  Fr p;
  for (std::size_t i = C::Fq::modulus.limb_count; i-- > 0;) p = p * limb + C::Fq::modulus.limbs[i];
  return p.square() + 1 == p;
}

template <class C>
constexpr bool bw6_fits() {
  static_assert(requires { C::g2.b* C::xi* typename C::Fq{}; }, "a BW6 curve also needs Fq, and xi and g2 over it");
  static_assert(bw6_seed_matches_order<C>(), "the seed does not give the modulus of Fr: check both and the sign");
  static_assert(has_embedding_degree_six<C>(), "the modulus of Fq is not that of a BW6 curve with this Fr");
  static_assert(twist_matches_groups<C>(C::g1.b), "g2 is not the twist of g1: check both b, xi and the twist type");
  static_assert(on_curve(C::g2), "the generator of g2 is off the curve: check b, x and y");
  return true;
}

/// The tower of the other families, with Fq where they have Fq2.
template <class C>
struct Bw6Tower {
  using Fq2 = typename C::Fq;
  static constexpr Fq2 xi = C::xi;
};

/// The optimal ate pairing, to the power (p^6 - 1) / r. With a = x + 1 and b = x^3 - x^2 - x, a^2 + ab + b^2 is 3r, so
/// -a / b is a sixth root of unity modulo r. The map (x, y) -> (beta x, -y) multiplies G2 by that, and takes Q to a Q'
/// with aQ + bQ' = 0. One Miller loop over both a and b gives the function with that divisor.
template <class C>
class Bw6Pairing {
  using Fq = typename C::Fq;

 public:
  using Value = Fq12<Bw6Tower<C>>;

  static Value product(std::span<const G1Affine<C>> p, std::span<const G2Affine<C>> q) {
    static const Constants constants;
    Value f = miller(constants, p, q);
    f = f.conjugate() * f.inverse();
    f *= f.frobenius();
    f = pow_cyclotomic(f, constants.hard_part);
    return C::family.negative ? f.conjugate() : f;  // a and b are then negative, and the loop took their magnitudes
  }

 private:
  struct Constants {
    std::vector<std::int8_t> a, b;       // the signed digits of |a| and |b| below the leading 1 of |b|
    std::vector<std::int8_t> hard_part;  // those of (p^2 - p + 1) / r
    Fq beta;

    Constants() {
      const auto& powers = frobenius_factors<Bw6Tower<C>>();
      if (powers[2] == Fq::one() || powers[3] == Fq::one())
        throw InputError("the xi of the curve " + std::string{C::name} + " is a square or a cube: check the literal");

      using Wide = SeedPolynomial<C>;
      const auto magnitude = [](const Wide& value) { return C::family.negative ? Wide{} - value : value; };
      const Wide x = signed_seed<Wide, C>(), one{{1}};
      const Wide plain_a = magnitude(x + one), plain_b = magnitude(((x - one) * x - one) * x);
      b = signed_bits(plain_b);
      a = signed_bits(plain_a);
      a.insert(a.begin(), 1);
      a.insert(a.begin(), b.size() - a.size(), 0);
      hard_part = signed_bits(hard_exponent());

      const G2Affine<C> q = at_run_time(G2Affine<C>::generator());
      beta = powers[2];
      if (G2<C>{q} * plain_a != G2<C>{-image(q)} * plain_b) beta = beta.square();
    }

    G2Affine<C> image(const G2Affine<C>& q) const { return {q.x * beta, -q.y}; }
  };

  // The division is exact, so it is a product with 1 / r modulo the limbs, which Newton's method finds.
  static auto hard_exponent() {
    using Wide = BigInt<2 * Fq::Int::limb_count>;
    const Wide p = Fq::modulus.template resized<Wide::limb_count>(), one{{1}};
    const Wide r = C::Fr::modulus.template resized<Wide::limb_count>();
    Wide inverse = one;
    while (r * inverse != one) inverse = inverse * (one + one - r * inverse);
    return (p * p - p + one) * inverse;
  }

  // Only the last line is vertical. Like the lines' scales, the final exponentiation maps it to one.
  static Value miller(const Constants& constants, std::span<const G1Affine<C>> p, std::span<const G2Affine<C>> q) {
    std::vector<G2Affine<C>> images(q.size());
    std::vector<MillerPoint<C>> running(q.size());
    for (std::size_t i = 0; i < q.size(); ++i) {
      images[i] = constants.image(q[i]);
      running[i] = {images[i].x, images[i].y, Fq::one()};
    }
    Value f = Value::one();
    for (std::size_t step = 0; step < constants.b.size(); ++step) {
      f = f.square();
      for (std::size_t i = 0; i < q.size(); ++i) {
        const auto add = [&](std::int8_t digit, const G2Affine<C>& point) {
          if (digit != 0) f = times_line<C>(f, running[i].chord(digit > 0 ? point : -point), p[i]);
        };
        f = times_line<C>(f, running[i].tangent(), p[i]);
        add(constants.b[step], images[i]);
        add(constants.a[step], q[i]);
      }
    }
    return f;
  }
};

}  // namespace detail
}  // namespace grothkit
