#pragma once

#include <algorithm>
#include <boost/asio/thread_pool.hpp>
#include <cstddef>
#include <grothkit/pipeline/detail/turns.hpp>
#include <grothkit/pipeline/key_store.hpp>
#include <memory>
#include <utility>

namespace grothkit::detail {

/// The batch that a device will run next for one priority.
struct Slot {
  TaskList tasks;
  KeyStore<LoadedKey>::Lease key;

  bool is_full() const { return !tasks.empty() && (tasks.size() >= key->batch || tasks[0]->alone); }

  bool takes(const Task& task) const {
    return tasks.empty() || (!is_full() && !task.alone && tasks[0]->job->key == task.job->key);
  }
};

/// One backend of an engine, with a thread each for its proofs, its uploads and its loads.
struct Device {
  Device(std::size_t place, std::size_t budget, unsigned patience) : index(place), store(budget), turns(patience) {}

  bool is_live() const { return !status.failure; }

  /// The batches that a new one would be behind.
  std::size_t backlog() const {
    const auto filled = std::ranges::count_if(slots, [](const Slot& slot) { return !slot.tasks.empty(); });
    return static_cast<std::size_t>(filled) + (running ? 1 : 0);
  }

  /// Whether a task may hold its key here. While a load waits for room, those that came after it may not.
  bool admits(const Task& task) const {
    return is_live() && (task.arrival < loading_for || !store.is_short_of_room() ||
                         (task.job->priority == Priority::urgent && turns.favours_urgent()));
  }

  /// The most urgent task that is still to be uploaded and fits beside the keys and their work.
  std::pair<std::shared_ptr<Task>, const Slot*> next_upload() const {
    std::size_t used = store.used_bytes();
    for (const Slot& slot : slots) {
      for (const auto& task : slot.tasks) used += task->upload ? task->host_bytes : 0;
    }
    for (const Priority priority : by_urgency) {
      for (const auto& task : slots[priority].tasks) {
        if (!task->upload_tried && used + task->host_bytes <= store.budget()) return {task, &slots[priority]};
      }
    }
    return {};
  }

  std::size_t index;
  KeyStore<LoadedKey> store;
  ByPriority<Slot> slots;
  Turns turns;
  bool running = false, uploading = false;
  const EngineKey* loading = nullptr;
  std::uint64_t loading_for = 0;      ///< the arrival of the task that the load began for
  const EngineKey* unused = nullptr;  ///< loaded for tasks, none of which has got a slot yet
  EngineStatus::Device status;
  boost::asio::thread_pool runner{1}, uploader{1}, loader{1};
};

}  // namespace grothkit::detail
