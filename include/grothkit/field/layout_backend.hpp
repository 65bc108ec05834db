#pragma once

// How a backend reads arrays of other libraries' types, which have a `Layout`. It may read them in place, or convert
// them in its own memory. If it does neither, the host converts them.

#include <concepts>
#include <cstddef>
#include <grothkit/core/backend.hpp>
#include <grothkit/field/detail/strided.hpp>
#include <span>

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
      copy_ = convert(backend, values);
      span_ = copy_;
    }
  }

  SpanOf<B, const V> span() const noexcept { return span_; }

 private:
  template <class Array>
  static BufferOf<B, V> convert(const B& backend, const Array& values) {
    if constexpr (ImportingBackend<B, V>) {
      return backend.import_array(strided_for<B>(values));
    } else if constexpr (OnHost<Array>) {
      const Strided<V> all = strided(values.data(), values.size());
      auto copy = backend.template allocate<V>(all.size);
      backend.template fill<V>(copy, [&](std::size_t offset, std::span<V> chunk) {
        for (V& value : chunk) value = all.get(offset++);
      });
      return copy;
    } else {
      return convert(backend, to_host(backend, values));
    }
  }

  BufferOf<B, V> copy_;
  SpanOf<B, const V> span_;
};

}  // namespace detail
}  // namespace grothkit
