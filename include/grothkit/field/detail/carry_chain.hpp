#pragma once

// The device's additions and multiplications with a carry, which the host can emulate.

#include <cstdint>
#include <grothkit/core/config.hpp>

namespace grothkit::detail {

/// A run of 32-bit operations linked by a carry; the first takes none. On the device each is one PTX instruction and
/// the carry is the hardware flag, so two chains must never interleave. The host emulates the flag, which lets the
/// code built on this class be tested without a card. Loops around it must unroll, so that `started_` folds away.
class CarryChain {
 public:
  using Word = std::uint32_t;

  GROTHKIT_INLINE Word add(Word a, Word b) {
#ifdef __CUDA_ARCH__
    if (started_) {
      asm volatile("addc.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    } else {
      asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    }
    started_ = true;
    return a;
#else
    return keep_carry(std::uint64_t{a} + b + carry_);
#endif
  }

  /// A chain either adds or subtracts throughout.
  GROTHKIT_INLINE Word subtract(Word a, Word b) {
#ifdef __CUDA_ARCH__
    if (started_) {
      asm volatile("subc.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    } else {
      asm volatile("sub.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    }
    started_ = true;
    return a;
#else
    return keep_carry(std::uint64_t{a} - b - carry_);
#endif
  }

  /// (high, low) += a * b. The assembler fuses the two halves into one wide multiply-add.
  GROTHKIT_INLINE void multiply_add(Word& low, Word& high, Word a, Word b) {
#ifdef __CUDA_ARCH__
    // One statement for each instruction: operands of equal value may share a register, so a second instruction in
    // the same statement could read the first one's result in place of a or b.
    if (started_) {
      asm volatile("madc.lo.cc.u32 %0, %1, %2, %0;" : "+r"(low) : "r"(a), "r"(b));
    } else {
      asm volatile("mad.lo.cc.u32 %0, %1, %2, %0;" : "+r"(low) : "r"(a), "r"(b));
    }
    asm volatile("madc.hi.cc.u32 %0, %1, %2, %0;" : "+r"(high) : "r"(a), "r"(b));
    started_ = true;
#else
    const std::uint64_t product = std::uint64_t{a} * b;
    low = add(low, static_cast<Word>(product));
    high = add(high, static_cast<Word>(product >> 32));
#endif
  }

 private:
  GROTHKIT_INLINE Word keep_carry(std::uint64_t wide) {
    carry_ = static_cast<Word>(wide >> 32) & 1;
    return static_cast<Word>(wide);
  }

  [[maybe_unused]] bool started_ = false;
  Word carry_ = 0;
};

}  // namespace grothkit::detail
