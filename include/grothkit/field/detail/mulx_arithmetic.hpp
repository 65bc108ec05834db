#pragma once

// Montgomery arithmetic in x86-64 assembly. Inline assembly needs no -march flag, so every consumer gets these. The
// multipliers may be called only where the processor has MULX and ADX; the rest is plain x86-64.

#include <cstddef>
#include <cstdint>
#include <grothkit/field/detail/modulus.hpp>
#include <utility>

namespace grothkit::detail {

/// Has members only for the fields that it serves.
template <class Spec>
struct MulxArithmetic {};

template <class Spec>
concept MulxField = requires { typename MulxArithmetic<Spec>::Int; };

}  // namespace grothkit::detail

#ifdef GROTHKIT_DETAIL_X86

namespace grothkit::detail {

#define GROTHKIT_DETAIL_FLAT __attribute__((always_inline))

// clang-format off
#define GROTHKIT_DETAIL_1(step) step(0, 1)
#define GROTHKIT_DETAIL_2(step) GROTHKIT_DETAIL_1(step) step(1, 2)
#define GROTHKIT_DETAIL_3(step) GROTHKIT_DETAIL_2(step) step(2, 3)
#define GROTHKIT_DETAIL_4(step) GROTHKIT_DETAIL_3(step) step(3, 4)
#define GROTHKIT_DETAIL_5(step) GROTHKIT_DETAIL_4(step) step(4, 5)
#define GROTHKIT_DETAIL_6(step) GROTHKIT_DETAIL_5(step) step(5, 6)
#define GROTHKIT_DETAIL_LIMB(i, next) [t##i] "+&r"(t[i]),
#define GROTHKIT_DETAIL_PRODUCT(i, next) \
  "mulx 8*" #i "(%[x]), %[low], %[high]; adox %[low], %[t" #i "]; adcx %[high], %[t" #next "];"
#define GROTHKIT_DETAIL_ROW(n)                                                                             \
  if constexpr (N == (n))                                                                                  \
    asm("xor %k[low], %k[low];" GROTHKIT_DETAIL_##n(GROTHKIT_DETAIL_PRODUCT)                               \
        "mov $0, %k[low]; adox %[low], %[t" #n "]"                                                         \
        : GROTHKIT_DETAIL_##n(GROTHKIT_DETAIL_LIMB) [t##n] "+&r"(t[n]), [low] "=&r"(low), [high] "=&r"(high) \
        : [x] "r"(x), "d"(factor)                                                                          \
        : "cc", "memory")

/// t[0..N] += x[0..N) * factor, which must not overflow. The low and the high halves run in two carry chains.
template <std::size_t N>
__attribute__((always_inline)) inline void add_row(std::uint64_t* t, const std::uint64_t* x, std::uint64_t factor) {
  std::uint64_t low, high;
  GROTHKIT_DETAIL_ROW(1); GROTHKIT_DETAIL_ROW(2); GROTHKIT_DETAIL_ROW(3);
  GROTHKIT_DETAIL_ROW(4); GROTHKIT_DETAIL_ROW(5); GROTHKIT_DETAIL_ROW(6);
}

#define GROTHKIT_DETAIL_ADD(i, next) ".if " #i "; adc %[x" #i "], %[t" #i "]; .else; add %[x0], %[t0]; .endif;"
#define GROTHKIT_DETAIL_SUB(i, next) ".if " #i "; sbb %[x" #i "], %[t" #i "]; .else; sub %[x0], %[t0]; .endif;"
#define GROTHKIT_DETAIL_SOURCE(i, next) [x##i] "m"(x[i]),
#define GROTHKIT_DETAIL_CHAIN(n, step)                                       \
  if constexpr (N == (n))                                                    \
    asm(GROTHKIT_DETAIL_##n(step)                                            \
        : GROTHKIT_DETAIL_##n(GROTHKIT_DETAIL_LIMB) "=@ccc"(carry)           \
        : GROTHKIT_DETAIL_##n(GROTHKIT_DETAIL_SOURCE) "i"(0))

/// t += x or t -= x. Returns the carry or the borrow.
template <std::size_t N, bool Subtract>
__attribute__((always_inline)) inline bool chain(std::uint64_t* t, const std::uint64_t* x) {
  bool carry;
  if constexpr (Subtract) {  // NOLINT(bugprone-branch-clone): the branches differ in their assembly
    GROTHKIT_DETAIL_CHAIN(4, GROTHKIT_DETAIL_SUB); GROTHKIT_DETAIL_CHAIN(6, GROTHKIT_DETAIL_SUB);
  } else {
    GROTHKIT_DETAIL_CHAIN(4, GROTHKIT_DETAIL_ADD); GROTHKIT_DETAIL_CHAIN(6, GROTHKIT_DETAIL_ADD);
  }
  return carry;
}

#define GROTHKIT_DETAIL_THROUGH(operation)                                                             \
  asm("xor %k[t], %k[t]; .irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11; .if \\i < %c[n];"               \
      "mov 8*\\i(%[a]), %[t];" operation " 8*\\i(%[b]), %[t]; mov %[t], 8*\\i(%[out]); .endif; .endr"  \
      : [t] "=&r"(limb), "=@ccc"(carry), "=m"(out)                                                     \
      : [a] "r"(&a), [b] "r"(&b), [out] "r"(&out), [n] "i"(N), "m"(a), "m"(b))

/// The same from memory to memory, for numbers that the registers cannot hold. `out` may be `a`.
template <bool Subtract, class Number, std::size_t N = sizeof(Number) / 8>
  requires(N <= 12)
__attribute__((always_inline)) inline bool chain_through(Number& out, const Number& a, const Number& b) {
  std::uint64_t limb;
  bool carry;
  if constexpr (Subtract) GROTHKIT_DETAIL_THROUGH("sbb"); else GROTHKIT_DETAIL_THROUGH("adc");  // NOLINT(bugprone-branch-clone)
  return carry;
}
// clang-format on

#undef GROTHKIT_DETAIL_THROUGH
#undef GROTHKIT_DETAIL_CHAIN
#undef GROTHKIT_DETAIL_SOURCE
#undef GROTHKIT_DETAIL_SUB
#undef GROTHKIT_DETAIL_ADD
#undef GROTHKIT_DETAIL_ROW
#undef GROTHKIT_DETAIL_PRODUCT
#undef GROTHKIT_DETAIL_LIMB
#undef GROTHKIT_DETAIL_6
#undef GROTHKIT_DETAIL_5
#undef GROTHKIT_DETAIL_4
#undef GROTHKIT_DETAIL_3
#undef GROTHKIT_DETAIL_2
#undef GROTHKIT_DETAIL_1

/// With the interface and results of `PortableArithmetic`.
template <class Spec>
  requires(Modulus<Spec>::limbs == 4 || Modulus<Spec>::limbs == 6)
struct MulxArithmetic<Spec> {
  using M = Modulus<Spec>;
  using Int = typename M::Int;
  using Wide = typename M::Wide;

  [[gnu::always_inline]] static Int add(const Int& a, const Int& b) { return sum_of(a.limbs, b.limbs); }

  [[gnu::always_inline]] static Int subtract(const Int& a, const Int& b) {
    Limbs difference = load(a.limbs);
    const bool borrow = chain<n, true>(difference.at, b.limbs);
    chain<n, false>(difference.at, p_if(borrow));
    return packed(difference.at);
  }

  [[gnu::noinline]] static Int multiply(const Int& a, const Int& b) {
    if constexpr (M::headroom < 2) return reduce(product(a, b));
    return rows([&](auto i, std::uint64_t* total) GROTHKIT_DETAIL_FLAT { add_row<n>(total, a.limbs, b.limbs[i]); });
  }

  // Row i is a_i times (a_i at limb i, plus twice the limbs above it), so each cross product is computed once.
  [[gnu::noinline]] static Int square(const Int& a) {
    if constexpr (M::headroom < 3) return multiply(a, a);
    std::uint64_t row[n];
    GROTHKIT_UNROLL
    for (std::size_t j = 2; j < n; ++j) row[j] = a.limbs[j] << 1 | a.limbs[j - 1] >> 63;
    return rows([&](auto i, std::uint64_t* total) GROTHKIT_DETAIL_FLAT {
      row[i] = a.limbs[i];
      if constexpr (i + 1 < n) row[i + 1] = a.limbs[i + 1] << 1;
      add_row<n - i>(total + i, row + i, a.limbs[i]);
    });
  }

  [[gnu::noinline]] static Int dot(const Int& a, const Int& b, const Int& c, const Int& d) {
    static_assert(M::headroom >= 3);
    return rows([&](auto i, std::uint64_t* total) GROTHKIT_DETAIL_FLAT {
      add_row<n>(total, a.limbs, b.limbs[i]);
      add_row<n>(total, c.limbs, d.limbs[i]);
    });
  }

  [[gnu::noinline]] static Wide product(const Int& a, const Int& b) {
    std::uint64_t total[2 * n]{};
    for_limbs([&](auto i) GROTHKIT_DETAIL_FLAT { add_row<n>(total + i, a.limbs, b.limbs[i]); });
    Wide result;
    GROTHKIT_UNROLL
    for (std::size_t i = 0; i < 2 * n; ++i) result.limbs[i] = total[i];
    return result;
  }

  // The lower half alone reduces to at most p, and the upper half is below p.
  [[gnu::noinline]] static Int reduce(const Wide& value) {
    std::uint64_t total[2 * n]{};
    GROTHKIT_UNROLL
    for (std::size_t i = 0; i < n; ++i) total[i] = value.limbs[i];
    for_limbs([&](auto i) GROTHKIT_DETAIL_FLAT { clear_limb(total + i); });
    return sum_of(total + n, value.limbs + n);
  }

  [[gnu::noinline]] static Wide add_wide(const Wide& a, const Wide& b) {
    Wide sum;
    const bool carry = chain_through<false>(sum, a, b);
    Limbs lowered = load(sum.limbs + n);
    const bool borrow = chain<n, true>(lowered.at, M::p.limbs);
    copy_if(borrow != (M::headroom < 2 && carry), lowered.at, sum.limbs + n);
    GROTHKIT_UNROLL
    for (std::size_t i = 0; i < n; ++i) sum.limbs[n + i] = lowered.at[i];
    return sum;
  }

  [[gnu::noinline]] static Wide subtract_wide(const Wide& a, const Wide& b) {
    Wide difference;
    const bool borrow = chain_through<true>(difference, a, b);
    Limbs raised = load(difference.limbs + n);
    chain<n, false>(raised.at, p_if(borrow));
    GROTHKIT_UNROLL
    for (std::size_t i = 0; i < n; ++i) difference.limbs[n + i] = raised.at[i];
    return difference;
  }

  [[gnu::always_inline]] static Int add_integers(const Int& a, const Int& b) {
    Int sum;
    chain_through<false>(sum, a, b);
    return sum;
  }

  [[gnu::always_inline]] static Wide less_parts(const Wide& a, const Wide& b, const Wide& c) {
    Wide rest;
    chain_through<true>(rest, a, b);
    chain_through<true>(rest, rest, c);
    return rest;
  }

 private:
  static constexpr std::size_t n = M::limbs;

  struct Limbs {
    std::uint64_t at[n];
  };

  [[gnu::always_inline]] static Limbs load(const std::uint64_t* from) {
    Limbs limbs;
    GROTHKIT_UNROLL
    for (std::size_t i = 0; i < n; ++i) limbs.at[i] = from[i];
    return limbs;
  }

  // Results are copied 16 bytes at a time, and a load that spans two recent stores stalls.
  [[gnu::always_inline]] static Int packed(const std::uint64_t* limbs) {
    Int result;
    GROTHKIT_UNROLL
    for (std::size_t i = 0; i < n; i += 2) {
      using Pair [[gnu::vector_size(16)]] = std::uint64_t;
      const Pair pair{limbs[i], limbs[i + 1]};
      __builtin_memcpy(result.limbs + i, &pair, sizeof pair);
    }
    return result;
  }

  // These two choose without a branch. A compiler would use one, and it would be mispredicted half the time.
  [[gnu::always_inline]] static const std::uint64_t* p_if(bool condition) {
    static constexpr Int choices[] = {{}, M::p};
    return choices[condition].limbs;
  }

  [[gnu::always_inline]] static void copy_if(bool condition, std::uint64_t* to, const std::uint64_t* from) {
    GROTHKIT_UNROLL
    for (std::size_t i = 0; i < n; i += 2) {
      asm("test %2, %2; cmovnz %3, %0; cmovnz %4, %1"
          : "+&r"(to[i]), "+&r"(to[i + 1])
          : "q"(condition), "rm"(from[i]), "rm"(from[i + 1])
          : "cc");
    }
  }

  [[gnu::always_inline]] static Int reduce_once(const std::uint64_t* value, bool carry = false) {
    Limbs lowered = load(value);
    const bool borrow = chain<n, true>(lowered.at, M::p.limbs);
    copy_if(borrow != carry, lowered.at, value);
    return packed(lowered.at);
  }

  [[gnu::always_inline]] static Int sum_of(const std::uint64_t* a, const std::uint64_t* b) {
    Limbs sum = load(a);
    const bool carry = chain<n, false>(sum.at, b);
    return reduce_once(sum.at, M::headroom < 2 && carry);
  }

  template <class Step>
  [[gnu::always_inline]] static void for_limbs(Step step) {
    [&]<std::size_t... I>(std::index_sequence<I...>)
        GROTHKIT_DETAIL_FLAT { (step(std::integral_constant<std::size_t, I>{}), ...); }(std::make_index_sequence<n>{});
  }

  /// Adds the multiple of p that makes the lowest limb zero.
  [[gnu::always_inline]] static void clear_limb(std::uint64_t* total) {
    add_row<n>(total, M::p.limbs, total[0] * M::negated_inverse);
  }

  /// With a bit to spare in p, the running total fits one limb more than p.
  template <class AddProducts>
  [[gnu::always_inline]] static Int rows(AddProducts add_products) {
    std::uint64_t total[2 * n]{};
    for_limbs([&](auto i) GROTHKIT_DETAIL_FLAT {
      add_products(i, total + i);
      clear_limb(total + i);
    });
    return reduce_once(total + n);
  }
};

}  // namespace grothkit::detail

#undef GROTHKIT_DETAIL_FLAT
#endif
