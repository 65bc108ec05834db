#pragma once

// Splits a scalar into two of half the length, by the map (x, y) -> (beta x, y) of a curve with a = 0 [GLV01].

#include <cstddef>
#include <cstdint>
#include <grothkit/curve/point.hpp>
#include <grothkit/field/quadratic_extension.hpp>
#include <optional>
#include <utility>

namespace grothkit::detail {

/// An integer's size and sign.
template <std::size_t N>
struct SignedInt {
  BigInt<N> magnitude;
  bool negative = false;

  /// From two's complement.
  static GROTHKIT_INLINE SignedInt of(const BigInt<N>& value) {
    const bool below_zero = value.bit(64 * N - 1);
    return {below_zero ? BigInt<N>{} - value : value, below_zero};
  }
};

/// On the subgroup, (beta x, y) is lambda (x, y). The default value is for a curve with no such map, and splits
/// nothing.
template <Group G>
struct ScalarSplit {
  using Scalar = typename G::Scalar;
  using Int = typename Scalar::Int;
  static constexpr std::size_t limbs = Int::limb_count;

  /// A short vector with a + b lambda = 0 modulo r, in two's complement. The vectors' multiples that come nearest to
  /// (k, 0) are k * share / 2^(64 limbs).
  struct Vector {
    Int a, b, share;
  };

  typename PrimeSubfield<typename G::Coordinate>::Type beta;
  Vector basis[2];

  /// k = parts[0] + parts[1] lambda. A scalar near zero, on either side, stays whole.
  GROTHKIT_OUTLINE void split(const Scalar& k, SignedInt<limbs> (&parts)[2]) const {
    constexpr Int r = Scalar::modulus, half = Modulus<typename Scalar::Spec>::half;
    Int whole = k.to_int();
    const bool negative = whole > half;
    if (negative) whole = r - whole;
    Int first = whole, second;
    GROTHKIT_NO_UNROLL
    for (const Vector& vector : basis) {
      const auto product = whole.template resized<2 * limbs>() * vector.share.template resized<2 * limbs>();
      const Int rounding{{product.limbs[limbs - 1] >> 63}};
      const Int multiple = (product >> (64 * limbs)).template resized<limbs>() + rounding;
      first = first - multiple * vector.a;
      second = second - multiple * vector.b;
    }
    parts[0] = SignedInt<limbs>::of(first);
    parts[1] = SignedInt<limbs>::of(second);
    for (auto& part : parts) part.negative = part.negative != negative;
  }
};

/// Long division, a bit at a time. The divisor's top bit must be clear.
template <std::size_t N>
BigInt<N> long_quotient(const BigInt<N>& dividend, const BigInt<N>& divisor) {
  BigInt<N> quotient, rest;
  for (unsigned bit = dividend.bit_width(); bit-- > 0;) {
    rest = rest + rest + BigInt<N>{{dividend.bit(bit) ? 1U : 0U}};
    if (rest < divisor) continue;
    rest.subtract(divisor);
    quotient.limbs[bit / 64] |= std::uint64_t{1} << (bit % 64);
  }
  return quotient;
}

/// An element of order three, if the field has one.
template <Prime F>
std::optional<F> cube_root_of_unity() {
  auto third = F::modulus;
  if (third.divide(3) != 1) return std::nullopt;
  for (F base{2};; base += F::one()) {
    if (const F root = pow(base, third); root != F::one()) return root;
  }
}

template <Group G>
ScalarSplit<G> derive_split() {
  using Map = ScalarSplit<G>;
  using Wide = BigInt<2 * Map::limbs + 1>;
  Map map{};
  if constexpr (G::a_is_zero && requires { G::spec; }) {
    const auto lambda = cube_root_of_unity<typename G::Scalar>();
    const auto beta = cube_root_of_unity<decltype(map.beta)>();
    if (!lambda || !beta) return {};
    const Affine<G> generator = Affine<G>::generator(), image = (Point<G>{generator} * *lambda).to_affine();
    map.beta = image.x == generator.x * *beta ? *beta : beta->square();
    if (image != Affine<G>{generator.x * map.beta, generator.y}) return {};

    // Euclid's algorithm on r and lambda passes through the shortest vectors where its remainders reach sqrt(r).
    using Pair = std::pair<Wide, Wide>;
    const Wide r = G::Scalar::modulus.template resized<Wide::limb_count>();
    const auto step = [](const Pair& u, const Pair& v) {
      const Wide q = long_quotient(u.first, v.first);
      return Pair{u.first - q * v.first, u.second - q * v.second};
    };
    const auto norm = [](const Pair& u) { return u.first * u.first + u.second * u.second; };
    Pair u{r, {}}, v{lambda->to_int().template resized<Wide::limb_count>(), Wide{} - Wide{{1}}};
    while (v.first * v.first >= r) u = std::exchange(v, step(u, v));
    if (const Pair next = step(u, v); norm(next) < norm(u)) u = next;
    if (u.first * v.second - v.first * u.second != r) std::swap(u, v);

    // By Cramer's rule, (k, 0) = (k v.b / r) u - (k u.b / r) v. A negative share is turned round with its vector.
    Wide unit;
    unit.limbs[Map::limbs] = 1;
    const auto vector = [&](const Pair& pair, const Wide& numerator) {
      const auto [size, negative] = SignedInt<Wide::limb_count>::of(numerator);
      const Wide sign = negative ? Wide{} - Wide{{1}} : Wide{{1}};
      return typename Map::Vector{(sign * pair.first).template resized<Map::limbs>(),
                                  (sign * pair.second).template resized<Map::limbs>(),
                                  long_quotient(size * unit, r).template resized<Map::limbs>()};
    };
    map.basis[0] = vector(u, v.second);
    map.basis[1] = vector(v, Wide{} - u.second);
  }
  return map;
}

template <Group G>
const ScalarSplit<G>& scalar_split() {
  static const ScalarSplit<G> map = derive_split<G>();
  return map;
}

}  // namespace grothkit::detail
