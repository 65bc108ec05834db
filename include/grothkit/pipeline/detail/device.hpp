#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <grothkit/pipeline/detail/turns.hpp>
#include <grothkit/pipeline/key_store.hpp>
#include <limits>
#include <memory>
#include <optional>
#include <utility>

namespace grothkit::detail {

/// The batch that a device will run next for one priority.
struct Slot {
  TaskList tasks;
  KeyStore<LoadedKey>::Lease key;

  /// Gives up the key, but not the room for tasks.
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

  bool takes(const Task& task) const {
    return tasks.empty() || (!is_full() && !task.alone && tasks[0]->job->key == task.job->key);
  }
};

/// A task's place in the order in which a device serves tasks now. By default, behind them all.
struct Standing {
  unsigned rank = std::numeric_limits<unsigned>::max();
  std::uint64_t arrival = 0;

  friend std::strong_ordering operator<=>(const Standing&, const Standing&) = default;
};

/// One backend of an engine, with a thread each for its proofs, its uploads and its loads.
struct Device {
  Device(std::size_t place, std::size_t budget, unsigned patience, std::size_t largest_batch)
      : index(place), store(budget), turns(patience) {
    for (Slot& slot : slots) slot.tasks.reserve(largest_batch);
    batch.tasks.reserve(largest_batch);
  }

  bool is_live() const { return failure == nullptr; }

  /// The batches that a new one would be behind.
  std::size_t backlog() const {
    const auto filled = std::ranges::count_if(slots, [](const Slot& slot) { return !slot.tasks.empty(); });
    return static_cast<std::size_t>(filled) + (running ? 1 : 0);
  }

  Standing standing(const Task& task) const { return {turns.rank(task.job->priority), task.arrival}; }

  /// That of the first of its ready tasks.
  Standing standing(const EngineKey& key) const {
    Standing first;
    for (const auto& queue : key.ready) {
      if (!queue.empty()) first = std::min(first, standing(*queue.front()));
    }
    return first;
  }

  bool holds(const EngineKey& key) const { return is_live() && (loading == &key || store.contains(key.name)); }

  /// Whether a task's key is here, and the task may take a lease on it.
  bool admits(const Task& task) const {
    return is_live() && (!bar || standing(task) < *bar) && store.contains(task.job->key->name);
  }

  /// The most urgent task that is still to be uploaded and fits in the room that its key has for that.
  std::pair<std::shared_ptr<Task>, const Slot*> next_upload() const {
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
  KeyStore<LoadedKey> store;
  ByPriority<Slot> slots;
  Slot batch;                     ///< the runner's own while it is `running`
  std::size_t batch_uploads = 0;  ///< the bytes of that batch that were uploaded ahead
  Turns turns;
  bool running = false, uploading = false;
  const EngineKey* loading = nullptr;
  const EngineKey* unused = nullptr;    ///< loaded for tasks, none of which has got a slot yet
  std::optional<Standing> bar;          ///< of a load that waits for room; no task behind it gets a slot
  ByPriority<std::size_t> unchecked{};  ///< proofs that have run here
  EngineStatus::Device status;
  std::exception_ptr error;       ///< why it was retired
  const char* failure = nullptr;  ///< the message of that
  Errand next_run, next_copy, next_load;
  Crew runner{1, "proofs"}, uploader{1, "uploads"}, loader{1, "loading keys"};
};

}  // namespace grothkit::detail
