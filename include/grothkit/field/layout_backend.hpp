#pragma once

// How a backend reads arrays of other libraries' types, which have a `Layout`. It may read them in place, or convert
// them in its own memory. If it does neither, the host converts them.

#include <concepts>
#include <cstddef>
#include <grothkit/core/backend.hpp>
#include <grothkit/field/detail/strided.hpp>
#include <span>
#include <vector>

namespace grothkit {

using detail::Strided;

/// Optional: with `takes_layouts` set, `start_msm` and `transform` are given spans of the foreign type itself, if they
/// accept them.
template <class B>
concept LayoutBackend = BasicBackend<B> && B::takes_layouts;

/// Optional: `import_array(array)` converts a `Strided<V>` into a new buffer. For field elements there must also be
/// `export_array<V>(span, array)`, which converts back.
template <class B, class V>
concept ImportingBackend = BasicBackend<B> && requires(const B& backend, const Strided<V>& array) {
  { backend.import_array(array) } -> std::same_as<BufferOf<B, V>>;
};

namespace detail {

/// A copy of an array as elements of the library's own type V. An upload from a host array may still be under way.
template <class V, BasicBackend B, class Array>
BufferOf<B, V> converted_copy(const B& backend, const Array& values) {
  if constexpr (ImportingBackend<B, V>) {
    return backend.import_array(strided_for<B>(values));
  } else if constexpr (OnHost<Array>) {
    const Strided<V> all = strided(values.data(), values.size());
    auto copy = backend.template allocate<V>(all.size);
    backend.template fill<V>(copy, [&](std::size_t offset, std::span<V> chunk) {
      backend.workers().for_ranges(chunk.size(), 4096, [&](std::size_t i, std::size_t end) {
        for (; i < end; ++i) chunk[i] = all.get(offset + i);
      });
    });
    return copy;
  } else {
    return converted_copy<V>(backend, to_host(backend, values));
  }
}

/// An array as elements of the library's own type V in a backend's memory: itself if it is that already, and otherwise
/// a converted copy.
template <BasicBackend B, class V>
class Converted {
 public:
  template <class Array>
  Converted([[maybe_unused]] const B& backend, const Array& values) {
    if constexpr (!Foreign<ElementOf<Array>> && ResidentArray<Array, B>) {
      span_ = values;
    } else {
      copy_ = converted_copy<V>(backend, values);
      span_ = copy_;
    }
  }

  SpanOf<B, const V> span() const noexcept { return span_; }

 private:
  BufferOf<B, V> copy_;
  SpanOf<B, const V> span_;
};

}  // namespace detail

/// `to_backend<V>(backend, values)` converts an array whose `Layout` holds a V, on the host or in the backend's memory,
/// into a new buffer of V. `values` may change as soon as this returns.
template <class V, BasicBackend B, ArrayFor<B> Array>
  requires std::same_as<ValueOf<ElementOf<Array>>, V>
BufferOf<B, V> to_backend(const B& backend, const Array& values) {
  const detail::WaitOnError<B> guard{backend};
  BufferOf<B, V> copy = detail::converted_copy<V>(backend, values);
  backend.synchronize();
  return copy;
}

/// The way back for field elements: writes them into a host array whose `Layout` holds them, and leaves its other
/// bytes as they were.
template <BasicBackend B, ResidentArray<B> From, class To, Prime F = ElementOf<From>>
  requires std::convertible_to<To&, std::span<ElementOf<To>>> && std::same_as<ValueOf<ElementOf<To>>, F>
void to_host(const B& backend, const From& values, To&& to) {
  detail::require_same_size(values.size(), to.size(), "a copy");
  const Strided<F> array = detail::strided_for<B>(to);
  if constexpr (ImportingBackend<B, F>) {
    const detail::WaitOnError<B> guard{backend};
    backend.template export_array<F>(values, array);
    backend.synchronize();
  } else {
    const std::vector<F> copy = to_host(backend, values);
    backend.workers().for_ranges(copy.size(), 4096, [&](std::size_t i, std::size_t end) {
      for (; i < end; ++i) array.set(i, copy[i]);
    });
  }
}

}  // namespace grothkit
