#pragma once

// Counts durations as a Prometheus histogram does.

#include <algorithm>
#include <array>
#include <cstddef>

namespace apps {

struct Histogram {
  /// The buckets' upper bounds in seconds, from a small proof to a long wait for a large one. A last bucket has none.
  static constexpr std::array bounds{0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 300.0};

  void add(double seconds) {
    ++counts[static_cast<std::size_t>(std::ranges::lower_bound(bounds, seconds) - bounds.begin())];
    sum += seconds;
  }

  std::array<std::size_t, bounds.size() + 1> counts{};
  double sum = 0;
};

}  // namespace apps
