#pragma once

// Lets the affine kernel read its next points while it multiplies. A load into registers must land before a multiplier
// is called, so it cannot hide behind the arithmetic. A copy into shared memory can. This is the counterpart of
// `DirectReads` for the cards that have such copies.

#include <cstddef>
#include <cstring>
#include <grothkit/core/sizes.hpp>
#include <grothkit/cuda/detail/affine_piece.hpp>
#include <type_traits>

namespace grothkit::detail {

/// For coordinates of type F, in blocks of `Threads` threads. Each thread has slots of its own, so none waits for
/// another. They are interleaved in parts of 16 bytes, which avoids bank conflicts.
template <class F, unsigned Threads>
class SharedReads {
 public:
  static constexpr std::size_t shared_bytes = (coordinate_slots * sizeof(F) + pair_slots * sizeof(WordPair)) * Threads;

  __device__ __forceinline__ SharedReads() {}

  __device__ __forceinline__ void request(unsigned slot, const F* from) const {
    GROTHKIT_UNROLL
    for (unsigned i = 0; i < parts; ++i)
      asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(part_address(slot, i)),
                   "l"(reinterpret_cast<const uint4*>(from) + i)
                   : "memory");
  }

  __device__ __forceinline__ void request(unsigned slot, const WordPair* from) const {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 8;" ::"r"(pair_address(slot)), "l"(from) : "memory");
  }

  __device__ __forceinline__ void end_group() const { asm volatile("cp.async.commit_group;" ::: "memory"); }

  template <unsigned Later>
  __device__ __forceinline__ void wait() const {
    asm volatile("cp.async.wait_group %0;" ::"n"(Later) : "memory");
  }

  // In assembly, so that a value that is taken twice does not occupy registers in between. It must not be
  // `ld.volatile`: the assembler then takes the loop for a spin, lets the warp fall apart, and the kernel is three
  // times as slow.
  __device__ __forceinline__ F take(unsigned slot, const F* /*from*/) const {
    uint4 words[parts];
    GROTHKIT_UNROLL
    for (unsigned i = 0; i < parts; ++i)
      asm volatile("ld.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
                   : "=r"(words[i].x), "=r"(words[i].y), "=r"(words[i].z), "=r"(words[i].w)
                   : "r"(part_address(slot, i)));
    F value;
    std::memcpy(static_cast<void*>(&value), words, sizeof value);
    return value;
  }

  __device__ __forceinline__ WordPair take(unsigned slot, const WordPair* /*from*/) const {
    WordPair pair;
    asm volatile("ld.shared.v2.u32 {%0, %1}, [%2];" : "=r"(pair.first), "=r"(pair.second) : "r"(pair_address(slot)));
    return pair;
  }

 private:
  static constexpr unsigned parts = sizeof(F) / sizeof(uint4);

  struct Room {
    uint4 coordinates[coordinate_slots * parts * Threads];
    WordPair pairs[pair_slots * Threads];
  };

  /// The address of this thread's first place in a member of the room. The assembler would otherwise work it out anew
  /// at each use.
  static __device__ __forceinline__ unsigned first_place(std::size_t member, std::size_t each) {
    __shared__ Room room;
    const auto address = static_cast<unsigned>(__cvta_generic_to_shared(&room) + member + threadIdx.x * each);
    return __shfl_sync(__activemask(), address, threadIdx.x % 32);
  }

  __device__ __forceinline__ unsigned part_address(unsigned slot, unsigned part) const {
    return coordinates_ + (slot * parts + part) * Threads * 16;
  }

  __device__ __forceinline__ unsigned pair_address(unsigned slot) const { return pairs_ + slot * Threads * 8; }

  unsigned coordinates_ = first_place(0, 16), pairs_ = first_place(offsetof(Room, pairs), 8);
};

/// The copies need compute capability 8.0 and aligned coordinates, and no kernel may need more than 48 KiB.
template <class F, unsigned Threads>
using DeviceReads =
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    std::conditional_t<alignof(F) % 16 == 0 && SharedReads<F, Threads>::shared_bytes <= 48_KiB, SharedReads<F, Threads>,
                       DirectReads>;
#else
    DirectReads;
#endif

}  // namespace grothkit::detail
