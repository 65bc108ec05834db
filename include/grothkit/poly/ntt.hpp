#pragma once

// The number-theoretic transform [CT65] on any backend, and what a backend must have for it.

#include <fmt/format.h>

#include <bit>
#include <concepts>
#include <cstddef>
#include <grothkit/core/backend.hpp>
#include <grothkit/field/layout_backend.hpp>
#include <grothkit/poly/domain.hpp>
#include <span>
#include <vector>

namespace grothkit {

/// `forward` takes coefficients to the values at the domain's points; `inverse` takes them back.
enum class NttDirection { forward, inverse };

/// The index order of input and output. Bit-reversed order on one side saves a pass over the data, and a transform
/// to it followed by one from it needs no permutation at all.
enum class NttOrder { natural, natural_to_reversed, reversed_to_natural };

/// A backend that transforms arrays in its own memory, in place, and multiplies them element by element. `transform`
/// takes any number of arrays of the domain's size, one after another.
template <class B, class F>
concept PolynomialBackend =
    BasicBackend<B> && Prime<F> &&
    requires(const B& backend, const Domain<F>& domain, SpanOf<B, F> out, SpanOf<B, const F> in) {
      backend.template transform<F>(domain, out, NttDirection::forward, NttOrder::natural);
      backend.template multiply<F>(out, in, in);
      backend.template multiply_subtract<F>(out, in, in);
      backend.template subtract_reversed<F>(out, in, in, F{});
    };

namespace detail {

template <class F>
void require_domain_size(const Domain<F>& domain, std::size_t size) {
  if (size != domain.size())
    throw InputError(fmt::format("the domain has {} points but the array has {} values", domain.size(), size));
}

template <class F>
std::size_t batch_size(const Domain<F>& domain, std::size_t size) {
  if (size % domain.size() != 0)
    throw InputError(
        fmt::format("the domain has {} points but the array has {} values, which is no multiple", domain.size(), size));
  return size / domain.size();
}

/// What a backend may allocate to transform on a domain: half its size in twiddles, and the two tables of a coset's
/// factors, which have about the square root of its size each.
template <Prime F>
constexpr std::size_t ntt_table_bytes(std::size_t size) {
  return sizeof(F) * (size / 2 + (std::size_t{4} << (std::bit_width(size) / 2)));
}

/// The most direct view of a foreign array for a transform. A transform is linear, so the Montgomery factor passes
/// through it, and plain numbers need no conversion.
template <Prime F>
Strided<F> as_stored(Strided<F> array) {
  array.format.form = NumberForm::montgomery;
  return array;
}

template <class B, class F, class Array>
concept TransformsInPlace = LayoutBackend<B> && std::convertible_to<Array&, SpanOf<B, ElementOf<Array>>> &&
                            requires(const B& backend, const Domain<F>& domain, SpanOf<B, ElementOf<Array>> values) {
                              backend.template transform<F>(domain, values, NttDirection::forward, NttOrder::natural);
                            };

/// Takes any array to the backend's `transform`, and the result back.
template <class B, class F, class Array>
void transform_anywhere(const B& backend, const Domain<F>& domain, Array& values, NttDirection direction,
                        NttOrder order) {
  using T = ElementOf<Array>;
  if (batch_size(domain, values.size()) == 0) return;
  if constexpr (std::convertible_to<Array&, SpanOf<B, F>>) {
    backend.template transform<F>(domain, values, direction, order);
  } else if constexpr (!Foreign<T>) {
    auto copy = to_backend(backend, values);
    backend.template transform<F>(domain, copy, direction, order);
    backend.template download<F>(copy, values);
  } else if constexpr (TransformsInPlace<B, F, Array>) {
    const SpanOf<B, T> span = values;
    backend.template transform<F>(domain, span, direction, order);
  } else if constexpr (ImportingBackend<B, F>) {
    const WaitOnError<B> guard{backend};
    const Strided<F> array = as_stored(strided_for<B>(values));
    BufferOf<B, F> copy = backend.import_array(array);
    backend.template transform<F>(domain, copy, direction, order);
    backend.template export_array<F>(copy, array);
    if (!array.resident) backend.synchronize();
  } else if constexpr (OnHost<Array>) {
    const Strided<F> array = as_stored(strided(values.data(), values.size()));
    std::vector<F> copy(array.size);
    for (std::size_t i = 0; i < array.size; ++i) copy[i] = array.get(i);
    transform_anywhere(backend, domain, copy, direction, order);
    backend.synchronize();
    for (std::size_t i = 0; i < array.size; ++i) array.set(i, copy[i]);
  } else {
    std::vector<T> copy = to_host(backend, values);
    transform_anywhere(backend, domain, copy, direction, order);
    backend.template upload_async<T>(copy, values);
    backend.synchronize();
  }
}

}  // namespace detail

/// An array that a transform on backend B may overwrite: of F, or of a type whose `Layout` holds one.
template <class Array, class B, class F>
concept MutableArrayFor =
    std::same_as<ValueOf<ElementOf<Array>>, F> && (std::convertible_to<Array&, SpanOf<B, ElementOf<Array>>> ||
                                                   std::convertible_to<Array&, std::span<ElementOf<Array>>>);

/// Replaces coefficients by the polynomial's values on `domain`, which may be a coset. An array in the backend's memory
/// is transformed in the backend's order of work, with no wait; a host array is done when the call returns.
template <Prime F, PolynomialBackend<F> B, MutableArrayFor<B, F> Array>
void ntt(const B& backend, const Domain<F>& domain, Array&& values, NttOrder order = NttOrder::natural) {
  detail::require_domain_size(domain, values.size());
  detail::transform_anywhere(backend, domain, values, NttDirection::forward, order);
}

/// Replaces values on `domain` by the coefficients of the polynomial through them.
template <Prime F, PolynomialBackend<F> B, MutableArrayFor<B, F> Array>
void inverse_ntt(const B& backend, const Domain<F>& domain, Array&& values, NttOrder order = NttOrder::natural) {
  detail::require_domain_size(domain, values.size());
  detail::transform_anywhere(backend, domain, values, NttDirection::inverse, order);
}

/// Transforms any number of arrays of the domain's size, which lie one after another in `values`.
template <Prime F, PolynomialBackend<F> B, MutableArrayFor<B, F> Array>
void ntt_batch(const B& backend, const Domain<F>& domain, Array&& values,
               NttDirection direction = NttDirection::forward, NttOrder order = NttOrder::natural) {
  detail::transform_anywhere(backend, domain, values, direction, order);
}

}  // namespace grothkit
