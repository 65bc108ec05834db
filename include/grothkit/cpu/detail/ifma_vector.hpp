#pragma once

// The few AVX-512 instructions that the compilers' vector types have no operator for. They are written as assembly
// because <immintrin.h> is slow to compile and, in GCC 12, draws false warnings in its users.

#include <cstdint>
#include <grothkit/core/config.hpp>

#ifdef GROTHKIT_DETAIL_X86

#define GROTHKIT_DETAIL_IFMA __attribute__((target("avx512f,avx512ifma")))

namespace grothkit::detail::ifma {

// Vectors go by reference: by value, their calling convention would differ between caller and callee.
using Vector __attribute__((vector_size(64))) = std::int64_t;
using TwoWords __attribute__((vector_size(16), aligned(8), may_alias)) = std::int64_t;

/// Add the low or the high 52 bits of a product. Only the low 52 bits of the factors count.
GROTHKIT_DETAIL_IFMA inline void add_low(Vector& total, const Vector& a, const Vector& b) {
  asm("vpmadd52luq %2, %1, %0" : "+v"(total) : "v"(a), "v"(b));
}

GROTHKIT_DETAIL_IFMA inline void add_high(Vector& total, const Vector& a, const Vector& b) {
  asm("vpmadd52huq %2, %1, %0" : "+v"(total) : "v"(a), "v"(b));
}

/// Interleaves the even words of two vectors, and their odd words. Doing it twice restores them.
GROTHKIT_DETAIL_IFMA inline void transpose(Vector& a, Vector& b) {
  Vector even, odd;
  asm("vpunpcklqdq %2, %1, %0" : "=v"(even) : "v"(a), "v"(b));
  asm("vpunpckhqdq %2, %1, %0" : "=v"(odd) : "v"(a), "v"(b));
  a = even;
  b = odd;
}

GROTHKIT_DETAIL_IFMA inline void load_quarters(Vector& out, const TwoWords* a, const TwoWords* b, const TwoWords* c,
                                               const TwoWords* d) {
  asm("vbroadcasti32x4 %1, %0; vinserti32x4 $1, %2, %0, %0; vinserti32x4 $2, %3, %0, %0; vinserti32x4 $3, %4, %0, %0"
      : "=v"(out)
      : "m"(*a), "m"(*b), "m"(*c), "m"(*d));
}

GROTHKIT_DETAIL_IFMA inline void store_quarters(const Vector& in, TwoWords* a, TwoWords* b, TwoWords* c, TwoWords* d) {
  asm("vextracti32x4 $0, %4, %0; vextracti32x4 $1, %4, %1; vextracti32x4 $2, %4, %2; vextracti32x4 $3, %4, %3"
      : "=m"(*a), "=m"(*b), "=m"(*c), "=m"(*d)
      : "v"(in));
}

}  // namespace grothkit::detail::ifma

#endif
