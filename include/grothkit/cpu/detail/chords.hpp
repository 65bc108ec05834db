#pragma once

// Many additions of affine points with one inversion [Mon87]: in each lane, the denominators are multiplied up on the
// way forward and their inverses are peeled off on the way back. That makes six multiplications an addition. In Fq2 the
// denominators are the norms, which lie in Fq.

#include <cstddef>
#include <cstdint>
#include <grothkit/cpu/detail/lanes.hpp>
#include <grothkit/curve/point.hpp>
#include <grothkit/field/quadratic_extension.hpp>

namespace grothkit::detail {

/// Coordinates of type C in lanes of kind L. It is a prime field here, and an extension of one below.
template <class L, class C>
struct CoordinateLanes : L {
  template <class X>
  static GROTHKIT_DETAIL_LANES X norm(const X& x) {
    return x;
  }

  /// y / x, given 1 / norm(x).
  template <class Y, class X, class Inverse>
  static GROTHKIT_DETAIL_LANES auto divide(const Y& y, const X& /*x*/, const Inverse& inverse) {
    return y * inverse;
  }
};

template <int K, class X>
GROTHKIT_DETAIL_LANES auto lanes_times(const X& x) {
  if constexpr (K < 0) {
    return -lanes_times<-K>(x);
  } else if constexpr (K == 1) {
    return x;
  } else {
    return lanes_times<K / 2>(x) + lanes_times<K - K / 2>(x);
  }
}

/// c0 + c1 u with u^2 = N.
template <int N, class Real, class Imaginary>
struct ComplexLanes {
  Real c0;
  Imaginary c1;
};

template <int N, class Real, class Imaginary>
GROTHKIT_DETAIL_LANES ComplexLanes<N, Real, Imaginary> complex_lanes(const Real& c0, const Imaginary& c1) {
  return {c0, c1};
}

template <int N, class... A, class... B>
GROTHKIT_DETAIL_LANES auto operator-(const ComplexLanes<N, A...>& a, const ComplexLanes<N, B...>& b) {
  return complex_lanes<N>(a.c0 - b.c0, a.c1 - b.c1);
}

template <int N, class... A, class... B>
GROTHKIT_DETAIL_LANES auto operator*(const ComplexLanes<N, A...>& a, const ComplexLanes<N, B...>& b) {
  return complex_lanes<N>(dot(a.c0, b.c0, lanes_times<N>(a.c1), b.c1), dot(a.c0, b.c1, a.c1, b.c0));
}

template <int N, class... A>
GROTHKIT_DETAIL_LANES auto square(const ComplexLanes<N, A...>& a) {
  if constexpr (N == -1) {
    return complex_lanes<N>((a.c0 + a.c1) * (a.c0 - a.c1), (a.c0 + a.c0) * a.c1);
  } else {
    return complex_lanes<N>(dot(a.c0, a.c0, lanes_times<N>(a.c1), a.c1), (a.c0 + a.c0) * a.c1);
  }
}

template <class L, Quadratic C>
struct CoordinateLanes<L, C> {
  static constexpr int n = C::non_residue;

  template <class At>
  static GROTHKIT_DETAIL_LANES auto load(At at) {
    return complex_lanes<n>(L::load([&](std::size_t lane) { return &at(lane)->c0; }),
                            L::load([&](std::size_t lane) { return &at(lane)->c1; }));
  }

  template <class X, class At>
  static GROTHKIT_DETAIL_LANES void store(const X& x, At at) {
    L::store(x.c0, [&](std::size_t lane) { return &at(lane)->c0; });
    L::store(x.c1, [&](std::size_t lane) { return &at(lane)->c1; });
  }

  template <std::uint64_t Bound, class X>
  static GROTHKIT_DETAIL_LANES auto reduced(const X& x) {
    return complex_lanes<n>(L::template reduced<Bound>(x.c0), L::template reduced<Bound>(x.c1));
  }

  template <unsigned Bits, class X>
  static GROTHKIT_DETAIL_LANES auto shifted(const X& x) {
    return complex_lanes<n>(L::template shifted<Bits>(x.c0), L::template shifted<Bits>(x.c1));
  }

  template <class X>
  static GROTHKIT_DETAIL_LANES auto signed_difference(const X& a, const std::int64_t* flips, const X& b) {
    return complex_lanes<n>(L::signed_difference(a.c0, flips, b.c0), L::signed_difference(a.c1, flips, b.c1));
  }

  template <class X>
  static GROTHKIT_DETAIL_LANES auto norm(const X& x) {
    return dot(x.c0, x.c0, lanes_times<-n>(x.c1), x.c1);
  }

  template <class Y, class X, class Inverse>
  static GROTHKIT_DETAIL_LANES auto divide(const Y& y, const X& x, const Inverse& inverse) {
    return y * complex_lanes<n>(x.c0 * inverse, -(x.c1 * inverse));
  }
};

/// Sets left[i] to left[i] + right[i], or to left[i] - right[i] where flips[i] is -1. All points are finite, the two of
/// a pair differ in x, and `count` is a multiple of 8.
template <Group G>
struct Chords {
  using C = typename G::Coordinate;

  Affine<G>* left = nullptr;
  const Affine<G>* right = nullptr;
  const std::int64_t* flips = nullptr;
  void* scratch = nullptr;  ///< as large as `left`, and aligned to 64 bytes
  std::size_t count = 0;

  void run(Instructions instructions) const {
    const auto work = [this]<class L>(L) { this->template run_in<L>(); };
    if constexpr (Prime<C>) {
      with_lanes<C>(instructions, work);
    } else {
      // A larger non-residue could overflow a limb, so no headroom is enough for it.
      constexpr auto size = static_cast<std::uint64_t>(C::non_residue < 0 ? -C::non_residue : C::non_residue);
      with_lanes<typename C::Base, (size <= 16 ? 32 + 16 * size : ~std::uint64_t{0})>(instructions, work);
    }
  }

 private:
  template <class L, class P>
  static GROTHKIT_DETAIL_LANES auto load(const P* points, C P::* coordinate) {
    return CoordinateLanes<L, C>::load([=](std::size_t lane) { return &(points[lane].*coordinate); });
  }

  // A product in the lanes divides by 2^e too much. The slope is scaled by 2^(e / 2), so that its square comes out in
  // the stored form; the factor of its other product gets the other half.
  template <class L>
  void run_in() const {
    using F = typename L::Field;
    using Lanes = CoordinateLanes<L, C>;
    using P = Affine<G>;
    using Product = typename L::template Value<2>;
    static_assert(sizeof(Product) <= L::width * sizeof(P) && L::extra_bits % 2 == 0);
    auto* const before = static_cast<Product*>(scratch);
    F totals[L::width];
    const auto total_of = [&](std::size_t lane) { return totals + lane; };
    for (F& total : totals) total = F::one();
    L::run([&]() __attribute__((always_inline)) {
      Product total = L::load(total_of);
      for (std::size_t i = 0; i < count; i += L::width) {
        before[i / L::width] = total;
        total = total * Lanes::norm(load<L>(right + i, &P::x) - load<L>(left + i, &P::x));
      }
      L::store(total, total_of);
    });
    static const F scale = pow(F{2}, 3 * L::extra_bits / 2);
    batch_invert(totals);
    for (F& total : totals) total *= scale;
    L::run([&]() __attribute__((always_inline)) {
      Product inverse = L::load(total_of);
      for (std::size_t i = count; i != 0;) {
        i -= L::width;
        P* const sums = left + i;
        const Product own = inverse * before[i / L::width];
        const auto x1 = load<L>(sums, &P::x), x2 = load<L>(right + i, &P::x), y1 = load<L>(sums, &P::y);
        const auto run = x2 - x1;
        const auto slope = Lanes::divide(Lanes::signed_difference(load<L>(right + i, &P::y), flips + i, y1), run, own);
        const auto slope_squared = square(slope);
        inverse = inverse * Lanes::norm(run);
        const auto x3 = Lanes::template reduced<1>(slope_squared - x1 - x2);
        const auto drop = slope * Lanes::template shifted<L::extra_bits / 2>(x1 - x3);
        Lanes::store(x3, [=](std::size_t lane) { return &sums[lane].x; });
        Lanes::store(drop - y1, [=](std::size_t lane) { return &sums[lane].y; });
      }
    });
  }
};

}  // namespace grothkit::detail
