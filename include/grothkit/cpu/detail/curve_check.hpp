#pragma once

// The curve's equation for eight points at a time. One by one, it is most of the time that a key takes to load.

#include <cstddef>
#include <cstdint>
#include <grothkit/cpu/detail/chords.hpp>
#include <span>

namespace grothkit::detail {

#ifdef GROTHKIT_DETAIL_IFMA

/// Whether the lanes hold a shifted square times x, where one part of a product adds up `Terms` of F's products. More
/// than 17 could overflow a limb.
template <class F, std::uint64_t Terms>
concept HasRoomForCube = MulxField<typename F::Spec> && Terms <= 17 &&
                         (ifma::Arithmetic<F>::headroom > Terms << (ifma::Arithmetic<F>::extra_bits + 1));

/// `sound_prefix` for coordinates over the prime field F.
template <Prime F, std::uint64_t Terms, Group G>
std::size_t sound_prefix_by_eights([[maybe_unused]] std::span<const Affine<G>> points) {
  if constexpr (!G::a_is_zero || !HasRoomForCube<F, Terms>) {
    return 0;
  } else {
    using L = ifma::Lanes<F>;
    using C = typename G::Coordinate;
    using Lanes = CoordinateLanes<L, C>;
    // A product in the lanes divides by 2^e too much. The shift undoes that for x^2, so y^2 - x^3 comes out over 2^e.
    static const C expected = G::spec.b * pow(F{2}, L::extra_bits).inverse();
    std::size_t done = 0;
    L::run([&]() __attribute__((always_inline)) {
      for (; points.size() - done >= L::width; done += L::width) {
        const Affine<G>* const next = points.data() + done;
        const auto x = Lanes::load([=](std::size_t lane) { return &next[lane].x; });
        const auto y = Lanes::load([=](std::size_t lane) { return &next[lane].y; });
        C found[L::width];
        Lanes::store(square(y) - Lanes::template shifted<L::extra_bits>(square(x)) * x,
                     [&](std::size_t lane) { return found + lane; });
        for (std::size_t lane = 0; lane < L::width; ++lane) {
          const Affine<G>& point = next[lane];
          if (!point.x.is_canonical() || !point.y.is_canonical() || (found[lane] != expected && !point.is_infinity()))
            return;
        }
      }
    });
    return done;
  }
}

#endif

/// A number of points, from the first on, that are canonical and on the curve. It stops short of a point that is not,
/// and is 0 where there is no faster way than one by one, so the caller checks the rest.
template <Group G>
std::size_t sound_prefix([[maybe_unused]] std::span<const Affine<G>> points) {
#ifdef GROTHKIT_DETAIL_IFMA
  using C = typename G::Coordinate;
  if (available_instructions() != Instructions::ifma) return 0;
  if constexpr (Prime<C>) {
    return sound_prefix_by_eights<C, 1>(points);
  } else {
    return sound_prefix_by_eights<typename C::Base, 1 + (C::non_residue < 0 ? -C::non_residue : C::non_residue)>(
        points);
  }
#else
  return 0;
#endif
}

}  // namespace grothkit::detail
