#pragma once

// A log and a write that cannot hold a service up, even if nobody reads them.

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <climits>
#include <condition_variable>
#include <grothkit/core/error.hpp>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <utility>

namespace apps {

/// False if the reader has gone, or has taken nothing for `patience_ms`, which is -1 for no limit.
inline bool write_all(int descriptor, std::string_view text, int patience_ms) noexcept {
  while (!text.empty()) {
    pollfd state{descriptor, POLLOUT, 0};
    const int ready = ::poll(&state, 1, patience_ms);
    if (ready == 0) return false;
    // A pipe that is ready takes this much without blocking.
    const ssize_t written =
        ready < 0 ? -1 : ::write(descriptor, text.data(), std::min<std::size_t>(text.size(), PIPE_BUF));
    if (written < 0 && errno != EINTR && errno != EAGAIN) return false;
    text.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
  return true;
}

/// Lines for standard error, written by a thread of their own. If the backlog is full, they are only counted.
class Log {
 public:
  Log() {
    state_->backlog.reserve(capacity);
    state_->writing.reserve(capacity);
    try {
      // Detached, since it may be stuck in a write when the process ends.
      std::thread{[state = state_] { write_out(*state); }}.detach();
    } catch (const std::system_error& error) {
      throw grothkit::ShortageError(
          fmt::format("cannot start a thread for the log: {}; raise the limit on processes or memory", error.what()));
    }
  }

  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;

  /// Gives the reader a moment to take what is left.
  ~Log() {
    std::unique_lock lock{state_->mutex};
    state_->closed = true;
    state_->changed.notify_all();
    state_->changed.wait_for(lock, std::chrono::seconds{2}, [&] { return state_->finished; });
  }

  /// Never waits for the reader, and allocates nothing. A very long line is cut.
  template <class... Arguments>
  void note(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    char line[8192];
    char* const end = fmt::format_to_n(line, sizeof line - 1, format, std::forward<Arguments>(arguments)...).out;
    *end = '\n';
    add({line, end + 1});
  }

 private:
  static constexpr std::size_t capacity = 256 << 10;

  struct State {
    std::mutex mutex;
    std::condition_variable changed;
    std::string backlog, writing;
    std::size_t dropped = 0;
    bool closed = false, finished = false;
  };

  void add(std::string_view line) {
    const std::lock_guard lock{state_->mutex};
    if (state_->backlog.size() + line.size() > capacity) {
      ++state_->dropped;
    } else {
      state_->backlog += line;
    }
    state_->changed.notify_all();
  }

  static void write_out(State& state) {
    std::unique_lock lock{state.mutex};
    for (;;) {
      state.changed.wait(lock, [&] { return state.closed || !state.backlog.empty(); });
      if (state.backlog.empty()) break;
      state.writing.clear();
      state.writing.swap(state.backlog);
      const std::size_t dropped = std::exchange(state.dropped, 0);
      lock.unlock();
      write_all(STDERR_FILENO, state.writing, -1);
      if (char line[128]; dropped != 0) {
        char* const end =
            fmt::format_to(line, "warning: {} lines were dropped, since this log was not being read\n", dropped);
        write_all(STDERR_FILENO, {line, end}, -1);
      }
      lock.lock();
    }
    state.finished = true;
    state.changed.notify_all();
  }

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace apps
