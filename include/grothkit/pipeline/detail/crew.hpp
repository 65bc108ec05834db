#pragma once

// The engine's threads. Asio's pool allocates for each piece of work, which would end the process when memory runs out,
// and its constructor never returns if one of its threads cannot start.

#include <fmt/format.h>

#include <concepts>
#include <condition_variable>
#include <cstddef>
#include <grothkit/core/error.hpp>
#include <mutex>
#include <new>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace grothkit::detail {

/// Storage for one piece of work while it waits for a thread, so that queueing it allocates nothing. It is a member of
/// the task, job or device that the work is about, must last until the work begins, and can be used again from then on.
class Errand {
 public:
  Errand() = default;
  Errand(const Errand&) = delete;
  Errand& operator=(const Errand&) = delete;

 private:
  friend class Crew;

  alignas(std::max_align_t) std::byte work_[80]{};
  void (*run_)(void* work) = nullptr;
  Errand* next_ = nullptr;
};

/// Threads that take errands in order.
class Crew {
 public:
  /// Starts all threads now, or throws `ShortageError`. `purpose` reads like "uploads".
  Crew(std::size_t threads, const char* purpose) {
    threads_.reserve(threads);
    try {
      while (threads_.size() < threads) threads_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
    } catch (const std::system_error& error) {
      throw ShortageError(fmt::format(
          "cannot start a thread for {}: {}; raise the limit on processes or memory, or ask for fewer threads", purpose,
          error.what()));
    }
  }

  /// Allocates nothing. `work` must not throw.
  template <std::invocable Work>
  void post(Errand& errand, Work work) noexcept {
    static_assert(sizeof(Work) <= sizeof errand.work_ && std::is_nothrow_move_constructible_v<Work>);
    ::new (static_cast<void*>(errand.work_)) Work(std::move(work));
    errand.run_ = [](void* place) {
      Work* const waiting = std::launder(static_cast<Work*>(place));
      Work own = std::move(*waiting);
      waiting->~Work();  // NOLINT(bugprone-use-after-move)
      own();
    };
    const std::lock_guard lock{mutex_};
    errand.next_ = nullptr;
    (first_ == nullptr ? first_ : last_->next_) = &errand;
    last_ = &errand;
    posted_.notify_one();
  }

  /// Returns once all that was posted has run.
  void join() noexcept { threads_.clear(); }

 private:
  void serve(const std::stop_token& stop) {
    std::unique_lock lock{mutex_};
    while (posted_.wait(lock, stop, [this] { return first_ != nullptr; })) {
      Errand& errand = *std::exchange(first_, first_->next_);
      lock.unlock();
      errand.run_(errand.work_);
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any posted_;
  Errand *first_ = nullptr, *last_ = nullptr;
  std::vector<std::jthread> threads_;  // last, so that they stop before the queue goes
};

}  // namespace grothkit::detail
