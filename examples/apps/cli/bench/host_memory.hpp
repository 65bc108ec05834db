#pragma once

// Measures a benchmark's peak of host memory.

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <fstream>
#include <grothkit/core/timer.hpp>
#include <string>
#include <thread>

namespace cli {

/// Samples the process's anonymous and shared resident memory, which includes all that is pinned, every 2 ms.
class HostMemoryWatch {
 public:
  /// Starting and stopping are spans of `timeline`, which may be null.
  explicit HostMemoryWatch(grothkit::Timeline* timeline) : timeline_(timeline) {
    const grothkit::ScopedTimer timer{timeline_, "watch memory"};
    ::malloc_trim(0);  // or memory that was freed earlier would hide new use
    peak_ = start_ = now();
    sampler_ = std::jthread{[this](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds{2}))
        peak_ = std::max(peak_.load(), now());
    }};
  }

  HostMemoryWatch(const HostMemoryWatch&) = delete;
  HostMemoryWatch& operator=(const HostMemoryWatch&) = delete;

  ~HostMemoryWatch() {
    const grothkit::ScopedTimer timer{timeline_, "watch memory"};
    sampler_ = {};
  }

  /// The most since construction, and what there was then.
  std::size_t peak() const { return std::max(peak_.load(), now()); }
  std::size_t start() const { return start_; }

 private:
  static std::size_t now() {
    std::ifstream status{"/proc/self/status"};
    std::size_t kibibytes = 0;
    for (std::string line; std::getline(status, line);) {
      if (line.starts_with("RssAnon:") || line.starts_with("RssShmem:"))
        kibibytes += std::stoul(line.substr(line.find(':') + 1));
    }
    return kibibytes << 10;
  }

  grothkit::Timeline* timeline_;
  std::size_t start_ = 0;
  std::atomic<std::size_t> peak_{0};
  std::jthread sampler_;
};

}  // namespace cli
