#pragma once

// What the host offers this process: its instructions, threads and memory.

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <grothkit/core/config.hpp>
#include <grothkit/core/detail/control_groups.hpp>
#include <string_view>
#include <thread>

namespace grothkit {

/// The instruction sets that the host's arithmetic has code for. Each includes those before it.
enum class Instructions {
  portable,  ///< plain C++
  mulx,      ///< x86-64 with MULX and ADX
  ifma       ///< and AVX-512 IFMA
};

constexpr std::string_view name_of(Instructions instructions) {
  constexpr std::string_view names[] = {"portable", "mulx", "ifma"};
  return names[static_cast<std::size_t>(instructions)];
}

/// The best that this processor and its operating system allow.
inline Instructions available_instructions() {
#ifdef GROTHKIT_DETAIL_X86
  static const Instructions best = [] {
    const auto ask = [](unsigned leaf) {
      struct {
        unsigned a, b, c, d;
      } out{};
      asm("cpuid" : "=a"(out.a), "=b"(out.b), "=c"(out.c), "=d"(out.d) : "a"(leaf), "c"(0));
      return out;
    };
    constexpr unsigned bmi2_and_adx = 1U << 8 | 1U << 19, avx512_and_ifma = 1U << 16 | 1U << 21, xgetbv = 1U << 27;
    const unsigned features = ask(0).a >= 7 ? ask(7).b : 0;
    if ((features & bmi2_and_adx) != bmi2_and_adx) return Instructions::portable;
    if ((features & avx512_and_ifma) != avx512_and_ifma || (ask(1).c & xgetbv) == 0) return Instructions::mulx;
    constexpr unsigned vector_and_mask_registers = 0xe6;
    unsigned saved = 0;
    asm volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
    return (saved & vector_and_mask_registers) == vector_and_mask_registers ? Instructions::ifma : Instructions::mulx;
  }();
  return best;
#else
  return Instructions::portable;
#endif
}

/// The processors that this process may run on, or its control group's CPU quota if that is less.
inline unsigned default_thread_count() {
  static const std::size_t quota = detail::ControlGroups{}.processors();
  cpu_set_t allowed;
  const unsigned processors = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0
                                  ? static_cast<unsigned>(CPU_COUNT(&allowed))
                                  : std::max(1U, std::thread::hardware_concurrency());
  return static_cast<unsigned>(std::min<std::size_t>(processors, quota));
}

/// The machine's memory in bytes, or less if the process's control group or its own limits allow less.
inline std::size_t usable_memory() {
  const auto pages = static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES));
  std::size_t bytes = pages * static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; ::getrlimit(resource, &limit) == 0) bytes = std::min<std::size_t>(bytes, limit.rlim_cur);
  }
  return std::min(bytes, detail::ControlGroups{}.bytes());
}

}  // namespace grothkit
