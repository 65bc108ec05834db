#pragma once

// What a stretch of single-threaded work costs its process, besides time.

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace cli {

inline constexpr std::array counter_names{"cycles", "instructions", "branch_misses", "cache_misses"};

struct ProcessCosts {
  double milliseconds = 0;
  std::size_t allocations = 0, page_faults = 0;
  std::size_t peak_bytes = 0;  ///< the most resident memory beyond what the process began with
  std::array<std::int64_t, counter_names.size()> counters{};  ///< negative where the kernel does not allow one
  bool right = false;
};

/// Measures the one call of `work` that it is given.
using Meter = std::function<void(const std::function<void()>& work)>;

/// Runs `job` in a child process, so that no heap or peak is left over from another. It returns whether its result was
/// right. The caller must have no other threads.
ProcessCosts costs_of(const std::function<bool(const Meter& meter)>& job);

}  // namespace cli
