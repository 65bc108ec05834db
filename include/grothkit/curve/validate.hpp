#pragma once

#include <fmt/core.h>

#include <grothkit/core/error.hpp>
#include <grothkit/curve/family.hpp>
#include <grothkit/curve/point.hpp>
#include <string_view>

namespace grothkit {

/// Whether a point of the curve has order r or 1.
template <Group G>
bool in_subgroup(const Affine<G>& point) {
  if constexpr (BnCurve<typename G::CurveType> && G::index == 1) {
    return true;  // a BN curve has exactly r points
  } else {
    return (Point<G>{point} * G::Scalar::modulus).is_infinity();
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
