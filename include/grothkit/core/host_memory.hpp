#pragma once

// Allocating and copying large arrays on the host.

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <grothkit/core/sizes.hpp>
#include <grothkit/core/workers.hpp>
#include <memory>
#include <span>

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

template <class T>
void parallel_copy(const Workers& workers, std::span<const T> from, std::span<T> to) {
  workers.for_ranges(from.size(), 2_MiB / sizeof(T), [&](std::size_t begin, std::size_t end) {
    std::copy(from.data() + begin, from.data() + end, to.data() + begin);
  });
}

}  // namespace grothkit::detail
