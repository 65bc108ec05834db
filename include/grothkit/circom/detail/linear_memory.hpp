#pragma once

// A module's memory: zeroed pages that the system provides as they are touched, and that grow without a copy.

#include <fmt/format.h>
#include <sys/mman.h>

#include <cstddef>
#include <grothkit/core/error.hpp>
#include <grothkit/core/sizes.hpp>

namespace grothkit::detail::wasm {

class LinearMemory {
 public:
  LinearMemory(std::size_t bytes, std::size_t limit) : limit_(limit) { grow_to(bytes); }
  LinearMemory(const LinearMemory&) = delete;
  LinearMemory& operator=(const LinearMemory&) = delete;
  ~LinearMemory() { ::munmap(data_, mapped_); }

  /// It changes when the memory grows.
  std::byte* data() const noexcept { return data_; }
  std::size_t size() const noexcept { return size_; }

  void grow_to(std::size_t bytes) {
    if (bytes > limit_)
      throw ResourceError(fmt::format("the witness generator needs {} of memory, and its limit is {}",
                                      format_bytes(bytes), format_bytes(limit_)));
    if (data_ == nullptr || bytes > mapped_) {
      // Whole huge pages, where a circuit is large enough to fill some, since it then takes far fewer faults.
      const std::size_t step = bytes >= 1_MiB ? 2_MiB : 64_KiB, wanted = (bytes / step + 1) * step;
      void* const mapping = data_ == nullptr
                                ? ::mmap(nullptr, wanted, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                : ::mremap(data_, mapped_, wanted, MREMAP_MAYMOVE);
      if (mapping == MAP_FAILED)
        throw ShortageError(fmt::format("cannot allocate {} for the witness generator", format_bytes(bytes)));
      data_ = static_cast<std::byte*>(mapping);
      mapped_ = wanted;
      if (step == 2_MiB) (void)::madvise(data_, mapped_, MADV_HUGEPAGE);
    }
    size_ = bytes;
  }

 private:
  std::byte* data_ = nullptr;
  std::size_t size_ = 0, mapped_ = 0, limit_;
};

}  // namespace grothkit::detail::wasm
