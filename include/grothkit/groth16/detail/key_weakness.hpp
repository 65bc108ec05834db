#pragma once

// Finds verifying keys for which anyone can forge proofs. A proof holds if e(A, B) = e(alpha, beta) e(X, gamma) e(C,
// delta), where X is the sum of the IC points times the public values. That takes a witness only while nobody knows how
// the key's points are related. With gamma = delta, for one, (alpha, beta, -X) is a proof of anything. No test finds
// every relation; these are the ones that a skipped ceremony, a secret left at 1 or a secret used twice leave behind.

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <grothkit/curve/pairing.hpp>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace grothkit::detail {

/// `first` = `second` or `first` = -`second`.
inline std::string relation(const std::string& first, bool same_sign, const std::string& second) {
  return fmt::format("{} = {}{}", first, same_sign ? "" : "-", second);
}

/// Gamma may be the generator, as it is in every snarkjs key and in Zcash's.
template <PairingCurve C>
std::optional<std::string> fixed_point_weakness(const G1Affine<C>& alpha, const G2Affine<C>& beta,
                                                const G2Affine<C>& gamma, const G2Affine<C>& delta) {
  const G2Affine<C> points[] = {beta, gamma, delta, G2Affine<C>::generator()};
  const char* const names[] = {"beta", "gamma", "delta", "1"};
  constexpr std::size_t pairs[][2] = {{1, 2}, {0, 1}, {0, 2}, {0, 3}, {2, 3}};
  for (const auto& pair : pairs) {
    const G2Affine<C>&p = points[pair[0]], &q = points[pair[1]];
    if (p.x == q.x) return relation(names[pair[0]], p.y == q.y, names[pair[1]]);
  }
  const G1Affine<C> one = G1Affine<C>::generator();
  if (alpha.x == one.x) return relation("alpha", alpha.y == one.y, "1");
  // Alpha is in the other group, so pairings compare it. Negating a point inverts its pairing, which in a tower is to
  // conjugate it.
  const Gt<C> of_alpha = pairing<C>(alpha, points[3]);
  const auto is_inverse = [&](const Gt<C>& other) {
    if constexpr (HasOwnPairing<C>) {
      return other * of_alpha == Gt<C>::one();
    } else {
      return other == of_alpha.conjugate();
    }
  };
  for (std::size_t i = 0; i < 3; ++i) {
    if (points[i].x == points[3].x) continue;
    const Gt<C> other = pairing<C>(one, points[i]);
    if (other == of_alpha || is_inverse(other)) return relation("alpha", other == of_alpha, names[i]);
  }
  return std::nullopt;
}

/// An IC point at infinity binds no value, and two that are equal let a proof's values be traded against each other.
template <PairingCurve C>
std::optional<std::string> input_point_weakness(const G1Affine<C>& alpha, std::span<const G1Affine<C>> ic) {
  const auto point = [&](std::size_t i) -> const G1Affine<C>& { return i < ic.size() ? ic[i] : alpha; };
  const auto name = [&](std::size_t i) { return i < ic.size() ? fmt::format("IC[{}]", i) : "alpha"; };
  for (std::size_t i = 0; i < ic.size(); ++i) {
    if (ic[i].is_infinity()) return name(i) + " = 0";
  }
  std::vector<std::size_t> order(ic.size() + 1);
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::sort(order.begin(), order.end(),
            [&](std::size_t i, std::size_t j) { return point(i).x.montgomery() < point(j).x.montgomery(); });
  for (std::size_t k = 1; k < order.size(); ++k) {
    const std::size_t i = std::min(order[k - 1], order[k]), j = std::max(order[k - 1], order[k]);
    if (point(i).x == point(j).x) return relation(name(i), point(i).y == point(j).y, name(j));
  }
  return std::nullopt;
}

}  // namespace grothkit::detail
