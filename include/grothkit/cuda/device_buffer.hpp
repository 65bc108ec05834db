#pragma once

// The GPU backend's buffer and span.

#include <fmt/format.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <grothkit/cuda/detail/device_queue.hpp>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace grothkit {

/// A view of device memory. It has no iterators, so it cannot be mistaken for a host range.
template <class T>
class DeviceSpan {
 public:
  DeviceSpan() = default;

  /// Over any device allocation. Kernels load 16 bytes at a time, so the pointer must be aligned as T is.
  explicit DeviceSpan(T* data, std::size_t size) : data_(data), size_(size) {
    if (reinterpret_cast<std::uintptr_t>(data) % alignof(T) != 0)
      throw InputError(fmt::format("a device pointer must be aligned to {} bytes", alignof(T)));
  }

  template <class U>
    requires std::same_as<const U, T>
  DeviceSpan(DeviceSpan<U> other)  // NOLINT(google-explicit-constructor)
      noexcept
      : data_(other.data()), size_(other.size()) {}

  T* data() const noexcept { return data_; }
  std::size_t size() const noexcept { return size_; }
  bool empty() const noexcept { return size_ == 0; }

  DeviceSpan subspan(std::size_t offset, std::size_t count) const {
    if (offset > size_ || count > size_ - offset)
      throw InputError(fmt::format("{} elements from {} lie outside a device array of {}", count, offset, size_));
    return DeviceSpan{data_ + offset, count};
  }

  DeviceSpan first(std::size_t count) const { return subspan(0, count); }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

/// A move-only array on a device, from `Cuda::allocate`. It is freed in the order of its backend's stream, so it may be
/// destroyed while work there still uses it, and it may outlive the backend.
template <class T>
  requires std::is_trivially_copyable_v<T>
class DeviceBuffer {
 public:
  DeviceBuffer() = default;

  DeviceBuffer(const std::shared_ptr<const detail::DeviceQueue>& queue, std::size_t size,
               detail::Pool pool = detail::Pool::queued)
      : data_(nullptr, Release{queue}), size_(size) {
    if (size == 0) return;
    const std::size_t bytes = detail::checked_bytes<T>(size);
    data_.reset(static_cast<T*>(pool == detail::Pool::aside ? queue->allocate_aside(bytes) : queue->allocate(bytes)));
  }

  T* data() noexcept { return data_.get(); }
  const T* data() const noexcept { return data_.get(); }
  std::size_t size() const noexcept { return data_ ? size_ : 0; }
  bool empty() const noexcept { return size() == 0; }

  DeviceSpan<T> span() { return DeviceSpan<T>{data(), size()}; }
  DeviceSpan<const T> span() const { return DeviceSpan<const T>{data(), size()}; }
  operator DeviceSpan<T>() { return span(); }              // NOLINT(google-explicit-constructor)
  operator DeviceSpan<const T>() const { return span(); }  // NOLINT(google-explicit-constructor)

 private:
  struct Release {
    std::shared_ptr<const detail::DeviceQueue> queue;
    void operator()(T* memory) const noexcept { queue->release(memory); }
  };

  std::unique_ptr<T, Release> data_;
  std::size_t size_ = 0;
};

}  // namespace grothkit
