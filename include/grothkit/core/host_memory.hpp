#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <grothkit/core/sizes.hpp>
#include <memory>

namespace grothkit::detail {

/// Spares a large array most of its page faults and TLB misses. It touches nothing, and the system may ignore it.
inline void prefer_huge_pages(void* memory, std::size_t bytes) noexcept {
  if (bytes >= 4_MiB && std::align(2_MiB, 2_MiB, memory, bytes) != nullptr)
    ::madvise(memory, bytes - bytes % 2_MiB, MADV_HUGEPAGE);
}

}  // namespace grothkit::detail
