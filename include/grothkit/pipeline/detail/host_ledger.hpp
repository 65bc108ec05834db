#pragma once

// Keeps an engine's witnesses within what its keys leave of the host budget.

#include <algorithm>
#include <cstddef>
#include <grothkit/pipeline/detail/work.hpp>
#include <list>
#include <memory>
#include <new>
#include <utility>

namespace grothkit::detail {

/// Counts the host memory of tasks, and keeps used buffers for later tasks as far as the budget has room for them.
/// Freeing is slow and the ledger is used under a lock, so buffers that must go are left in `garbage`.
class HostLedger {
 public:
  struct Spare {
    const EngineKey* key = nullptr;
    bool is_circuit = false;
    std::size_t bytes = 0;
    std::unique_ptr<HostValues> values;
  };

  std::list<Spare> garbage;

  HostLedger(std::size_t budget, std::size_t most_spares) : budget_(budget), most_spares_(most_spares) {}

  std::size_t budget() const { return budget_; }
  std::size_t held() const { return in_keys_ + in_tasks_ + in_spares_; }
  std::size_t peak() const { return peak_; }
  std::size_t key_bytes() const { return in_keys_; }
  /// The room that there would be with no task.
  std::size_t largest_room() const { return budget_ - std::min(budget_, in_keys_); }
  std::size_t room() const { return largest_room() - std::min(largest_room(), in_tasks_); }

  void set_key_bytes(std::size_t bytes) {
    in_keys_ = bytes;
    trim();
  }

  /// Counts `task.host_bytes`, and gives a task that has no values a used buffer if there is one.
  void admit(Task& task) {
    const auto fit = std::ranges::find_if(spares_, [&](const Spare& spare) {
      return !task.values && spare.key == task.job->key && spare.is_circuit == task.is_circuit;
    });
    if (fit != spares_.end()) {
      task.values = std::move(fit->values);
      in_spares_ -= fit->bytes;
      spares_.erase(fit);
    }
    in_tasks_ += task.host_bytes;
    trim();
  }

  /// Replaces the estimate that the task was admitted with by its real size.
  void correct(Task& task, std::size_t bytes) {
    in_tasks_ = in_tasks_ - std::exchange(task.host_bytes, bytes) + bytes;
    trim();
  }

  void release(Task& task, bool reusable) {
    in_tasks_ -= task.host_bytes;
    if (!reusable) return;
    try {
      spares_.emplace_back();
    } catch (const std::bad_alloc&) {
      return;  // the buffer is then freed with its task
    }
    spares_.back() = {task.job->key, task.is_circuit, task.host_bytes, std::move(task.values)};
    in_spares_ += task.host_bytes;
    trim();
  }

 private:
  void trim() {
    while (!spares_.empty() && (held() > budget_ || spares_.size() > most_spares_)) {
      in_spares_ -= spares_.front().bytes;
      garbage.splice(garbage.end(), spares_, spares_.begin());
    }
    peak_ = std::max(peak_, held());
  }

  std::size_t budget_, most_spares_, in_keys_ = 0, in_tasks_ = 0, in_spares_ = 0, peak_ = 0;
  std::list<Spare> spares_;
};

}  // namespace grothkit::detail
