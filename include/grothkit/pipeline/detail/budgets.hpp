#pragma once

// An engine's default memory budgets.

#include <algorithm>
#include <cstddef>
#include <grothkit/pipeline/options.hpp>
#include <optional>
#include <vector>

namespace grothkit::detail {

/// The memory in which a backend keeps its keys.
struct BackendMemory {
  std::optional<std::size_t> available{};  ///< empty for a backend that computes in the host's memory
  std::optional<int> card{};               ///< backends with the same number share their memory
};

/// An engine's budgets, with those that were not given filled in. Backends share out the memory that they have in
/// common, which on the host is half of `usable`. Witnesses get half of what that leaves, so a quarter or more remains
/// for the rest of the process.
struct Budgets {
  Budgets(const EngineOptions& options, const std::vector<BackendMemory>& backends, std::size_t usable) {
    std::size_t left = usable;
    for (const BackendMemory& own : backends) {
      const auto sharing = std::ranges::count_if(backends, [&](const BackendMemory& other) {
        return own.available ? &other == &own || (own.card && other.card == own.card) : !other.available;
      });
      devices.push_back(
          options.device_budget.value_or(own.available.value_or(usable / 2) / static_cast<std::size_t>(sharing)));
      if (!own.available) left -= std::min(left, devices.back());
    }
    host = options.host_budget.value_or(std::max(left / 2, usable / 16));
  }

  std::vector<std::size_t> devices;
  std::size_t host = 0;
};

}  // namespace grothkit::detail
