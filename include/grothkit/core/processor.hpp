#pragma once

// What the host offers this process: its threads and its instructions.

#include <sched.h>

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <grothkit/core/sizes.hpp>
#include <limits>
#include <string>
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
#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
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

namespace detail {

/// Empty if there is no such file.
inline std::string short_file(const std::string& path) {
  std::FILE* const file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};
  std::string text(16_KiB, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file));
  (void)std::fclose(file);
  return text;
}

/// The tightest CPU quota of a process's control groups and their parents, in whole processors, rounded up.
/// `membership` is the text of /proc/self/cgroup, whose lines are "number:controllers:path".
inline std::size_t cgroup_quota(std::string_view membership, const std::string& mounts) {
  std::size_t least = std::numeric_limits<std::size_t>::max();
  // With no limit, version 2 has the quota "max" and version 1 has -1.
  const auto apply = [&](const std::string& quota_and_period) {
    char* rest = nullptr;
    const long long quota = std::strtoll(quota_and_period.c_str(), &rest, 10), period = std::strtoll(rest, nullptr, 10);
    if (quota > 0 && period > 0)
      least = std::min(least, ceil_div(static_cast<std::size_t>(quota), static_cast<std::size_t>(period)));
  };
  const auto take = [](std::string_view& text, char separator) {
    const std::string_view field = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(text.size(), field.size() + 1));
    return std::string{field};
  };
  while (!membership.empty()) {
    take(membership, ':');
    const std::string controllers = take(membership, ':');
    std::string path = take(membership, '\n');
    if (!controllers.empty() && fmt::format(",{},", controllers).find(",cpu,") == std::string::npos) continue;
    // In a container the mount may be the group itself, and the rest of the path then does not exist.
    for (path += '/'; path.rfind('/') != std::string::npos;) {
      path.resize(path.rfind('/'));
      const auto read = [&](const char* name) {
        return short_file(fmt::format("{}/{}{}/{}", mounts, controllers, path, name));
      };
      apply(controllers.empty() ? read("cpu.max") : read("cpu.cfs_quota_us") + read("cpu.cfs_period_us"));
    }
  }
  return least;
}

}  // namespace detail

/// The processors that this process may run on, or its control group's CPU quota if that is less.
inline unsigned default_thread_count() {
  static const std::size_t quota = detail::cgroup_quota(detail::short_file("/proc/self/cgroup"), "/sys/fs/cgroup");
  cpu_set_t allowed;
  const unsigned processors = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0
                                  ? static_cast<unsigned>(CPU_COUNT(&allowed))
                                  : std::max(1U, std::thread::hardware_concurrency());
  return static_cast<unsigned>(std::min<std::size_t>(processors, quota));
}

}  // namespace grothkit
