#pragma once

// Lets the per-thread code of an MSM run whether one thread holds a point or two share it.

#include <grothkit/curve/point.hpp>

namespace grothkit::detail {

/// Says how a thread holds a point of G: here, whole. The CUDA backend has another layout, for two threads a point.
template <Group G>
struct WholePoints {
  using Work = G;
  static constexpr unsigned lanes = 1;

  /// The part of a stored coordinate that is this thread's.
  static GROTHKIT_INLINE const typename G::Coordinate* own(const typename G::Coordinate* stored) { return stored; }
  static GROTHKIT_INLINE typename G::Coordinate* own(typename G::Coordinate* stored) { return stored; }

  static GROTHKIT_INLINE Affine<G> load(const Affine<G>& from) { return from; }
  static GROTHKIT_INLINE Point<G> load(const Point<G>& from) { return from; }
  static GROTHKIT_INLINE void store(Affine<G>& to, const Affine<G>& value) { to = value; }
  static GROTHKIT_INLINE void store(Point<G>& to, const Point<G>& value) { to = value; }
};

}  // namespace grothkit::detail
