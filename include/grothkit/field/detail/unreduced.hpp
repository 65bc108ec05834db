#pragma once

// Products whose Montgomery reduction is put off. They add and subtract at double width, modulo pR, so a sum of many
// needs one reduction, which costs as much as a product.

#include <grothkit/field/quadratic_extension.hpp>

namespace grothkit::detail {

template <class F>
struct Unreduced;

template <Prime F>
struct Unreduced<F> {
  using Spec = typename F::Spec;
  using Plain = PortableArithmetic<Spec>;
#ifdef __CUDA_ARCH__
  using Fast = Plain;
#else
  using Fast = HostArithmetic<Spec>;
#endif

  typename Plain::Wide value;

  /// The product of the integers must be below pR.
  static GROTHKIT_INLINE constexpr Unreduced product(const typename F::Int& a, const typename F::Int& b) {
    return {__builtin_is_constant_evaluated() ? Plain::product(a, b) : Fast::product(a, b)};
  }

  static GROTHKIT_INLINE constexpr Unreduced product(const F& a, const F& b) {
    return product(a.montgomery(), b.montgomery());
  }

  static GROTHKIT_INLINE constexpr Unreduced square(const F& a) { return product(a, a); }

  GROTHKIT_INLINE constexpr F reduce() const {
    return F::from_montgomery_unchecked(__builtin_is_constant_evaluated() ? Plain::reduce(value) : Fast::reduce(value));
  }

  friend GROTHKIT_INLINE constexpr Unreduced operator+(const Unreduced& a, const Unreduced& b) {
    return {__builtin_is_constant_evaluated() ? Plain::add_wide(a.value, b.value) : Fast::add_wide(a.value, b.value)};
  }

  friend GROTHKIT_INLINE constexpr Unreduced operator-(const Unreduced& a, const Unreduced& b) {
    return {__builtin_is_constant_evaluated() ? Plain::subtract_wide(a.value, b.value)
                                              : Fast::subtract_wide(a.value, b.value)};
  }

  /// a - b - c, which must not be negative.
  static GROTHKIT_INLINE constexpr Unreduced less_parts(const Unreduced& a, const Unreduced& b, const Unreduced& c) {
    return {__builtin_is_constant_evaluated() ? Plain::less_parts(a.value, b.value, c.value)
                                              : Fast::less_parts(a.value, b.value, c.value)};
  }
};

/// K a + L b for small constants, K >= 0, with no copies and no negation.
template <int K, int L, class T>
GROTHKIT_INLINE constexpr T combination(const T& a, const T& b) {
  if constexpr (K != 1) {
    return combination<1, L>(times<K>(a), b);
  } else if constexpr (L == 1 || L == -1) {
    return L == 1 ? a + b : a - b;
  } else {
    return add_times<L>(a, b);
  }
}

template <Quadratic F>
struct Unreduced<F> {
  using Base = typename F::Base;
  using Part = Unreduced<Base>;
  static constexpr int n = F::non_residue;
  /// Whether the product of two unreduced sums is below pR.
  static constexpr bool roomy = Modulus<typename Base::Spec>::headroom >= 4;

  Part c0, c1;

  // Karatsuba: three products.
  static GROTHKIT_HOST_OUTLINE constexpr Unreduced product(const F& a, const F& b) {
    const Part real = Part::product(a.c0.montgomery(), b.c0.montgomery());
    const Part imaginary = Part::product(a.c1.montgomery(), b.c1.montgomery());
    const Part both = Part::product(sum(a.c0, a.c1), sum(b.c0, b.c1));
    return {combination<1, n>(real, imaginary),
            roomy ? Part::less_parts(both, real, imaginary) : both - real - imaginary};
  }

  static GROTHKIT_HOST_OUTLINE constexpr Unreduced square(const F& a) {
    if constexpr (n != -1) return product(a, a);
    return {Part::product(sum(a.c0, a.c1), (a.c0 - a.c1).montgomery()),
            Part::product(sum(a.c0, a.c0), a.c1.montgomery())};
  }

  GROTHKIT_INLINE constexpr F reduce() const { return {c0.reduce(), c1.reduce()}; }

  friend GROTHKIT_HOST_OUTLINE constexpr Unreduced operator+(const Unreduced& a, const Unreduced& b) {
    return {a.c0 + b.c0, a.c1 + b.c1};
  }

  friend GROTHKIT_HOST_OUTLINE constexpr Unreduced operator-(const Unreduced& a, const Unreduced& b) {
    return {a.c0 - b.c0, a.c1 - b.c1};
  }

 private:
  static GROTHKIT_INLINE constexpr typename Base::Int sum(const Base& a, const Base& b) {
    if constexpr (roomy) {
      return __builtin_is_constant_evaluated() ? Part::Plain::add_integers(a.montgomery(), b.montgomery())
                                               : Part::Fast::add_integers(a.montgomery(), b.montgomery());
    } else {
      return (a + b).montgomery();
    }
  }
};

}  // namespace grothkit::detail
