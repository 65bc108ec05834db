#pragma once

// What every backend must have, its optional ways to move memory, and copies between it and the host.

#include <fmt/format.h>

#include <concepts>
#include <cstddef>
#include <exception>
#include <grothkit/core/timer.hpp>
#include <grothkit/core/workers.hpp>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <type_traits>

namespace grothkit {

/// Memory that backend B owns, and a view of such memory.
template <class B, class T>
using BufferOf = typename B::template Buffer<T>;
template <class B, class T>
using SpanOf = typename B::template Span<T>;

/// Host memory that backend B can stream from, and the stream: `StreamOf<B, T>{backend, capacity}.next(chunk)` gives a
/// span of the chunk in the backend's memory, for the work that is queued before the next call.
template <class B, class T>
using HostArrayOf = typename B::template HostArray<T>;
template <class B, class T>
using StreamOf = typename B::template Stream<T>;

/// What every backend has: memory, host threads and a timeline. A backend is a cheap handle whose copies share them.
/// Work runs in the order it is given, and may still be running when a call returns.
template <class B>
concept BasicBackend = std::copy_constructible<B> && Timed<B> &&
                       requires(const B& backend, std::span<int> host, SpanOf<B, int> resident,
                                void (*produce)(std::size_t offset, std::span<int> chunk)) {
                         { backend.template allocate<int>(std::size_t{}) } -> std::same_as<BufferOf<B, int>>;
                         { backend.workers() } -> std::convertible_to<const Workers&>;
                         backend.template upload_async<int>(host, resident);
                         backend.template download<int>(resident, host);
                         backend.template fill<int>(resident, produce);
                         backend.template zero<int>(resident);
                         { backend.template allocate_host<int>(std::size_t{}) } -> std::same_as<HostArrayOf<B, int>>;
                         { StreamOf<B, int>{backend, std::size_t{}}.next(host) } -> std::same_as<SpanOf<B, const int>>;
                         { backend.available_memory() } -> std::same_as<std::optional<std::size_t>>;
                         backend.synchronize();
                       };

// A fast path is an optional member of a backend, which a concept names. Where a backend lacks it, the library does
// the same work through the required members. A derived backend inherits its base's fast paths like any other member.

/// Optional: `upload_staged<T>(from, to)` copies a large array from pageable memory faster than `upload_async` does.
template <class B, class T>
concept StagingBackend = BasicBackend<B> && requires(const B& backend, std::span<const T> from, SpanOf<B, T> to) {
  backend.template upload_staged<T>(from, to);
};

/// Optional: `upload_aside(values)` fills a new buffer without waiting for the queued work, and is done on return.
template <class B, class T>
concept AsideBackend = BasicBackend<B> && requires(const B& backend, std::span<const T> from) {
  { backend.upload_aside(from) } -> std::same_as<BufferOf<B, T>>;
};

/// Optional: `download_every(values, stride, count)` gives a host array of so many evenly spaced elements.
template <class B, class T>
concept SamplingBackend = BasicBackend<B> && requires(const B& backend, const T* values) {
  backend.download_every(values, std::size_t{}, std::size_t{});
};

/// Optional: `release_memory()` gives back the memory that the backend keeps for reuse.
template <class B>
concept CachingBackend = BasicBackend<B> && requires(const B& backend) { backend.release_memory(); };

/// Work that is written once for the host and the device: a small value whose `GROTHKIT_HD` member `run(i)` does one
/// item. A job whose items are long says how many are worth a host thread's while, as `static constexpr host_grain`.
template <class Job>
concept ItemJob = std::is_trivially_copyable_v<Job> && requires(const Job& job) { job.run(std::size_t{}); };

/// Optional: `run_each(count, job)` calls `job.run(i)` for each i below `count`, in any order, on the backend's memory.
template <class B, class Job>
concept JobBackend = BasicBackend<B> && ItemJob<Job> &&
                     requires(const B& backend, const Job& job) { backend.run_each(std::size_t{}, job); };

/// The element type of a host range, a backend buffer or a backend span.
template <class Array>
using ElementOf = std::remove_cvref_t<decltype(*std::declval<Array&>().data())>;

/// An array in the memory of backend B.
template <class Array, class B>
concept ResidentArray = std::convertible_to<const Array&, SpanOf<B, const ElementOf<Array>>>;

/// An array that backend B can read: one in its own memory, or a contiguous one on the host.
template <class Array, class B>
concept ArrayFor = ResidentArray<Array, B> || std::convertible_to<Array&, std::span<const ElementOf<Array>>>;

/// Copies a host array into a new buffer. `values` may change as soon as this returns.
template <BasicBackend B, std::ranges::contiguous_range Array>
BufferOf<B, ElementOf<const Array>> to_backend(const B& backend, const Array& values) {
  using T = ElementOf<const Array>;
  auto buffer = backend.template allocate<T>(values.size());
  backend.template upload_async<T>(values, buffer);
  backend.synchronize();
  return buffer;
}

/// Copies an array from the backend's memory, once the work that writes it is done.
template <BasicBackend B, ArrayFor<B> Array>
std::vector<ElementOf<Array>> to_host(const B& backend, const Array& values) {
  std::vector<ElementOf<Array>> result(values.size());
  backend.template download<ElementOf<Array>>(values, result);
  return result;
}

/// The first `count` elements of a host array, a backend buffer or a backend span, such as some of a key's bases.
template <class Array>
auto prefix(Array& values, std::size_t count) {
  if (count > values.size())
    throw InputError(fmt::format("an array of {} elements has no prefix of {}", values.size(), count));
  if constexpr (requires { values.first(count); }) {
    return values.first(count);
  } else if constexpr (requires { values.span(); }) {
    return values.span().first(count);
  } else {
    return std::span{values}.first(count);
  }
}

namespace detail {

/// An array that the host can read.
template <class Array>
concept OnHost = std::convertible_to<const Array&, std::span<const ElementOf<Array>>>;

/// Runs a job that points into host memory.
template <ItemJob Job>
void run_on_host(const Workers& workers, std::size_t count, const Job& job) {
  std::size_t grain = 2048;
  if constexpr (requires { Job::host_grain; }) grain = Job::host_grain;
  workers.for_ranges(count, grain, [&](std::size_t i, std::size_t end) {
    while (i < end) job.run(i++);
  });
}

/// Uploads an array that may be large and in pageable memory.
template <class T, BasicBackend B>
void upload_large(const B& backend, std::span<const T> from, SpanOf<B, T> to) {
  if constexpr (StagingBackend<B, T>) {
    backend.template upload_staged<T>(from, to);
  } else {
    backend.template upload_async<T>(from, to);
  }
}

/// Waits for the backend if an exception ends the scope: an upload may still be reading memory that the caller is about
/// to free.
template <BasicBackend B>
class WaitOnError {
 public:
  explicit WaitOnError(const B& backend) : backend_(backend) {}
  WaitOnError(const WaitOnError&) = delete;
  WaitOnError& operator=(const WaitOnError&) = delete;

  ~WaitOnError() {
    if (std::uncaught_exceptions() == exceptions_) return;
    try {
      backend_.synchronize();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the exception in flight is the one to report
    }
  }

 private:
  const B& backend_;
  int exceptions_ = std::uncaught_exceptions();
};

/// When it is destroyed, has a backend that keeps memory for reuse give that back.
template <BasicBackend B>
class MemoryReturn {
 public:
  explicit MemoryReturn(const B& backend) : backend_(new B(backend)) {}

 private:
  struct Release {
    void operator()(const B* owned) const noexcept try {
      const std::unique_ptr<const B> backend{owned};
      if constexpr (CachingBackend<B>) backend->release_memory();
    } catch (...) {  // NOLINT(bugprone-empty-catch): a device that has failed shows it in its next call
    }
  };

  std::unique_ptr<const B, Release> backend_;
};

/// An input as the backend sees it: the array itself if the backend can address it, otherwise an uploaded copy.
/// The owner must have waited for a result that depends on it before it goes out of scope.
template <BasicBackend B, class T>
class Resident {
 public:
  template <class Array>
  Resident(const B& backend, const Array& values) : guard_(backend) {
    if constexpr (std::convertible_to<const Array&, SpanOf<B, const T>>) {
      span_ = values;
    } else {
      const ScopedTimer timer{backend, "upload"};
      copy_ = backend.template allocate<T>(values.size());
      backend.template upload_async<T>(values, copy_);
      span_ = copy_;
    }
  }

  SpanOf<B, const T> span() const noexcept { return span_; }

 private:
  WaitOnError<B> guard_;
  BufferOf<B, T> copy_;
  SpanOf<B, const T> span_;
};

}  // namespace detail
}  // namespace grothkit
