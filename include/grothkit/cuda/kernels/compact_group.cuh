#pragma once

// Smaller code for the point kernels. A point formula with every multiplication inlined takes 40 to 100 KiB of code.
// That is fine where all warps run the same loop, but warps that are in different loops push each other out of the
// instruction cache. This is the same group, with the same bytes, over a field whose multipliers are called. It also
// compiles much faster.

#include <cstring>
#include <grothkit/curve/point.hpp>
#include <grothkit/field/quadratic_extension.hpp>

namespace grothkit::detail {

template <class F>
struct CompactField {
  using Type = PrimeField<CalledSpec<typename F::Spec>>;
  static GROTHKIT_INLINE constexpr Type from(const F& value) {
    return Type::from_montgomery_unchecked(value.montgomery());
  }
};

template <Quadratic F>
struct CompactField<F> {
  using Base = CompactField<typename F::Base>;
  using Type = QuadraticExtension<typename Base::Type, F::non_residue>;
  static GROTHKIT_INLINE constexpr Type from(const F& value) { return {Base::from(value.c0), Base::from(value.c1)}; }
};

template <Group G>
struct CompactGroup {
  using Coordinate = typename CompactField<typename G::Coordinate>::Type;
  using Scalar = typename G::Scalar;
  static constexpr bool a_is_zero = G::a_is_zero;
  static GROTHKIT_INLINE constexpr Coordinate a() { return CompactField<typename G::Coordinate>::from(G::a()); }
};

/// A job, which holds only pointers and sizes, as one for the group H with the same bytes.
template <Group H, template <Group> class Job, Group G>
Job<H> recast(const Job<G>& job) {
  static_assert(sizeof(Job<H>) == sizeof job && sizeof(Point<H>) == sizeof(Point<G>));
  Job<H> same;
  std::memcpy(static_cast<void*>(&same), &job, sizeof job);
  return same;
}

}  // namespace grothkit::detail
