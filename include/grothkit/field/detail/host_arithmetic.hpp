#pragma once

// Inline assembly needs no -march flag, so every consumer gets these. The multipliers run only where the processor has
// MULX and ADX; the rest is plain x86-64.

#include <cstddef>
#include <cstdint>
#include <grothkit/field/detail/portable_arithmetic.hpp>
#include <utility>

namespace grothkit::detail {

/// The fastest arithmetic that this processor has for a field.
template <class Spec>
struct HostArithmetic : PortableArithmetic<Spec> {};

}  // namespace grothkit::detail

#if defined(__x86_64__) && !defined(__CUDA_ARCH__)

#include <cpuid.h>

namespace grothkit::detail {

/// Asked once, at start-up. Until then it is false, which is merely slower.
inline const bool has_mulx = [] {
  unsigned a = 0, features = 0, c = 0, d = 0;
  return __get_cpuid_count(7, 0, &a, &features, &c, &d) != 0 && (features & bit_BMI2) != 0 && (features & bit_ADX) != 0;
}();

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
#define GROTHKIT_DETAIL_SOURCE(i, next) [x##i] "rm"(x[i]),
#define GROTHKIT_DETAIL_CHAIN(n, step)                                       \
  if constexpr (N == (n))                                                    \
    asm(GROTHKIT_DETAIL_##n(step)                                            \
        : GROTHKIT_DETAIL_##n(GROTHKIT_DETAIL_LIMB) "=@ccc"(carry)           \
        : GROTHKIT_DETAIL_##n(GROTHKIT_DETAIL_SOURCE) "i"(0))

/// t += x or t -= x. Returns the carry or the borrow.
template <std::size_t N, bool Subtract>
__attribute__((always_inline)) inline bool chain(std::uint64_t* t, const std::uint64_t* x) {
  bool carry;
  if constexpr (Subtract) {
    GROTHKIT_DETAIL_CHAIN(4, GROTHKIT_DETAIL_SUB); GROTHKIT_DETAIL_CHAIN(6, GROTHKIT_DETAIL_SUB);
  } else {
    GROTHKIT_DETAIL_CHAIN(4, GROTHKIT_DETAIL_ADD); GROTHKIT_DETAIL_CHAIN(6, GROTHKIT_DETAIL_ADD);
  }
  return carry;
}
// clang-format on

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

/// With the interface and results of `PortableArithmetic`, and its bounds: a running total fits one limb more than p.
template <class Spec>
  requires((Modulus<Spec>::limbs == 4 || Modulus<Spec>::limbs == 6) && Modulus<Spec>::headroom >= 2)
struct HostArithmetic<Spec> {
  using M = Modulus<Spec>;
  using Int = typename M::Int;

  [[gnu::always_inline]] static Int add(const Int& a, const Int& b) {
    Limbs sum = load(a.limbs);
    chain<n, false>(sum.at, b.limbs);
    return reduce_once(sum.at);
  }

  [[gnu::always_inline]] static Int subtract(const Int& a, const Int& b) {
    Limbs difference = load(a.limbs);
    const bool borrow = chain<n, true>(difference.at, b.limbs);
    Limbs raised = load(difference.at);
    chain<n, false>(raised.at, M::p.limbs);
    return select(borrow, raised.at, difference.at);
  }

  [[gnu::noinline]] static Int multiply(const Int& a, const Int& b) {
    if (!has_mulx) return PortableArithmetic<Spec>::multiply(a, b);
    return rows([&](auto i, std::uint64_t* total) GROTHKIT_DETAIL_FLAT { add_row<n>(total, a.limbs, b.limbs[i]); });
  }

  // Row i is a_i times (a_i at limb i, plus twice the limbs above it), so each cross product is computed once.
  [[gnu::noinline]] static Int square(const Int& a) {
    if (M::headroom < 3 || !has_mulx) return multiply(a, a);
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
    if (!has_mulx) return PortableArithmetic<Spec>::dot(a, b, c, d);
    return rows([&](auto i, std::uint64_t* total) GROTHKIT_DETAIL_FLAT {
      add_row<n>(total, a.limbs, b.limbs[i]);
      add_row<n>(total, c.limbs, d.limbs[i]);
    });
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

  // Compilers would branch here, and mispredict half the time.
  [[gnu::always_inline]] static Int select(bool condition, const std::uint64_t* if_true,
                                           const std::uint64_t* if_false) {
    Int result;
    GROTHKIT_UNROLL
    for (std::size_t i = 0; i < n; i += 2) {
      std::uint64_t low = if_false[i], high = if_false[i + 1];
      asm("test %2, %2; cmovnz %3, %0; cmovnz %4, %1"
          : "+&r"(low), "+&r"(high)
          : "q"(condition), "rm"(if_true[i]), "rm"(if_true[i + 1])
          : "cc");
      // Results are copied 16 bytes at a time, and a load that spans two recent stores stalls.
      using Pair [[gnu::vector_size(16)]] = std::uint64_t;
      const Pair pair{low, high};
      __builtin_memcpy(result.limbs + i, &pair, sizeof pair);
    }
    return result;
  }

  [[gnu::always_inline]] static Int reduce_once(const std::uint64_t* value) {
    Limbs lowered = load(value);
    const bool below = chain<n, true>(lowered.at, M::p.limbs);
    return select(below, value, lowered.at);
  }

  /// For each limb, `add_products` adds to the total, and a multiple of p then clears the total's lowest limb.
  template <class AddProducts>
  [[gnu::always_inline]] static Int rows(AddProducts add_products) {
    std::uint64_t total[2 * n]{};
    [&]<std::size_t... I>(std::index_sequence<I...>) GROTHKIT_DETAIL_FLAT {
      ((add_products(std::integral_constant<std::size_t, I>{}, total + I),
        add_row<n>(total + I, M::p.limbs, total[I] * M::negated_inverse)),
       ...);
    }(std::make_index_sequence<n>{});
    return reduce_once(total + n);
  }
};

}  // namespace grothkit::detail

#undef GROTHKIT_DETAIL_FLAT
#endif
