#pragma once

// The check of a key's points in the files that store them as `Affine` does.

#include <cstddef>
#include <grothkit/cpu/detail/curve_check.hpp>
#include <grothkit/groth16/keys.hpp>
#include <span>

namespace grothkit::detail {

/// Throws `InputError` for the first point that is not canonical or not on the curve. `offset` is their place in
/// `list`.
template <Group G>
void check_stored_points(std::span<const Affine<G>> points, KeyList list, std::size_t offset) {
  const std::size_t sound = sound_prefix(points);
  check_key_points(points.subspan(sound), PointCheck::curve, list, offset + sound);
}

}  // namespace grothkit::detail
