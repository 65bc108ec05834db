#pragma once

#include <algorithm>
#include <cstddef>
#include <grothkit/pipeline/detail/job_book.hpp>
#include <limits>
#include <optional>
#include <utility>

namespace grothkit::detail {

/// Which device gets which ready task, and which key it loads. It starts nothing. Protected members need the lock.
class SlotBook : public JobBook {
 public:
  using JobBook::JobBook;

 protected:
  /// The key whose first task of that priority came first, among those that `queue_of` gives a queue for.
  template <class QueueOf>
  EngineKey* oldest(QueueOf queue_of) const {
    EngineKey* best = nullptr;
    std::uint64_t first = std::numeric_limits<std::uint64_t>::max();
    for (const auto& key : keys_) {
      const TaskQueue* queue = queue_of(*key);
      if (queue == nullptr || queue->empty() || queue->front()->arrival >= first) continue;
      first = queue->front()->arrival;
      best = key.get();
    }
    return best;
  }

  bool waits_to_fill(Priority priority) const {
    return options_.batch_wait.count() > 0 && priority != Priority::urgent && !closed_;
  }

  /// A device may be a few batches ahead of the checks, and so far that every finish thread has one more waiting.
  bool is_too_far_ahead(const Device& device, Priority priority) const {
    return device.unchecked[priority] >= 2 * options_.finish_threads + 3 * options_.batch_size;
  }

  /// Empties the slots of a retired device, and those of a lower rank than a load that waits for their keys to go.
  void clear_the_way(Device& device) {
    device.bar = device.store.is_short_of_room() ? std::optional{standing_of_load(device)} : std::nullopt;
    for (const Priority priority : by_urgency) {
      if (!device.is_live() || (device.bar && device.turns.rank(priority) > device.bar->rank))
        give_back(device.slots[priority]);
    }
  }

  void fill_slots() {
    for (const Priority priority : by_urgency) {
      const auto placeable = [&](EngineKey& key) {
        auto& queue = key.ready[priority];
        return !queue.empty() && device_for(*queue.front()) != nullptr ? &queue : nullptr;
      };
      while (EngineKey* key = oldest(placeable)) {
        Device* device = device_for(*key->ready[priority].front());
        if (device == nullptr) continue;  // a load has evicted the key just now
        Slot& slot = device->slots[priority];
        if (slot.tasks.empty()) {
          const Outcome leasing = Outcome::of([&] { slot.key = device->store.find(key->name); });
          if (leasing.error) fail(std::shared_ptr{key->ready[priority].front()->job}, leasing.error);
        }
        if (!slot.key) continue;
        slot.tasks.push_back(std::move(key->ready[priority].front()));
        key->ready[priority].pop_front();
        if (device->unused == key) device->unused = nullptr;
      }
    }
  }

  /// Empties one slot that waits behind a batch while an idle device could run it.
  bool free_a_slot_for_the_idle() {
    for (const Priority priority : by_urgency) {
      for (const auto& busy : devices_) {
        Slot& slot = busy->slots[priority];
        if (!busy->running || slot.tasks.empty()) continue;
        const auto could_run = [&](const auto& other) {
          return other->backlog() == 0 && could_start(*other, priority) && other->admits(*slot.tasks[0]);
        };
        if (std::ranges::any_of(devices_, could_run) && give_back(slot)) return true;
      }
    }
    return false;
  }

  /// Whether a whole batch that the device could run waits for that priority's slot.
  bool is_batch_kept_out(const Device& device, Priority priority) const {
    return std::ranges::any_of(keys_, [&](const auto& key) {
      return key->ready[priority].size() >= key->batch && device.admits(*key->ready[priority].front());
    });
  }

  /// The key whose tasks stand first among those that the device lacks. With `only_missing`, no other device may hold
  /// it.
  std::pair<EngineKey*, Standing> next_load(const Device& device, bool only_missing) const {
    std::pair<EngineKey*, Standing> best{};
    for (const auto& key : keys_) {
      const Standing standing = device.standing(*key);
      if (standing >= best.second || key->refused_by[device.index] || device.holds(*key)) continue;
      if (!only_missing || std::ranges::none_of(devices_, [&](const auto& other) { return other->holds(*key); }))
        best = {key.get(), standing};
    }
    return best;
  }

 private:
  /// A load stands where its key's first task does, or as a normal job that came first if it has none. Loads run one at
  /// a time, so it also takes on the standing of the next.
  Standing standing_of_load(const Device& device) const {
    const bool for_tasks = device.loading != nullptr && device.loading->has_ready();
    const Standing own =
        for_tasks ? device.standing(*device.loading) : Standing{device.turns.rank(Priority::normal), 0};
    return std::min(own, next_load(device, true).second);
  }

  /// Makes a slot's tasks ready again, without their uploads, unless one of those is in progress.
  bool give_back(Slot& slot) {
    if (std::ranges::any_of(slot.tasks, &Task::uploading)) return false;
    while (!slot.tasks.empty()) {  // one by one, since a task that fails takes the rest of its job from the slot
      TaskPointer task = std::move(slot.tasks.back());
      slot.tasks.pop_back();
      make_ready(std::move(task));
    }
    slot.clear();
    return true;
  }

  /// Whether nothing on the device comes before that priority's slot.
  bool could_start(const Device& device, Priority priority) const {
    return device.backlog() == (device.slots[priority].tasks.empty() ? 0U : 1U) && !is_too_far_ahead(device, priority);
  }

  /// The device that should take a task now. Tasks that do not wait for a batch to fill are spread over the idle ones.
  /// Otherwise it is one whose batch the task can join, or else the one with the least before it.
  Device* device_for(const Task& task) const {
    const Priority priority = task.job->priority;
    const auto rank = [&](const Device& device) -> std::pair<int, std::size_t> {
      const std::size_t joined = device.slots[priority].tasks.size();
      if (could_start(device, priority) && !waits_to_fill(priority)) return {0, joined};
      if (joined != 0) return {1, 0};
      return {2, device.backlog() + (is_too_far_ahead(device, priority) ? 1 : 0)};
    };
    Device* best = nullptr;
    for (const auto& device : devices_) {
      if (device->slots[priority].takes(task) && device->admits(task) &&
          (best == nullptr || rank(*device) < rank(*best)))
        best = device.get();
    }
    return best;
  }
};

}  // namespace grothkit::detail
