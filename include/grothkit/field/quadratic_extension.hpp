#pragma once

// The field Fq2, in which the coordinates of G2 lie.

#include <concepts>
#include <grothkit/field/prime_field.hpp>

namespace grothkit {

/// c0 + c1 u, with u^2 = NonResidue, a small non-square of the base field.
template <Prime B, int NonResidue>
struct QuadraticExtension : detail::FieldOperators<QuadraticExtension<B, NonResidue>> {
  using Base = B;
  static constexpr int non_residue = NonResidue;

  static_assert(detail::is_non_square(NonResidue, Base::modulus),
                "the non-residue is a square in the base field: check it and the modulus");

  Base c0, c1;

  constexpr QuadraticExtension() = default;
  GROTHKIT_INLINE constexpr QuadraticExtension(const Base& real, const Base& imaginary) : c0(real), c1(imaginary) {}

  static GROTHKIT_INLINE constexpr QuadraticExtension zero() { return {}; }
  static GROTHKIT_INLINE constexpr QuadraticExtension one() { return {Base::one(), Base{}}; }

  template <RandomWords Random>
  static QuadraticExtension random(Random& random) {
    return {Base::random(random), Base::random(random)};
  }

  GROTHKIT_INLINE constexpr bool is_zero() const { return c0.is_zero() && c1.is_zero(); }
  GROTHKIT_INLINE constexpr bool is_canonical() const { return c0.is_canonical() && c1.is_canonical(); }

  friend GROTHKIT_INLINE constexpr bool operator==(const QuadraticExtension& a, const QuadraticExtension& b) {
    return a.c0 == b.c0 && a.c1 == b.c1;
  }

  friend GROTHKIT_HOST_LEAF constexpr QuadraticExtension operator+(const QuadraticExtension& a,
                                                                   const QuadraticExtension& b) {
    return {a.c0 + b.c0, a.c1 + b.c1};
  }

  friend GROTHKIT_HOST_LEAF constexpr QuadraticExtension operator-(const QuadraticExtension& a,
                                                                   const QuadraticExtension& b) {
    return {a.c0 - b.c0, a.c1 - b.c1};
  }

  // Four products and two reductions: the word multiplications of Karatsuba's three and three, without its additions.
  friend GROTHKIT_INLINE constexpr QuadraticExtension operator*(const QuadraticExtension& a,
                                                                const QuadraticExtension& b) {
    return {Base::dot(a.c0, b.c0, detail::times<NonResidue>(a.c1), b.c1), Base::dot(a.c0, b.c1, a.c1, b.c0)};
  }

  friend GROTHKIT_INLINE constexpr QuadraticExtension operator*(const QuadraticExtension& a, const Base& k) {
    return {a.c0 * k, a.c1 * k};
  }

  // (c0 + c1)(c0 + N c1) = c0^2 + N c1^2 + (N + 1) c0 c1
  GROTHKIT_INLINE constexpr QuadraticExtension square() const {
    const Base cross = c0 * c1;
    Base real = (c0 + c1) * detail::add_times<NonResidue>(c0, c1);
    if constexpr (NonResidue != -1) real = detail::add_times<-(NonResidue + 1)>(real, cross);
    return {real, cross + cross};
  }

  static GROTHKIT_INLINE constexpr QuadraticExtension dot(const QuadraticExtension& a, const QuadraticExtension& b,
                                                          const QuadraticExtension& c, const QuadraticExtension& d) {
    return a * b + c * d;
  }

  /// The p-th power.
  GROTHKIT_INLINE constexpr QuadraticExtension conjugate() const { return {c0, -c1}; }

  /// The product with the conjugate.
  GROTHKIT_INLINE constexpr Base norm() const { return Base::dot(c0, c0, detail::times<-NonResidue>(c1), c1); }

  /// The inverse, or zero for zero.
  GROTHKIT_INLINE constexpr QuadraticExtension inverse() const { return conjugate() * norm().inverse(); }
};

/// An instance of `QuadraticExtension`.
template <class F>
concept Quadratic = std::same_as<F, QuadraticExtension<typename F::Base, F::non_residue>>;

namespace detail {

template <class F>
struct PrimeSubfield {
  using Type = F;
};
template <Quadratic F>
struct PrimeSubfield<F> {
  using Type = typename F::Base;
};

}  // namespace detail
}  // namespace grothkit
