#pragma once

// What all fields have in common: the concept, powers, and batch inversion [Mon87].

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/bigint.hpp>
#include <ranges>
#include <span>
#include <vector>

namespace grothkit {

/// A prime field or an extension. A value-initialised element is zero, and so is the inverse of zero.
template <class F>
concept Field = std::regular<F> && requires(const F& a) {
  { F::one() } -> std::same_as<F>;
  { a + a } -> std::same_as<F>;
  { a - a } -> std::same_as<F>;
  { (a * a) } -> std::same_as<F>;
  { -a } -> std::same_as<F>;
  { a.square() } -> std::same_as<F>;
  { a.inverse() } -> std::same_as<F>;
  { a.is_zero() } -> std::same_as<bool>;
};

/// base^exponent, with 0^0 = 1. The time depends on the exponent.
template <class F, std::size_t N>
GROTHKIT_INLINE constexpr F pow(const F& base, const BigInt<N>& exponent)
  requires requires { base.square(); }
{
  F result = F::one();
  GROTHKIT_NO_UNROLL
  for (unsigned i = exponent.bit_width(); i-- > 0;) {
    result = result.square();
    if (exponent.bit(i)) result = result * base;
  }
  return result;
}

template <Field F>
GROTHKIT_INLINE constexpr F pow(const F& base, std::uint64_t exponent) {
  return pow(base, BigInt<1>{{exponent}});
}

/// Inverts every element with one inversion and three multiplications each. Zeros stay zero.
template <std::ranges::contiguous_range Values, Field F = std::ranges::range_value_t<Values>>
void batch_invert(Values&& elements) {
  const std::span<F> values = elements;
  std::vector<F> prefixes(values.size());
  F product = F::one();
  for (std::size_t i = 0; i < values.size(); ++i) {
    prefixes[i] = product;
    if (!values[i].is_zero()) product = product * values[i];
  }
  product = product.inverse();
  for (std::size_t i = values.size(); i-- > 0;) {
    if (values[i].is_zero()) continue;
    const F inverse = product * prefixes[i];
    product = product * values[i];
    values[i] = inverse;
  }
}

namespace detail {

/// Keeps what is computed from a value out of constant evaluation, which GCC tries unasked and for seconds.
template <class T>
T at_run_time(T value) {
  return value;
}

/// K * value by additions, for the small constants of towers and formulas.
template <int K, class F>
GROTHKIT_INLINE constexpr F times(const F& value) {
  if constexpr (K < 0) {
    return -times<-K>(value);
  } else if constexpr (K == 0) {
    return F{};
  } else if constexpr (K == 1) {
    return value;
  } else if constexpr (K == 2) {
    return value + value;
  } else if constexpr (K % 2 == 1) {
    return times<K - 1>(value) + value;
  } else {
    const F half = times<K / 2>(value);
    return half + half;
  }
}

/// a + K * b, with no negation when K is negative.
template <int K, class F>
GROTHKIT_INLINE constexpr F add_times(const F& a, const F& b) {
  if constexpr (K < 0) {
    return a - times<-K>(b);
  } else {
    return a + times<K>(b);
  }
}

/// The operators that follow from +, -, * and `inverse`.
template <class F>
struct FieldOperators {
  friend GROTHKIT_INLINE constexpr F& operator+=(F& a, const F& b) { return a = a + b; }
  friend GROTHKIT_INLINE constexpr F& operator-=(F& a, const F& b) { return a = a - b; }
  friend GROTHKIT_INLINE constexpr F& operator*=(F& a, const F& b) { return a = a * b; }
  friend GROTHKIT_INLINE constexpr F operator/(const F& a, const F& b) { return a * b.inverse(); }
  friend GROTHKIT_INLINE constexpr F operator-(const F& a) { return F{} - a; }
};

}  // namespace detail
}  // namespace grothkit
