#pragma once

// The second half of a pairing, the final exponentiation, and `pairing` itself.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <grothkit/curve/miller_loop.hpp>
#include <optional>
#include <vector>

namespace grothkit {
namespace detail {

/// The square of an element whose order divides p^4 - p^2 + 1, in nine Fq2 squarings (the method of [GS10]).
/// Over Fq4 = Fq2[s] with s = w^3, (a + bw + cw^2)^2 = (3a^2 - 2a') + (3sc^2 + 2b') w + (3b^2 - 2c') w^2, where a' is
/// the conjugate of a. The new b and c do not depend on a, so a `Compressed` square leaves a as it is, and takes six.
template <bool Compressed = false, TowerSpec C>
void square_cyclotomic(Fq12<C>& f) {
  using Fq2 = typename C::Fq2;
  struct Fq4 {
    Fq2 low, high;
  };
  const auto square4 = [](const Fq2& low, const Fq2& high) {
    using U = Unreduced<Fq2>;
    const U low2 = U::square(low), high2 = U::square(high);
    return Fq4{(low2 + Xi<C>::multiply(high2)).reduce(), (U::square(low + high) - low2 - high2).reduce()};
  };
  const auto minus = [](const Fq2& square, Fq2& old) { old = times<2>(square - old) + square; };
  const auto plus = [](const Fq2& square, Fq2& old) { old = times<2>(square + old) + square; };
  const Fq4 b = square4(f.c1.c0, f.c0.c2), c = square4(f.c0.c1, f.c1.c2);
  minus(b.low, f.c0.c1);
  plus(b.high, f.c1.c2);
  minus(c.low, f.c0.c2);
  plus(Xi<C>::multiply(c.high), f.c1.c0);
  if constexpr (!Compressed) {
    const Fq4 a = square4(f.c0.c0, f.c1.c1);
    minus(a.low, f.c0.c0);
    plus(a.high, f.c1.c1);
  }
}

template <PairingCurve C>
Fq12<C> cyclotomic_square(Fq12<C> f) {
  square_cyclotomic(f);
  return f;
}

/// A power of an element of that subgroup, where the conjugate is the inverse. The digits come from `signed_bits`.
template <TowerSpec C>
Fq12<C> pow_cyclotomic(const Fq12<C>& f, const std::vector<std::int8_t>& digits) {
  const Fq12<C> inverse = f.conjugate();
  Fq12<C> result = f;
  for (const std::int8_t digit : digits) {
    square_cyclotomic(result);
    if (digit != 0) result *= digit > 0 ? f : inverse;
  }
  return result;
}

/// How many bits of the seed are set.
template <class C>
inline constexpr std::size_t seed_weight = [] {
  std::size_t weight = 0;
  for (const std::uint64_t limb : seed_of<C>.limbs) weight += static_cast<std::size_t>(std::popcount(limb));
  return weight;
}();

/// f^|x| by compressed squares. Only those at the seed's few set bits get their a back, by the formulas of [Kar13] and
/// with one inversion. Empty if a denominator is zero, as it is for f = 1.
template <PairingCurve C>
std::optional<Fq12<C>> compressed_pow_seed(Fq12<C> f) {
  std::array<Fq12<C>, seed_weight<C>> powers;
  std::array<typename C::Fq2, powers.size()> inverses;
  for (std::size_t bit = 0, count = 0; count < powers.size(); ++bit) {
    if (bit != 0) square_cyclotomic<true>(f);
    if (!seed_of<C>.bit(bit)) continue;
    if (f.c1.c0.is_zero()) return std::nullopt;
    inverses[count] = times<4>(f.c1.c0);
    powers[count++] = f;
  }
  batch_invert(inverses);
  for (std::size_t i = 0; i < powers.size(); ++i) {
    auto& [even, odd] = powers[i];
    odd.c1 = (Xi<C>::multiply(odd.c2.square()) + times<3>(even.c1.square()) - times<2>(even.c2)) * inverses[i];
    even.c0 =
        Xi<C>::multiply(times<2>(odd.c1.square()) + odd.c0 * odd.c2 - times<3>(even.c1 * even.c2)) + C::Fq2::one();
    if (i != 0) powers[0] *= powers[i];
  }
  return powers[0];
}

/// f^x for the curve's seed x and f in the cyclotomic subgroup.
template <PairingCurve C>
Fq12<C> pow_seed(const Fq12<C>& f) {
  if constexpr (seed_weight<C> <= 8) {
    if (const auto power = compressed_pow_seed(f)) return C::family.negative ? power->conjugate() : *power;
  }
  static const auto digits = signed_bits(seed_of<C>);
  const Fq12<C> result = pow_cyclotomic(f, digits);
  return C::family.negative ? result.conjugate() : result;
}

}  // namespace detail

/// Raises a Miller value to t (p^12 - 1) / r, with t = 2x (6x^2 + 3x + 1) on BN curves and t = 3 on BLS12 curves. As t
/// is prime to r, the result is a pairing; it is the cheapest one, and the one that snarkjs stores in verifying keys.
template <PairingCurve C>
  requires detail::HasSplitPairing<C>
Fq12<C> final_exponentiation(const Fq12<C>& miller) {
  using detail::cyclotomic_square;
  using detail::pow_seed;
  Fq12<C> f = miller.conjugate() * miller.inverse();
  f *= f.frobenius().frobenius();
  if constexpr (BnCurve<C>) {
    // The hard part [FKR11] is (a + 6x^2 + 1) + (a - 2x) p + a p^2 + (a - 2x - 1) p^3, with a = 12x^3 + 6x^2 + 6x.
    const Fq12<C> f_2x = cyclotomic_square(pow_seed(f)), f_6x = cyclotomic_square(f_2x) * f_2x;
    const Fq12<C> f_6xx = pow_seed(f_6x);
    const Fq12<C> a = pow_seed(cyclotomic_square(f_6xx)) * f_6xx * f_6x, b = a * f_2x.conjugate();
    return (((b * f.conjugate()).frobenius() * a).frobenius() * b).frobenius() * a * f_6xx * f;
  } else {
    // The hard part [HHT20] is (x - 1)^2 (x + p) (x^2 + p^2 - 1) + 3.
    Fq12<C> g = pow_seed(f) * f.conjugate();
    g = pow_seed(g) * g.conjugate();
    g = pow_seed(g) * g.frobenius();
    return pow_seed(pow_seed(g)) * g.frobenius().frobenius() * g.conjugate() * cyclotomic_square(f) * f;
  }
}

/// On other curves `miller_loop` has done it all. This is for code that serves every curve, and must be told which.
template <PairingCurve C>
  requires(!detail::HasSplitPairing<C>)
Gt<C> final_exponentiation(const Gt<C>& miller) {
  return miller;
}

/// The curve's own pairing, or else the optimal ate pairing: on BN and BLS12 curves to the power that
/// `final_exponentiation` names, and on BW6 curves to (p^6 - 1) / r. Both points must be in their subgroups.
template <PairingCurve C>
Gt<C> pairing(const G1Affine<C>& p, const G2Affine<C>& q) {
  const PreparedG2<C> prepared{q};
  const PairingTerm<C> terms[] = {{p, &prepared}};
  return final_exponentiation<C>(miller_loop<C>(terms));
}

}  // namespace grothkit
