#pragma once

// What the scheduling policy knows of one device: the batch that it runs, those that wait, and the key that it loads.

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <grothkit/pipeline/detail/turns.hpp>
#include <limits>
#include <optional>
#include <utility>

namespace grothkit::detail {

/// The batch that a device will run next for one priority. Its tasks have one key.
struct Slot {
  TaskList tasks;
  KeyLease key;

  /// Ends the lease on the key. `tasks` keeps its capacity, so filling a slot never allocates.
  void clear() noexcept {
    tasks.clear();
    key.reset();
  }

  std::size_t uploaded_bytes() const {
    std::size_t bytes = 0;
    for (const auto& task : tasks) bytes += task->upload ? task->upload_bytes() : 0;
    return bytes;
  }

  bool is_full() const { return !tasks.empty() && (tasks.size() >= key->batch || tasks[0]->alone); }
  bool is_uploading() const { return std::ranges::any_of(tasks, &Task::uploading); }

  bool takes(const Task& task) const {
    return tasks.empty() || (!is_full() && !task.alone && tasks[0]->job->key == task.job->key);
  }
};

/// A task's place in the order in which a device serves tasks: by the rank of its priority, and then by arrival. The
/// default value is behind every task.
struct Standing {
  unsigned rank = std::numeric_limits<unsigned>::max();
  std::uint64_t arrival = 0;

  friend std::strong_ordering operator<=>(const Standing&, const Standing&) = default;
};

/// One backend of an engine. It can run one batch, one upload and one load at the same time.
struct Device {
  Device(std::size_t place, unsigned patience, std::size_t largest_batch) : index(place), turns(patience) {
    for (Slot& slot : slots) slot.tasks.reserve(largest_batch);
    batch.tasks.reserve(largest_batch);
  }

  bool is_live() const { return failure == nullptr; }

  /// The number of batches that a new one would be behind.
  std::size_t backlog() const {
    const auto filled = std::ranges::count_if(slots, [](const Slot& slot) { return !slot.tasks.empty(); });
    return static_cast<std::size_t>(filled) + (running ? 1 : 0);
  }

  Standing standing(const Task& task) const { return {turns.rank(task.job->priority), task.arrival}; }

  /// The standing of the key's foremost ready task.
  Standing standing(const EngineKey& key) const {
    Standing first;
    for (const auto& queue : key.ready) {
      if (!queue.empty()) first = std::min(first, standing(*queue.front()));
    }
    return first;
  }

  /// The most urgent task that is still to be uploaded and fits in its key's room for uploads, with its slot.
  std::pair<TaskPointer, const Slot*> next_upload() const {
    std::size_t used = running ? batch_uploads : 0;
    for (const Slot& slot : slots) used += slot.uploaded_bytes();
    for (const Priority priority : by_urgency) {
      for (const auto& task : slots[priority].tasks) {
        if (!task->upload_tried && used + task->upload_bytes() <= slots[priority].key->upload_room)
          return {task, &slots[priority]};
      }
    }
    return {};
  }

  std::size_t index;
  ByPriority<Slot> slots;
  Slot batch;                     ///< while it is `running`, only the thread that runs it may touch it
  std::size_t batch_uploads = 0;  ///< the bytes of that batch that were uploaded ahead
  Turns turns;
  bool running = false, uploading = false;
  const EngineKey* loading = nullptr;
  bool moving = false;                  ///< that load is a move, which no task has asked for
  bool interrupted = false;             ///< it has been asked to end
  const EngineKey* unused = nullptr;    ///< a key that was loaded for tasks, none of which has got a slot yet
  std::optional<Standing> bar;          ///< the standing of a load that waits for room; no task behind it gets a slot
  ByPriority<std::size_t> unchecked{};  ///< the number of proofs that have run here and are not verified yet
  EngineStatus::Device status;
  std::exception_ptr error;       ///< why the device was retired
  const char* failure = nullptr;  ///< the message of `error`
};

}  // namespace grothkit::detail
