#pragma once

// Arithmetic in G2 on pairs of threads. A point over Fq2 does not fit one thread's registers. Here two neighbouring
// threads hold one coefficient of each coordinate and run the same formulas in step: every predicate is shared, so both
// always take the same branch.

#include <grothkit/cuda/kernels/vectors.cuh>
#include <grothkit/curve/point.hpp>
#include <grothkit/field/detail/loose.hpp>
#include <grothkit/field/quadratic_extension.hpp>
#include <grothkit/msm/detail/point_layout.hpp>
#include <type_traits>

namespace grothkit::detail {

/// c0 of an Fq2 element in an even thread, and c1 in the odd thread after it.
template <Quadratic Fq2>
struct SplitElement {
  using Base = typename Fq2::Base;
  Base own;

  static GROTHKIT_INLINE bool odd() {
#ifdef __CUDA_ARCH__
    return (threadIdx.x & 1) != 0;
#else
    return false;
#endif
  }

  static GROTHKIT_INLINE SplitElement from(const Fq2& whole) { return {odd() ? whole.c1 : whole.c0}; }
  static GROTHKIT_INLINE SplitElement one() { return from(Fq2::one()); }

  GROTHKIT_INLINE bool is_zero() const { return in_both(own.is_zero()); }

  friend GROTHKIT_INLINE bool may_be_equal_or_zero(const SplitElement& a, const SplitElement& b) {
    return in_both(may_be_equal_or_zero(a.own, b.own));
  }

  GROTHKIT_INLINE SplitElement operator-() const { return {-own}; }
  friend GROTHKIT_INLINE SplitElement operator+(const SplitElement& a, const SplitElement& b) {
    return {a.own + b.own};
  }
  friend GROTHKIT_INLINE SplitElement operator-(const SplitElement& a, const SplitElement& b) {
    return {a.own - b.own};
  }

  // The even thread computes a0 b0 + N a1 b1 and the odd one a0 b1 + a1 b0.
  friend GROTHKIT_INLINE SplitElement operator*(const SplitElement& a, const SplitElement& b) {
    const Base other = a.partner();
    return {Base::dot(select(other, a.own), b.own, select(a.own, times_non_residue(other)), b.partner())};
  }

  GROTHKIT_INLINE SplitElement square() const {
    if constexpr (Fq2::non_residue == -1) {
      const Base other = partner();  // (a0 + a1)(a0 - a1) and (a0 + a0) a1
      return {(select(other, own) + other) * select(own, own - other)};
    } else {
      return *this * *this;
    }
  }

  static GROTHKIT_INLINE SplitElement dot(const SplitElement& a, const SplitElement& b, const SplitElement& c,
                                          const SplitElement& d) {
    return a * b + c * d;
  }

  GROTHKIT_INLINE SplitElement inverse() const {
    const SplitElement squares{own.square()};
    const Base other = squares.partner();
    const Base norm = add_times<-Fq2::non_residue>(select(other, squares.own), select(squares.own, other));
    return {select(-own, own) * norm.inverse()};
  }

 private:
  friend struct Loose<SplitElement>;

  static __device__ __forceinline__ unsigned pair_mask() { return 3U << (threadIdx.x & (warp_size - 2)); }

  static GROTHKIT_INLINE bool in_both(bool holds) {
#ifdef __CUDA_ARCH__
    const int own = holds ? 1 : 0;
    return (own & __shfl_xor_sync(pair_mask(), own, 1)) != 0;
#else
    return holds;
#endif
  }

  /// For `dot`, which takes p as well as zero.
  static GROTHKIT_INLINE Base times_non_residue(const Base& a) {
    if constexpr (Fq2::non_residue == -1 && Modulus<typename Base::Spec>::headroom >= 3 && sizeof a > 4) {
      return Base::from_montgomery_unchecked(
          PtxArithmetic<typename Base::Spec>::template loose_negate<1>(a.montgomery()));
    } else {
      return times<Fq2::non_residue>(a);
    }
  }

  static GROTHKIT_INLINE Base select(const Base& if_odd, const Base& if_even) {
    typename Base::Int form;
    GROTHKIT_UNROLL
    for (unsigned i = 0; i < Base::Int::limb_count; ++i)
      form.limbs[i] = odd() ? if_odd.montgomery().limbs[i] : if_even.montgomery().limbs[i];
    return Base::from_montgomery_unchecked(form);
  }

  GROTHKIT_INLINE Base partner() const {
#ifdef __CUDA_ARCH__
    return exchange(pair_mask(), own, 1);
#else
    return own;
#endif
  }
};

/// The same formulas on loose coefficients.
template <Quadratic Fq2>
  requires(Fq2::non_residue == -1 && requires(Loose<typename Fq2::Base> part) { -part; })
struct Loose<SplitElement<Fq2>> {
  using F = SplitElement<Fq2>;
  using Part = Loose<typename Fq2::Base>;
  F value;

  static GROTHKIT_INLINE Loose sum(const F& a, const F& b, bool subtract) {
    return {{Part::sum(a.own, b.own, subtract).value}};
  }
  static GROTHKIT_INLINE Loose difference(const F& a, const F& b) { return sum(a, b, true); }

  GROTHKIT_INLINE Loose operator*(const Loose& b) const {
    const auto other = value.partner();
    return {{Part::dot({F::select(other, value.own)}, {b.value.own}, {F::select(value.own, (-Part{other}).value)},
                       {b.value.partner()})
                 .value}};
  }

  GROTHKIT_INLINE Loose square() const {
    const F exact = reduced();
    const auto other = exact.partner();
    const Part sum = Part::sum(F::select(other, exact.own), other, false);
    return {{(sum * Part{F::select(exact.own, Part::difference(exact.own, other).value)}).value}};
  }

  GROTHKIT_INLINE F reduced() const { return {Part{value.own}.reduced()}; }
};

template <Group G>
struct SplitGroup {
  using Coordinate = SplitElement<typename G::Coordinate>;
  using Scalar = typename G::Scalar;
  static constexpr bool a_is_zero = G::a_is_zero;
  static GROTHKIT_INLINE Coordinate a() { return Coordinate::from(G::a()); }
};

/// The counterpart of `WholePoints`. Each thread reads and writes only its own half.
template <Group G>
struct SplitPoints {
  using Work = SplitGroup<G>;
  static constexpr unsigned lanes = 2;

  static GROTHKIT_INLINE const auto* own(const typename G::Coordinate* stored) { return &half(*stored); }
  static GROTHKIT_INLINE auto* own(typename G::Coordinate* stored) { return &half(*stored); }

  static GROTHKIT_INLINE Affine<Work> load(const Affine<G>& from) { return {{half(from.x)}, {half(from.y)}}; }

  static GROTHKIT_INLINE Point<Work> load(const Point<G>& from) {
    Point<Work> point;
    point.x.own = half(from.x);
    point.y.own = half(from.y);
    point.zz.own = half(from.zz);
    point.zzz.own = half(from.zzz);
    return point;
  }

  static GROTHKIT_INLINE void store(Affine<G>& to, const Affine<Work>& value) {
    half(to.x) = value.x.own;
    half(to.y) = value.y.own;
  }

  static GROTHKIT_INLINE void store(Point<G>& to, const Point<Work>& value) {
    half(to.x) = value.x.own;
    half(to.y) = value.y.own;
    half(to.zz) = value.zz.own;
    half(to.zzz) = value.zzz.own;
  }

 private:
  template <class Whole>
  static GROTHKIT_INLINE auto& half(Whole& element) {
    return Work::Coordinate::odd() ? element.c1 : element.c0;
  }
};

/// How the kernels hold a point of G.
template <Group G>
using DeviceLayout = std::conditional_t<lanes_of<G> == 2, SplitPoints<G>, WholePoints<G>>;

}  // namespace grothkit::detail
