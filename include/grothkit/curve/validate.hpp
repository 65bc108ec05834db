#pragma once

// Checks that a point from outside is on its curve and in its subgroup, by an endomorphism [Sco21].

#include <fmt/format.h>

#include <grothkit/core/error.hpp>
#include <grothkit/curve/family.hpp>
#include <grothkit/curve/miller_loop.hpp>
#include <grothkit/curve/point.hpp>
#include <string_view>

namespace grothkit {

namespace detail {

/// Multiplies a point by the curve's seed x, which is cheap because x has few bits set.
template <Group G>
Point<G> times_seed(const Point<G>& point) {
  using C = typename G::CurveType;
  static const auto digits = signed_bits(seed_of<C>);
  Point<G> result = point;
  for (const std::int8_t digit : digits) {
    result = result.doubled();
    if (digit != 0) result += digit > 0 ? point : -point;
  }
  return C::family.negative ? -result : result;
}

}  // namespace detail

/// Whether a point of the curve has order r or 1.
//
// On BN and BLS12, an endomorphism acts on the subgroup as a short scalar k, and a point on which it does so is
// killed by the endomorphism's polynomial at k. That is x^4 - x^2 + 1 = r for the cube root of unity on BLS12, and
// p - k for the twist's Frobenius map: r on BN, and on BLS12 r times a number that is prime to the twist's cofactor.
template <Group G>
bool in_subgroup(const Affine<G>& point) {
  using C = typename G::CurveType;
  using detail::times_seed;
  detail::require_order<G>();
  if constexpr (!detail::TowerCurve<C>) {
    return (Point<G>{point} * G::Scalar::modulus).is_infinity();
  } else if constexpr (G::index == 2) {
    const Point<G> once = times_seed<G>(point), image = detail::twist_frobenius<C>(point);
    return image == (BnCurve<C> ? times_seed(once + once.doubled()).doubled() : once);
  } else if constexpr (BnCurve<C>) {
    return true;  // a BN curve has exactly r points
  } else {
    static const auto cube_root = times_seed(times_seed(Point<G>::generator())).to_affine().x / G::spec.x;
    return times_seed(times_seed<G>(point)) == Affine<G>{point.x * cube_root, -point.y};
  }
}

/// How much to check of points that come from outside.
enum class PointCheck { curve, subgroup };

namespace detail {

/// What is wrong with a point, as the end of a sentence, or null.
template <Group G>
const char* point_fault(const Affine<G>& point, PointCheck check) {
  if (!point.x.is_canonical() || !point.y.is_canonical()) return "has a coordinate that is not below the field's prime";
  if (!point.on_curve()) return "is not on the curve";
  if (check == PointCheck::subgroup && !in_subgroup(point)) return "is outside the prime-order subgroup";
  return nullptr;
}

}  // namespace detail

/// Throws `InputError`, calling the point `name`, unless it is canonical, on the curve and in the subgroup.
template <Group G>
void validate(const Affine<G>& point, std::string_view name) {
  if (const char* fault = detail::point_fault(point, PointCheck::subgroup))
    throw InputError(fmt::format("{} {}", name, fault));
}

}  // namespace grothkit
