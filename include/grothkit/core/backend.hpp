#pragma once

#include <concepts>
#include <cstddef>
#include <exception>
#include <grothkit/core/timer.hpp>
#include <grothkit/core/workers.hpp>
#include <ranges>
#include <span>
#include <type_traits>

namespace grothkit {

/// Memory that backend B owns, and a view of such memory.
template <class B, class T>
using BufferOf = typename B::template Buffer<T>;
template <class B, class T>
using SpanOf = typename B::template Span<T>;

/// What every backend has: memory, host threads and a timeline. A backend is a cheap handle whose copies share them.
/// Work runs in the order it is given, and may still be running when a call returns.
template <class B>
concept Backend = std::copy_constructible<B> && Timed<B> &&
                  requires(const B& backend, std::span<int> host, SpanOf<B, int> resident,
                           void (*produce)(std::size_t offset, std::span<int> chunk)) {
                    { backend.template allocate<int>(std::size_t{}) } -> std::same_as<BufferOf<B, int>>;
                    { backend.workers() } -> std::convertible_to<const Workers&>;
                    backend.template upload_async<int>(host, resident);
                    backend.template download<int>(resident, host);
                    backend.template fill<int>(resident, produce);
                    backend.synchronize();
                  };

/// The element type of a host range, a backend buffer or a backend span.
template <class Array>
using ElementOf = std::remove_cvref_t<decltype(*std::declval<Array&>().data())>;

/// An array that backend B can read: one in its own memory, or a contiguous one on the host.
template <class Array, class B>
concept ArrayFor = std::convertible_to<Array&, SpanOf<B, const ElementOf<Array>>> ||
                   std::convertible_to<Array&, std::span<const ElementOf<Array>>>;

/// Copies a host array into a new buffer. `values` may change as soon as this returns.
template <Backend B, std::ranges::contiguous_range Array>
BufferOf<B, ElementOf<const Array>> to_backend(const B& backend, const Array& values) {
  using T = ElementOf<const Array>;
  auto buffer = backend.template allocate<T>(values.size());
  backend.template upload_async<T>(values, buffer);
  backend.synchronize();
  return buffer;
}

/// Copies an array from the backend's memory, once the work that writes it is done.
template <Backend B, ArrayFor<B> Array>
std::vector<ElementOf<Array>> to_host(const B& backend, const Array& values) {
  std::vector<ElementOf<Array>> result(values.size());
  backend.template download<ElementOf<Array>>(values, result);
  return result;
}

namespace detail {

/// An input as the backend sees it: the array itself if the backend can address it, otherwise an uploaded copy.
/// The owner must have waited for a result that depends on it before it goes out of scope.
template <Backend B, class T>
class Resident {
 public:
  template <class Array>
  Resident(const B& backend, const Array& values) : backend_(backend) {
    if constexpr (std::convertible_to<const Array&, SpanOf<B, const T>>) {
      span_ = values;
    } else {
      const ScopedTimer timer{backend, "upload"};
      copy_ = backend.template allocate<T>(values.size());
      backend.template upload_async<T>(values, copy_);
      span_ = copy_;
    }
  }

  Resident(const Resident&) = delete;
  Resident& operator=(const Resident&) = delete;

  ~Resident() {
    if (std::uncaught_exceptions() == exceptions_) return;
    try {
      backend_.synchronize();  // the upload may still be reading memory that the caller is about to free
    } catch (...) {            // NOLINT(bugprone-empty-catch): the exception in flight is the one to report
    }
  }

  SpanOf<B, const T> span() const noexcept { return span_; }

 private:
  const B& backend_;
  int exceptions_ = std::uncaught_exceptions();
  BufferOf<B, T> copy_;
  SpanOf<B, const T> span_;
};

}  // namespace detail
}  // namespace grothkit
