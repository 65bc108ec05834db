#pragma once

// Lets a service go on answering when memory runs out.

#include <sys/mman.h>

#include <array>
#include <cstddef>
#include <new>

namespace apps {

/// Memory that is set aside for the thread which makes this, and given back to the system whenever one of that thread's
/// allocations would fail. Asio's coroutines and JSON values allocate even as they are destroyed, where a failure ends
/// the process. So the service lives on its reserve while memory is short, and takes no job until that is whole again.
class MemoryReserve {
 public:
  /// Throws `std::bad_alloc` if there is not even this much.
  MemoryReserve() {
    require_whole();
    own = this;
    before_ = std::set_new_handler(spend);
  }

  MemoryReserve(const MemoryReserve&) = delete;
  MemoryReserve& operator=(const MemoryReserve&) = delete;

  ~MemoryReserve() {
    std::set_new_handler(before_);
    own = nullptr;
    while (held_ != 0) ::munmap(blocks_[--held_], block_bytes);
  }

  /// Maps as much of the reserve as the system allows, and returns whether it is whole. Its pages are never touched.
  bool refill() noexcept {
    for (; held_ < blocks_.size(); ++held_) {
      blocks_[held_] = ::mmap(nullptr, block_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (blocks_[held_] == MAP_FAILED) return false;
    }
    return true;
  }

  void require_whole() {
    if (!refill()) throw std::bad_alloc{};
  }

 private:
  // Many blocks, since another thread may take the room that one leaves.
  static constexpr std::size_t block_bytes = 1 << 20, block_count = 16;

  /// `operator new` tries again when this returns.
  static void spend() {
    if (own == nullptr || own->held_ == 0) throw std::bad_alloc{};
    ::munmap(own->blocks_[--own->held_], block_bytes);
  }

  static inline thread_local MemoryReserve* own = nullptr;
  std::array<void*, block_count> blocks_{};
  std::size_t held_ = 0;
  std::new_handler before_ = nullptr;
};

}  // namespace apps
