#pragma once

// Allocating and copying large arrays on the host.

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <grothkit/core/sizes.hpp>
#include <grothkit/core/workers.hpp>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace grothkit::detail {

/// Asks for huge pages, which spare a large array most of its page faults and TLB misses. It touches no memory.
inline void prefer_huge_pages(void* memory, std::size_t bytes) noexcept {
  if (bytes >= 4_MiB && std::align(2_MiB, 2_MiB, memory, bytes) != nullptr)
    ::madvise(memory, bytes - bytes % 2_MiB, MADV_HUGEPAGE);
}

template <class T>
void prefetch(const T* object) noexcept {
  for (std::size_t byte = 0; byte < sizeof(T); byte += 64)
    __builtin_prefetch(reinterpret_cast<const char*>(object) + byte);
}

/// `values.reserve(capacity)`, with that advice given before the copy touches the new pages.
template <class Vector>
void reserve_large(Vector& values, std::size_t capacity) {
  if (capacity <= values.capacity()) return;
  Vector larger{values.get_allocator()};
  larger.reserve(capacity);
  prefer_huge_pages(larger.data(), capacity * sizeof(*larger.data()));
  larger.assign(values.begin(), values.end());
  values.swap(larger);
}

/// Makes room for `more` values, and at least doubles the room if it has to move them.
template <class Vector>
void make_room(Vector& values, std::size_t more) {
  if (values.size() + more > values.capacity())
    reserve_large(values, std::max(values.size() + more, 2 * values.size()));
}

/// A vector of `size` zeros. Page faults cost far more than writing those, so all threads take the faults first.
template <class T, class Allocator = std::allocator<T>>
  requires std::is_trivially_copyable_v<T>
std::vector<T, Allocator> large_vector(std::size_t size, const Workers& workers, const Allocator& allocator = {}) {
  std::vector<T, Allocator> values(allocator);
  reserve_large(values, size);
  workers.for_ranges(size * sizeof(T), 4_MiB, [&](std::size_t at, std::size_t end) {
    for (; at < end; at += 4_KiB) reinterpret_cast<volatile char*>(values.data())[at] = 0;
  });
  values.resize(size);
  return values;
}

template <class T>
void parallel_copy(const Workers& workers, std::span<const T> from, std::span<T> to) {
  workers.for_ranges(from.size(), 2_MiB / sizeof(T), [&](std::size_t begin, std::size_t end) {
    std::copy(from.data() + begin, from.data() + end, to.data() + begin);
  });
}

}  // namespace grothkit::detail
