#pragma once

// The progress line on a terminal.

#include <fmt/format.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <grothkit/core/timer.hpp>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

namespace apps {

/// A timer sink that keeps one line of a terminal showing the current stage, once the work has taken half a second.
class Progress {
 public:
  Progress() : painter_([this](const std::stop_token& stop) { paint(stop); }) {}

  /// Shows that stage until the next one, or the next span, begins.
  void announce(std::string stage) {
    const std::lock_guard lock{mutex_};
    stage_ = std::move(stage);
  }

  void begin(const grothkit::TimedSpan& span) {
    announce(span.path.size() > 1 ? span.path.front() + ": " + span.path.back() : span.path.front());
  }

  /// Shows that share of the current work as done, until it is whole.
  void advance(std::size_t done, std::size_t all) {
    const std::lock_guard lock{mutex_};
    share_ = done < all ? fmt::format("{:>3}%", 100 * done / all) : "";
  }

  void record(const grothkit::TimedSpan& /*span*/) {}

  /// Prints text in place of the progress line, which then moves below it.
  void print(std::FILE* stream, const std::string& text) {
    const std::lock_guard lock{mutex_};
    erase();
    fmt::print(stream, "{}", text);
    (void)std::fflush(stream);
  }

 private:
  void erase() {
    if (shown_) (void)std::fputs("\r\033[K", stderr);
    shown_ = false;
  }

  void paint(const std::stop_token& stop) {
    using namespace std::chrono_literals;
    const auto start = std::chrono::steady_clock::now();
    std::unique_lock lock{mutex_};
    for (auto pause = 500ms; !wake_.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); }); pause = 100ms) {
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
      (void)std::fprintf(stderr, "\r%6.1f s %4s %.60s\033[K", elapsed.count(), share_.c_str(), stage_.c_str());
      shown_ = true;
    }
    erase();
  }

  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::string stage_, share_;
  bool shown_ = false;
  std::jthread painter_;  // last, so that it starts after the rest and stops before it
};

}  // namespace apps
