#pragma once

// Field elements that the device's kernels pass from one multiplication to the next without reducing them fully.

#include <cstdint>
#include <grothkit/field/prime_field.hpp>

namespace grothkit::detail {

/// An element that can only be multiplied or reduced. In general it is just the element.
template <class F>
struct Loose {
  F value;

  /// a + b, or a - b.
  static GROTHKIT_INLINE Loose sum(const F& a, const F& b, bool subtract) { return {a + (subtract ? -b : b)}; }
  static GROTHKIT_INLINE Loose difference(const F& a, const F& b) { return {a - b}; }

  GROTHKIT_INLINE Loose operator*(const Loose& other) const { return {value * other.value}; }
  GROTHKIT_INLINE Loose square() const { return {value.square()}; }
  GROTHKIT_INLINE F reduced() const { return value; }
};

/// With room above the modulus, it is any number up to 2p. That spares the last subtraction of each operation.
template <Prime F>
  requires LooseSpec<typename F::Spec>
struct Loose<F> {
  F value;  ///< not always canonical

  static GROTHKIT_INLINE Loose sum(const F& a, const F& b, bool subtract) {
    const Int negated = Arithmetic::template loose_negate<1>(b.montgomery());
    Int term;
    GROTHKIT_UNROLL
    for (unsigned i = 0; i < Int::limb_count; ++i)
      term.limbs[i] = subtract ? negated.limbs[i] : b.montgomery().limbs[i];
    return of(Arithmetic::loose_add(a.montgomery(), term));
  }

  static GROTHKIT_INLINE Loose difference(const F& a, const F& b) { return sum(a, b, true); }

  GROTHKIT_INLINE Loose operator-() const { return of(Arithmetic::template loose_negate<2>(form())); }
  GROTHKIT_INLINE Loose operator*(const Loose& other) const {
    return of(Arithmetic::loose_multiply(form(), other.form()));
  }
  GROTHKIT_INLINE Loose square() const { return of(Arithmetic::loose_square(form())); }

  static GROTHKIT_INLINE Loose dot(const Loose& a, const Loose& b, const Loose& c, const Loose& d) {
    return of(Arithmetic::loose_dot(a.form(), b.form(), c.form(), d.form()));
  }

  /// For a product, which is below 2p.
  GROTHKIT_INLINE F reduced() const { return of(Arithmetic::reduce(form())).value; }

 private:
  using Arithmetic = PtxArithmetic<typename F::Spec>;
  using Int = typename F::Int;

  static GROTHKIT_INLINE Loose of(const Int& form) { return {F::from_montgomery_unchecked(form)}; }
  GROTHKIT_INLINE const Int& form() const { return value.montgomery(); }
};

/// True if the elements are equal or either is zero, and seldom otherwise.
template <class F>
GROTHKIT_INLINE bool may_be_equal_or_zero(const F& a, const F& b) {
  if constexpr (Prime<F>) {
    const auto low = [](const F& value) { return static_cast<std::uint32_t>(value.montgomery().limbs[0]); };
    return low(a) == low(b) || low(a) == 0 || low(b) == 0;
  } else {
    return a == b || a.is_zero() || b.is_zero();
  }
}

}  // namespace grothkit::detail
