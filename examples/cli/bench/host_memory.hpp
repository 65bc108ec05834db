#pragma once

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <fstream>
#include <string>
#include <thread>

namespace cli {

/// Samples the process's anonymous and shared resident memory, which includes all that is pinned, every 2 ms.
class HostMemoryWatch {
 public:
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

  std::size_t start_ = (::malloc_trim(0), now());  // or memory that was freed earlier would hide new use
  std::atomic<std::size_t> peak_{start_};
  std::jthread sampler_{[this](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds{2}))
      peak_ = std::max(peak_.load(), now());
  }};
};

}  // namespace cli
