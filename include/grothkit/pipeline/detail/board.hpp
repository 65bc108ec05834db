#pragma once

// Where an engine's tasks are, and the rules that choose a device for a task and a key for a load. The rules only
// read the board; `SchedulingPolicy` acts on their answers.

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <grothkit/pipeline/detail/actions.hpp>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

namespace grothkit::detail {

/// A task is always in one place: its key's `waiting` or `ready` queue, a device's slot, the queue of checks, or with
/// the thread that works on it.
struct Board {
  Board(EngineOptions settings, std::size_t device_count, ResidentKeys& resident_keys)
      : options(std::move(settings)), resident(resident_keys) {
    devices.reserve(device_count);
    while (devices.size() < device_count) devices.emplace_back(devices.size(), options.patience, largest_batch());
  }

  /// A larger `batch_size` is refused when a key is loaded, so no room is made for it.
  std::size_t largest_batch() const { return std::min<std::size_t>(options.batch_size, 65536); }

  /// The most tasks of one key and priority that may hold host memory: one for each synthesis thread, and for each
  /// device a batch that waits, one that runs and one that is being checked.
  std::size_t lookahead() const { return options.synthesis_threads + 3 * options.batch_size * devices.size(); }

  /// Where keys share the host budget, witnesses must not take the room that their own key is about to need.
  std::size_t lookahead(const EngineKey& key) const {
    const auto has_it = [&](const Device& device) { return device.is_live() && resident.contains(device.index, key); };
    return !options.host_keys || std::ranges::any_of(devices, has_it) ? lookahead() : 1;
  }

  /// The number of unchecked proofs of one priority at which a device starts no more: three batches, and enough that
  /// every finish thread has a proof in hand and another waiting.
  std::size_t most_unchecked() const { return 2 * std::size_t{options.finish_threads} + 3 * options.batch_size; }

  bool is_too_far_ahead(const Device& device, Priority priority) const {
    return device.unchecked[priority] >= most_unchecked();
  }

  /// Whether a batch of that priority waits for more tasks before it starts.
  bool waits_to_fill(Priority priority) const {
    return options.batch_wait.count() > 0 && priority != Priority::urgent && !closed;
  }

  /// The key whose queue starts with the earliest task. `queue_of` gives null for a key that is to be left out.
  template <std::invocable<EngineKey&> QueueOf>
  EngineKey* oldest(QueueOf queue_of) const {
    EngineKey* best = nullptr;
    std::uint64_t first = std::numeric_limits<std::uint64_t>::max();
    for (const auto& key : keys) {
      const TaskQueue* queue = queue_of(*key);
      if (queue == nullptr || queue->empty() || queue->front()->arrival >= first) continue;
      first = queue->front()->arrival;
      best = key.get();
    }
    return best;
  }

  /// Whether the key is on the device, or on its way there.
  bool holds(const Device& device, const EngineKey& key) const {
    return device.is_live() && (device.loading == &key || resident.contains(device.index, key));
  }

  /// Whether the task's key is on the device, and no load that waits for room comes before the task.
  bool admits(const Device& device, const Task& task) const {
    return device.is_live() && (!device.bar || device.standing(task) < *device.bar) &&
           resident.contains(device.index, *task.job->key);
  }

  /// Whether nothing on the device comes before that priority's slot.
  bool could_start(const Device& device, Priority priority) const {
    return device.backlog() == (device.slots[priority].tasks.empty() ? 0U : 1U) && !is_too_far_ahead(device, priority);
  }

  /// The device that should take a task now, or null. Tasks that do not wait for a batch to fill are spread over the
  /// idle devices. The next choice is a device whose batch the task can join, and then the one with the least to do.
  const Device* device_for(const Task& task) const {
    const Priority priority = task.job->priority;
    const auto rank = [&](const Device& device) -> std::pair<int, std::size_t> {
      const std::size_t joined = device.slots[priority].tasks.size();
      if (could_start(device, priority) && !waits_to_fill(priority)) return {0, joined};
      if (joined != 0) return {1, 0};
      return {2, device.backlog() + (is_too_far_ahead(device, priority) ? 1 : 0)};
    };
    const Device* best = nullptr;
    for (const Device& device : devices) {
      if (device.slots[priority].takes(task) && admits(device, task) && (best == nullptr || rank(device) < rank(*best)))
        best = &device;
    }
    return best;
  }

  /// Whether a whole batch that the device could run is waiting for that priority's slot.
  bool is_batch_kept_out(const Device& device, Priority priority) const {
    return std::ranges::any_of(keys, [&](const auto& key) {
      return key->ready[priority].size() >= key->batch && admits(device, *key->ready[priority].front());
    });
  }

  /// Among the keys that the device lacks, the one whose tasks stand first, or null. With `only_missing`, a key that
  /// another device holds is left out.
  std::pair<EngineKey*, Standing> next_load(const Device& device, bool only_missing) const {
    std::pair<EngineKey*, Standing> best{};
    for (const auto& key : keys) {
      const Standing standing = device.standing(*key);
      if (standing >= best.second || key->refused_by[device.index] || holds(device, *key)) continue;
      if (!only_missing || std::ranges::none_of(devices, [&](const Device& other) { return holds(other, *key); }))
        best = {key.get(), standing};
    }
    return best;
  }

  /// Whether the device should give up its load for another. A move that no task waits for gives way to any. Other
  /// loads give way to a more urgent job that is high or urgent, but only `patience` times.
  bool must_give_way(const Device& device) const {
    const EngineKey* const next = device.loading == nullptr ? nullptr : next_load(device, true).first;
    if (next == nullptr) return false;
    const EngineKey& own = *device.loading;
    if (device.moving && (!own.has_ready() || resident.contains(device.index, own))) return true;
    return next->urgency() >= Priority::high && next->urgency() > own.urgency() && own.interruptions < options.patience;
  }

  /// A load stands where its key's first task does. A preload has no task, and stands as a normal job that came first.
  /// Loads run one at a time, so a load also takes the standing of the next one, if that is better.
  Standing standing_of_load(const Device& device) const {
    const bool for_tasks = device.loading != nullptr && device.loading->has_ready();
    const Standing own =
        for_tasks ? device.standing(*device.loading) : Standing{device.turns.rank(Priority::normal), 0};
    return std::min(own, next_load(device, true).second);
  }

  const EngineOptions options;  ///< with the numbers of threads filled in
  ResidentKeys& resident;
  std::vector<std::shared_ptr<EngineKey>> keys;
  std::vector<Device> devices;     ///< never resized, so references to them last
  std::chrono::nanoseconds now{};  ///< the time of the event in hand, since the engine began
  bool closed = false;
};

}  // namespace grothkit::detail
