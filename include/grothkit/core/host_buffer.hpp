#pragma once

// The CPU backend's buffer.

#include <fmt/format.h>

#include <cstddef>
#include <cstdlib>
#include <grothkit/core/host_memory.hpp>
#include <grothkit/core/sizes.hpp>
#include <memory>
#include <span>
#include <type_traits>

namespace grothkit {

/// A move-only array on the host whose elements start out unset, so that allocating it touches no pages.
template <class T>
  requires std::is_trivially_copyable_v<T>
class HostBuffer {
 public:
  HostBuffer() = default;

  explicit HostBuffer(std::size_t size) : size_(size) {
    if (size == 0) return;
    const std::size_t bytes = detail::checked_bytes<T>(size);
    const std::size_t alignment = bytes >= 8_MiB ? 2_MiB : 64;
    data_.reset(static_cast<T*>(std::aligned_alloc(alignment, detail::ceil_div(bytes, alignment) * alignment)));
    if (!data_) throw ShortageError(fmt::format("cannot allocate {} of host memory", format_bytes(bytes)));
    detail::prefer_huge_pages(data_.get(), bytes);
  }

  T* data() noexcept { return data_.get(); }
  const T* data() const noexcept { return data_.get(); }
  std::size_t size() const noexcept { return data_ ? size_ : 0; }
  bool empty() const noexcept { return size() == 0; }

  std::span<T> span() noexcept { return {data(), size()}; }
  std::span<const T> span() const noexcept { return {data(), size()}; }

  T* begin() noexcept { return data(); }
  T* end() noexcept { return data() + size(); }
  const T* begin() const noexcept { return data(); }
  const T* end() const noexcept { return data() + size(); }
  T& operator[](std::size_t i) noexcept { return data()[i]; }
  const T& operator[](std::size_t i) const noexcept { return data()[i]; }

 private:
  struct Free {
    void operator()(T* memory) const noexcept { std::free(memory); }
  };

  std::unique_ptr<T, Free> data_;
  std::size_t size_ = 0;
};

}  // namespace grothkit
