#pragma once

// One thread's work in each operation on vectors, on the host or a device. No job needs its threads to meet, so none
// uses shared memory: a long chain of dependent steps is cut into shares, whose results are a shorter vector of the
// same kind.
//
// Elements are copied whole before use, which on a device loads 16 bytes at a time. A job reads an element before it
// writes the same place, so its output may be its input.

#include <cstddef>
#include <grothkit/core/sizes.hpp>
#include <grothkit/field/field.hpp>
#include <grothkit/poly/detail/ntt_pass.hpp>
#include <utility>

namespace grothkit::detail {

/// Deals out `size` elements. They lie in rows of `width`, and a share is one column of `length` such rows. With a
/// width of 1 the shares are runs, which suits a host thread. With a large one, neighbouring threads of a device touch
/// neighbouring elements at every step.
struct Shares {
  std::size_t size = 0, width = 1, length = 1;

  struct Share {
    std::size_t first, count, step;

    GROTHKIT_INLINE std::size_t operator[](std::size_t k) const { return first + k * step; }
  };

  /// None of them is empty.
  std::size_t count() const { return size / (width * length) * width + lesser(width, size % (width * length)); }

  GROTHKIT_INLINE Share operator[](std::size_t i) const {
    const std::size_t first = i + i / width * width * (length - 1);
    return {first, first + (length - 1) * width < size ? length : ceil_div(size - first, width), width};
  }

  /// How far apart the shares start, if they are runs or there is only one for each column.
  std::size_t spacing() const { return width == 1 ? length : 1; }
};

// Element by element.

template <class Function, class Out, class... In>
struct MapJob {
  Function function;
  Out* out;
  const void* inputs[sizeof...(In)];

  GROTHKIT_INLINE void run(std::size_t i) const { out[i] = apply(i, std::index_sequence_for<In...>{}); }

  template <std::size_t... K>
  GROTHKIT_INLINE Out apply(std::size_t i, std::index_sequence<K...> /*inputs*/) const {
    return function(static_cast<In>(static_cast<const In*>(inputs[K])[i])...);
  }
};

template <class F>
struct Unchanged {
  GROTHKIT_INLINE F operator()(const F& a) const { return a; }
};

template <class F>
struct PlusConstant {
  F constant;
  GROTHKIT_INLINE F operator()(const F& a) const { return a + constant; }
};

template <class F>
struct TimesConstant {
  F constant;
  GROTHKIT_INLINE F operator()(const F& a) const { return a * constant; }
};

template <class F>
struct Difference {
  GROTHKIT_INLINE F operator()(const F& a, const F& b) const { return a - b; }
};

template <class F>
struct ReplaceAtZero {
  F replacement;
  GROTHKIT_INLINE F operator()(const F& a, const F& mark) const { return mark.is_zero() ? replacement : a; }
};

// Steps, which take a running value and an element to the next running value. `start()` is the value before any, and
// `over(k)` is the step for results that each stand for k elements.

template <class F>
struct SumStep {
  static GROTHKIT_INLINE F start() { return F{}; }
  GROTHKIT_INLINE F operator()(const F& a, const F& b) const { return a + b; }
  SumStep over(std::size_t /*elements*/) const { return *this; }
};

template <class F>
struct ProductStep {
  static GROTHKIT_INLINE F start() { return F::one(); }
  GROTHKIT_INLINE F operator()(const F& a, const F& b) const { return a * b; }
  ProductStep over(std::size_t /*elements*/) const { return *this; }
};

/// Horner's rule, from the last element down.
template <class F>
struct HornerStep {
  F point;

  static GROTHKIT_INLINE F start() { return F{}; }
  GROTHKIT_INLINE F operator()(const F& a, const F& b) const { return a * point + b; }
  HornerStep over(std::size_t elements) const { return {pow(point, elements)}; }
};

template <class F>
struct Fraction {
  F numerator, denominator;
};

/// Adds fractions and never cancels, so the result's denominator is the product of all.
template <class F>
struct FractionStep {
  static GROTHKIT_INLINE Fraction<F> start() { return {F{}, F::one()}; }
  GROTHKIT_INLINE Fraction<F> operator()(const Fraction<F>& a, const Fraction<F>& b) const {
    return {a.numerator * b.denominator + b.numerator * a.denominator, a.denominator * b.denominator};
  }
  FractionStep over(std::size_t /*elements*/) const { return *this; }
};

// A share at a time.

/// totals[i] is the result of the steps over share i, from its last element down.
template <class T, class Step>
struct FoldJob {
  Step step;
  Shares shares;
  const T* in;
  T* totals;

  GROTHKIT_INLINE void run(std::size_t i) const {
    const Shares::Share share = shares[i];
    T total = in[share[share.count - 1]];
    GROTHKIT_NO_UNROLL
    for (std::size_t k = share.count - 1; k-- > 0;) total = step(total, T{in[share[k]]});
    totals[i] = total;
  }
};

template <class F>
struct InnerProductJob {
  Shares shares;
  const F *a, *b;
  F* totals;

  GROTHKIT_INLINE void run(std::size_t i) const {
    const Shares::Share share = shares[i];
    F total{};
    GROTHKIT_NO_UNROLL
    for (std::size_t k = 0; k < share.count; ++k) total = total + F{a[share[k]]} * F{b[share[k]]};
    totals[i] = total;
  }
};

/// Writes the running values over share i. `carries[i]` is the one before it if `carried`, and becomes the one after.
template <class F, class Step>
struct ScanJob {
  Step step;
  Shares shares;
  const F* in;
  F *out, *carries;
  bool carried, inclusive, downward;

  GROTHKIT_INLINE void run(std::size_t i) const {
    const Shares::Share share = shares[i];
    F value = carried ? F{carries[i]} : Step::start();
    GROTHKIT_NO_UNROLL
    for (std::size_t k = 0; k < share.count; ++k) {
      const std::size_t place = share[downward ? share.count - 1 - k : k];
      const F next = step(value, F{in[place]});
      out[place] = inclusive ? next : value;
      value = next;
    }
    carries[i] = value;
  }
};

/// Fills share i with a geometric sequence from `starts[i]`, or from `first` if there are no starts.
template <class F>
struct PowersJob {
  F first, ratio;
  Shares shares;
  const F* starts;
  F* out;

  GROTHKIT_INLINE void run(std::size_t i) const {
    const Shares::Share share = shares[i];
    F value = starts == nullptr ? first : F{starts[i]};
    out[share[0]] = value;
    GROTHKIT_NO_UNROLL
    for (std::size_t k = 1; k < share.count; ++k) out[share[k]] = value = value * ratio;
  }
};

/// Inverts a share with one inversion [Mon87]. `products` may be `out`, but not `in`.
template <class F>
struct InvertJob {
  Shares shares;
  const F* in;
  F *products, *out;

  GROTHKIT_INLINE void run(std::size_t i) const {
    const Shares::Share share = shares[i];
    F product = F::one();
    GROTHKIT_NO_UNROLL
    for (std::size_t k = 0; k < share.count; ++k) {
      const F value = in[share[k]];
      products[share[k]] = product;
      if (!value.is_zero()) product = product * value;
    }
    product = product.inverse();
    GROTHKIT_NO_UNROLL
    for (std::size_t k = share.count; k-- > 0;) {
      const F value = in[share[k]];
      out[share[k]] = value.is_zero() ? value : product * F{products[share[k]]};
      if (!value.is_zero()) product = product * value;
    }
  }
};

/// totals[i] is the sum over share i of value / (1 - t), where t runs from `starts[i]` with that ratio.
template <class F>
struct BarycentricJob {
  F ratio;
  Shares shares;
  const F *values, *starts;
  Fraction<F>* totals;

  GROTHKIT_INLINE void run(std::size_t i) const {
    const Shares::Share share = shares[i];
    Fraction<F> total = FractionStep<F>::start();
    F t = starts[i];
    GROTHKIT_NO_UNROLL
    for (std::size_t k = 0; k < share.count; ++k, t = t * ratio)
      total = FractionStep<F>{}(total, {values[share[k]], F::one() - t});
    totals[i] = total;
  }
};

/// Swaps elements with their bit-reversed places, tile by tile. A tile has the indices with the same middle bits: 16
/// runs of 16 elements, whose mirror images are another such tile. So both sides of the swaps fill whole cache lines.
template <class F>
struct BitReverseJob {
  F* values;
  unsigned bits;

  GROTHKIT_INLINE void run(std::size_t i) const {
    const unsigned edge = lesser(4U, bits / 2), inner = bits - 2 * edge;
    const std::size_t mask = (std::size_t{1} << edge) - 1, middle = i >> 2 * edge;
    const std::size_t own = (reverse_bits(i >> edge & mask, edge) << inner | middle) << edge | (i & mask);
    const std::size_t other = reverse_bits(own, bits), other_middle = reverse_bits(middle, inner);
    if (middle == other_middle ? own >= other : middle > other_middle) return;
    const F value = values[own];
    values[own] = F{values[other]};
    values[other] = value;
  }
};

}  // namespace grothkit::detail
