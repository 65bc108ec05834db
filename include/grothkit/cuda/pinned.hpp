#pragma once

// Pinned host memory: a pool, an allocator, and a guard for the caller's own arrays.

#include <fmt/format.h>
#include <sys/mman.h>

#include <cstddef>
#include <grothkit/core/sizes.hpp>
#include <grothkit/cuda/detail/block_pool.hpp>
#include <grothkit/cuda/runtime.hpp>
#include <memory>
#include <ranges>
#include <type_traits>
#include <vector>

namespace grothkit {
namespace detail {

/// Pages that the system will not lock are a `ShortageError`. The driver also reports that as an invalid value, which
/// can mean nothing else for `fresh` pages, but for a caller's may mean a bad range.
inline void pin(const void* memory, std::size_t bytes, bool fresh = false) {
  require_device(0);
  const DeviceScope scope{any_started_context()};
  const cudaError_t status = cudaHostRegister(const_cast<void*>(memory), bytes, cudaHostRegisterPortable);
  if (status == cudaSuccess) return;
  const bool refused = status == cudaErrorOperatingSystem || (fresh && status == cudaErrorInvalidValue);
  try {
    check_cuda(status, fmt::format("pinning {} of host memory", format_bytes(bytes)));
  } catch (const CudaError& error) {
    if (refused) throw ShortageError(error.what());
    throw;
  }
}

inline cudaError_t unpin(void* memory) noexcept {
  const DeviceScope scope{any_started_context()};
  return cudaHostUnregister(memory);
}

/// Registers huge pages of its own, which is several times faster than `cudaHostAlloc`.
struct PinnedPages {
  static void* acquire(std::size_t bytes) {
    void* block = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) throw ShortageError(fmt::format("cannot allocate {} of host memory", format_bytes(bytes)));
    ::madvise(block, bytes, MADV_HUGEPAGE);
    try {
      pin(block, bytes, true);
    } catch (...) {
      ::munmap(block, bytes);
      throw;
    }
    return block;
  }

  static void release(void* block, std::size_t bytes) noexcept {
    (void)unpin(block);
    ::munmap(block, bytes);
  }
};

}  // namespace detail

/// Page-locked host memory, which a device copies at full speed and without waiting. Pinning is slow, so freed blocks
/// are kept for reuse, within a limit on all bytes. Copies share the pool, and it is safe to use from many threads.
class PinnedPool {
 public:
  explicit PinnedPool(std::size_t byte_limit) : blocks_(std::make_shared<Blocks>(byte_limit)) {}

  // A pool is copied and never moved, because a container that was moved from may still allocate from it.
  PinnedPool(const PinnedPool&) = default;
  PinnedPool& operator=(const PinnedPool&) = default;
  ~PinnedPool() = default;

  /// Whole pages of 4 KiB. Unpins idle blocks to make room, and throws `ResourceError` if that is not enough.
  void* allocate(std::size_t bytes) const { return blocks_->allocate(detail::checked_bytes<std::byte>(bytes)); }

  /// No copy to or from the block may still be running.
  void deallocate(void* block) const noexcept { blocks_->deallocate(block); }

  /// Unpins and frees the idle blocks.
  void trim() const noexcept { blocks_->trim(); }

  std::size_t limit() const noexcept { return blocks_->limit(); }
  PoolStatistics statistics() const { return blocks_->statistics(); }

  friend bool operator==(const PinnedPool&, const PinnedPool&) = default;

 private:
  using Blocks = detail::BlockPool<detail::PinnedPages>;
  std::shared_ptr<Blocks> blocks_;
};

/// A standard allocator over a `PinnedPool`, which it keeps alive.
template <class T>
class PinnedAllocator {
 public:
  using value_type = T;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;

  PinnedAllocator(const PinnedPool& pool) noexcept : pool_(pool) {}  // NOLINT(google-explicit-constructor)

  template <class U>
  PinnedAllocator(const PinnedAllocator<U>& other) noexcept  // NOLINT(google-explicit-constructor)
      : pool_(other.pool()) {}

  T* allocate(std::size_t count) { return static_cast<T*>(pool_.allocate(detail::checked_bytes<T>(count))); }
  void deallocate(T* block, std::size_t /*count*/) noexcept { pool_.deallocate(block); }

  const PinnedPool& pool() const noexcept { return pool_; }

  template <class U>
  bool operator==(const PinnedAllocator<U>& other) const noexcept {
    return pool_ == other.pool();
  }

 private:
  PinnedPool pool_;
};

template <class T>
using PinnedVector = std::vector<T, PinnedAllocator<T>>;

/// Pins memory that the caller owns, until the guard is destroyed. The memory must not move or be freed before then.
/// Throws `ResourceError` if the system will not lock it, or `CudaError` if the driver calls the range invalid, as it
/// may for such a refusal too.
class ScopedPin {
 public:
  ScopedPin(const void* memory, std::size_t bytes) {
    if (bytes == 0) return;
    detail::pin(memory, bytes);
    memory_.reset(const_cast<void*>(memory));
  }

  template <std::ranges::contiguous_range Range>
    requires std::ranges::borrowed_range<Range>
  explicit ScopedPin(Range&& range)  // NOLINT(bugprone-forwarding-reference-overload): a guard is no range
      : ScopedPin(std::ranges::data(range), std::ranges::size(range) * sizeof(*std::ranges::data(range))) {}

 private:
  std::unique_ptr<void, detail::Destroyer<detail::unpin>> memory_;
};

}  // namespace grothkit
