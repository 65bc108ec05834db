#pragma once

// Parallel loops on the host, over threads of their own or the caller's executor.

#include <algorithm>
#include <atomic>
#include <concepts>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <grothkit/core/processor.hpp>
#include <grothkit/core/sizes.hpp>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace grothkit {

/// Runs a task, now or later, on any thread. The executors of Boost.Asio qualify.
template <class E>
concept Executor = requires(const E& executor, std::function<void()> task) { executor.execute(std::move(task)); } &&
                   std::copy_constructible<E>;  // checked last, or the check for `Workers` would depend on itself

namespace detail {

/// Starts its threads as tasks arrive, so a backend that is never used in parallel costs none.
class ThreadPool {
 public:
  explicit ThreadPool(unsigned limit) : limit_(limit) {}

  void post(std::function<void()> task) {
    const std::lock_guard lock{mutex_};
    if (threads_.size() < limit_) {
      try {
        threads_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
      } catch (const std::system_error& error) {
        throw ShortageError(fmt::format("cannot start thread {} of {}: {}; ask for fewer threads", threads_.size() + 2,
                                        limit_ + 1, error.what()));
      }
    }
    tasks_.push_back(std::move(task));
    ready_.notify_one();
  }

 private:
  void serve(const std::stop_token& stop) {
    std::unique_lock lock{mutex_};
    while (ready_.wait(lock, stop, [this] { return !tasks_.empty(); })) {
      const std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task();
      lock.lock();
    }
  }

  unsigned limit_;
  std::mutex mutex_;
  std::condition_variable_any ready_;
  std::deque<std::function<void()>> tasks_;
  std::vector<std::jthread> threads_;  // last, so that they stop before the queue goes
};

/// One parallel loop. A helper that starts after the last task was claimed touches only the counter, never `body`.
class ParallelLoop {
 public:
  ParallelLoop(std::size_t tasks, std::function<void(std::size_t)> body) : tasks_(tasks), body_(std::move(body)) {}

  void help() noexcept {
    for (std::size_t task = next_++; task < tasks_; task = next_++) {
      try {
        if (task < first_failure_) body_(task);
      } catch (...) {
        fail(task);
      }
      if (++finished_ == tasks_) finished_.notify_all();
    }
  }

  /// Records the current exception. The lowest task wins, so that an error message does not depend on timing.
  void fail(std::size_t task) noexcept {
    const std::lock_guard lock{mutex_};
    if (task >= first_failure_) return;
    first_failure_ = task;
    error_ = std::current_exception();
  }

  void wait() {
    for (std::size_t seen = finished_; seen != tasks_; seen = finished_) finished_.wait(seen);
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

 private:
  std::size_t tasks_;
  std::function<void(std::size_t)> body_;
  std::atomic<std::size_t> next_{0}, finished_{0}, first_failure_{tasks_};
  std::mutex mutex_;
  std::exception_ptr error_;
};

}  // namespace detail

/// Host threads for parallel loops. Copies share the threads. The calling thread takes part in each loop and waits only
/// for tasks that are already running, so loops may nest, and may be called from a busy executor, without deadlock.
class Workers {
 public:
  /// Owns `threads - 1` threads; 0 means `default_thread_count()`.
  explicit Workers(unsigned threads = 0) : threads_(threads != 0 ? threads : default_thread_count()) {
    post_ = [pool = std::make_shared<detail::ThreadPool>(threads_ - 1)](std::function<void()> task) {
      pool->post(std::move(task));
    };
  }

  /// Borrows an executor, whose context must outlive every loop, and keeps up to `threads` threads busy.
  template <Executor E>
  explicit Workers(E executor, unsigned threads = 0)
      : threads_(threads != 0 ? threads : default_thread_count()),
        post_([executor = std::move(executor)](std::function<void()> task) { executor.execute(std::move(task)); }) {}

  unsigned threads() const noexcept { return threads_; }

  /// Calls `body(i)` for each i below `tasks`. If calls throw, rethrows the exception of the lowest i.
  template <std::invocable<std::size_t> Body>
  void for_each(std::size_t tasks, Body&& body) const {
    if (tasks <= 1 || threads_ == 1) {
      for (std::size_t task = 0; task < tasks; ++task) body(task);
      return;
    }
    run(tasks, std::ref(body));
  }

  /// Calls `body(begin, end)` on consecutive ranges of `grain` items that cover [0, count).
  template <std::invocable<std::size_t, std::size_t> Body>
  void for_ranges(std::size_t count, std::size_t grain, Body&& body) const {
    grain = std::max<std::size_t>(grain, 1);
    for_each(detail::ceil_div(count, grain),
             [&](std::size_t task) { body(task * grain, std::min(count, (task + 1) * grain)); });
  }

 private:
  void run(std::size_t tasks, std::function<void(std::size_t)> body) const {
    const auto loop = std::make_shared<detail::ParallelLoop>(tasks, std::move(body));
    try {
      for (std::size_t i = 1; i < std::min<std::size_t>(threads_, tasks); ++i) post_([loop] { loop->help(); });
    } catch (...) {
      loop->fail(0);  // helpers may be running `body` already, so the loop is drained before the error leaves
    }
    loop->help();
    loop->wait();
  }

  unsigned threads_;
  std::function<void(std::function<void()>)> post_;
};

namespace detail {

template <std::invocable... Tasks>
void in_parallel(const Workers& workers, Tasks... tasks) {
  workers.for_each(sizeof...(Tasks), [&](std::size_t chosen) {
    std::size_t index = 0;
    ((index++ == chosen ? (void)tasks() : void()), ...);
  });
}

}  // namespace detail

}  // namespace grothkit
