#pragma once

// The engine's scheduling: which synthesis, load, upload, batch and check start next. The policy has no thread, lock or
// clock, so the same events always give the same decisions; tests/pipeline/policy_test.cpp has them as tables.

#include <fmt/format.h>

#include <algorithm>
#include <boost/circular_buffer.hpp>
#include <chrono>
#include <cstddef>
#include <exception>
#include <grothkit/core/text.hpp>
#include <grothkit/pipeline/detail/job_tracker.hpp>
#include <list>
#include <memory>
#include <optional>
#include <utility>

namespace grothkit::detail {

/// For each event, call `set_time`, then the member that reports the event, and then `decide`.
class SchedulingPolicy {
 public:
  /// `options` must give both numbers of threads.
  SchedulingPolicy(EngineOptions options, std::size_t devices, std::size_t host_budget, ResidentKeys& resident,
                   Actions& actions)
      : actions_(actions), board_(std::move(options), devices, resident), ledger_(host_budget, board_.lookahead()) {
    // The queues of checks never allocate, so each has room for `most_unchecked` proofs and one more batch a device.
    for (auto& queue : checks_)
      queue.set_capacity(devices * (2 * std::size_t{board_.options.finish_threads} + 4 * board_.largest_batch()));
  }

  SchedulingPolicy(const SchedulingPolicy&) = delete;
  SchedulingPolicy& operator=(const SchedulingPolicy&) = delete;

  const Board& board() const noexcept { return board_; }
  const JobTracker& jobs() const noexcept { return jobs_; }
  const HostLedger& ledger() const noexcept { return ledger_; }

  /// Hands over the buffers that the ledger has given up, for the caller to free.
  std::list<HostLedger::Spare> take_garbage() noexcept { return std::exchange(ledger_.garbage, {}); }

  void set_time(std::chrono::nanoseconds now) noexcept { board_.now = now; }

  /// The host memory that keys take now.
  void set_key_bytes(std::size_t bytes) { ledger_.set_key_bytes(bytes); }

  /// Orders all the work that can start now.
  void decide() {
    for (const auto& key : board_.keys) jobs_.review_refusals(*key);
    for (bool started = true; started || free_a_slot_for_the_idle();) {
      for (Device& device : board_.devices) clear_the_way(device);
      fill_slots();
      started = false;
      for (Device& device : board_.devices) started |= start_batch(device);
    }
    while (start_check()) {
    }
    for (Device& device : board_.devices) start_upload(device);
    start_loads();
    interrupt_a_load();
    for (Device& device : board_.devices) start_move(device);
    while (start_synthesis()) {
    }
  }

  // What the engine's user does.

  void add_key(std::shared_ptr<EngineKey> key) {
    if (std::ranges::count(board_.keys, key->name, &EngineKey::name) != 0)
      throw InputError(fmt::format("the engine already has a key called {}", excerpt(key->name)));
    key->refused_by.resize(board_.devices.size());
    board_.keys.push_back(std::move(key));
  }

  /// Only for a key that has never had a job.
  void remove_key(const EngineKey& key) {
    std::erase_if(board_.keys, [&](const auto& other) { return other.get() == &key; });
  }

  void submit(const std::shared_ptr<Job>& job, TaskList tasks) { jobs_.accept(job, std::move(tasks), promised_); }
  void cancel(const std::shared_ptr<Job>& job) { jobs_.cancel(job); }
  void cancel_all() { jobs_.cancel_all(); }
  void close() noexcept { board_.closed = true; }

  void preload_ended(std::size_t device, EngineKey& key, const Outcome& outcome) {
    jobs_.retire_if_failed(outcome, board_.devices[device]);
    if (!outcome.error) key.forget_refusals();
  }

  // How the work that was ordered has ended.

  void synthesized(TaskPointer task, const Outcome& outcome) {
    --synthesizing_;
    jobs_.end_stage(*task, Stage::synthesis);
    if (outcome.error) return jobs_.settle(std::move(task), outcome.error);
    ledger_.correct(*task, task->values->bytes());
    std::optional<std::size_t>& seen = task->job->key->circuit_bytes;
    if (task->is_circuit) seen = std::max(seen.value_or(0), task->host_bytes);
    jobs_.make_ready(std::move(task));
  }

  void load_ended(std::size_t index, EngineKey& key, const Outcome& outcome) {
    Device& device = board_.devices[index];
    device.loading = nullptr;
    device.interrupted = false;
    jobs_.retire_if_failed(outcome, device);
    if (std::exchange(device.moving, false)) return;
    device.unused = outcome.error ? nullptr : &key;
    key.interruptions = outcome.interrupted ? key.interruptions + 1 : 0;
    if (outcome.interrupted) return;
    if (outcome.error && !outcome.device_failure) key.refusal = outcome.error;
    key.refused_by[index] = outcome.error != nullptr;
  }

  /// An upload that fails while the device is well fails no job: the witness is uploaded again when its batch runs.
  void uploaded(std::size_t index, TaskPointer task, std::shared_ptr<void> upload, const Outcome& outcome) {
    Device& device = board_.devices[index];
    device.uploading = task->uploading = false;
    task->upload = std::move(upload);
    jobs_.retire_if_failed(outcome, device);
    if (!task->job->error) return;
    Slot& slot = device.slots[task->job->priority];
    if (std::erase(slot.tasks, task) == 0) return;  // retiring the last device has just dropped it
    if (slot.tasks.empty()) slot.clear();
    jobs_.end_stage(*task, Stage::ready);
    jobs_.settle(std::move(task), nullptr);
  }

  void batch_ended(std::size_t index, const std::shared_ptr<const void>& started, const Outcome& outcome) {
    Device& device = board_.devices[index];
    Slot& batch = device.batch;
    device.running = false;
    device.status.busy += board_.now - batch.tasks[0]->since;
    ++device.status.batches;
    jobs_.retire_if_failed(outcome, device);
    for (std::size_t member = 0; member < batch.tasks.size(); ++member) {
      TaskPointer task = std::move(batch.tasks[member]);
      jobs_.end_stage(*task, Stage::device, index);
      if (!outcome.error && !task->job->error) {
        const Priority priority = task->job->priority;
        ++device.unchecked[priority];
        checks_[priority].push_back({index, batch.key, started, member, std::move(task)});
      } else if (outcome.device_failure || batch.tasks.size() > 1) {
        task->alone |= !outcome.device_failure;  // run one by one, only the task at fault will fail
        jobs_.make_ready(std::move(task));
      } else {
        jobs_.settle(std::move(task), outcome.error);
      }
    }
    batch.clear();
  }

  void checked(std::size_t index, TaskPointer task, const Outcome& outcome) {
    Device& device = board_.devices[index];
    --checking_;
    --device.unchecked[task->job->priority];
    jobs_.end_stage(*task, Stage::finish);
    jobs_.retire_if_failed(outcome, device);
    if (outcome.device_failure) return jobs_.make_ready(std::move(task));
    if (!outcome.error) {
      ++device.status.proofs;
      ++task->job->key->proofs;
    }
    jobs_.settle(std::move(task), outcome.error);
  }

  /// This frees nothing that other work waits for, so `decide` need not follow.
  void discarded(const Task& task) { jobs_.discarded(task); }

 private:
  /// Makes a slot's tasks ready again and drops their uploads. It does nothing, and returns false, during an upload.
  bool give_back(Slot& slot) {
    if (slot.is_uploading()) return false;
    while (!slot.tasks.empty()) {  // one by one, since a task that fails takes the rest of its job from the slot
      TaskPointer task = std::move(slot.tasks.back());
      slot.tasks.pop_back();
      jobs_.make_ready(std::move(task));
    }
    slot.clear();
    return true;
  }

  /// Empties the slots of a retired device. A slot holds a lease on its key, so a load that waits for room also
  /// empties the slots that rank behind it.
  void clear_the_way(Device& device) {
    device.bar.reset();
    if (board_.resident.is_short_of_room(device.index)) device.bar = board_.standing_of_load(device);
    for (const Priority priority : by_urgency) {
      if (!device.is_live() || (device.bar && device.turns.rank(priority) > device.bar->rank))
        give_back(device.slots[priority]);
    }
  }

  void fill_slots() {
    for (const Priority priority : by_urgency) {
      const auto placeable = [&](EngineKey& key) {
        auto& queue = key.ready[priority];
        return !queue.empty() && board_.device_for(*queue.front()) != nullptr ? &queue : nullptr;
      };
      while (EngineKey* key = board_.oldest(placeable)) {
        TaskQueue& queue = key->ready[priority];
        const Device* chosen = board_.device_for(*queue.front());
        if (chosen == nullptr) continue;  // a load has evicted the key just now
        Device& device = board_.devices[chosen->index];
        Slot& slot = device.slots[priority];
        if (slot.tasks.empty()) {
          const Outcome leasing = Outcome::of([&] { slot.key = board_.resident.lease(device.index, *key); });
          if (leasing.error) jobs_.fail(std::shared_ptr{queue.front()->job}, leasing.error);
        }
        if (!slot.key) continue;
        slot.tasks.push_back(std::move(queue.front()));
        queue.pop_front();
        if (device.unused == key) device.unused = nullptr;
      }
    }
  }

  /// Empties one slot that waits behind a running batch while an idle device could run it.
  bool free_a_slot_for_the_idle() {
    for (const Priority priority : by_urgency) {
      for (Device& busy : board_.devices) {
        Slot& slot = busy.slots[priority];
        if (!busy.running || slot.tasks.empty()) continue;
        const auto could_run = [&](const Device& other) {
          return other.backlog() == 0 && board_.could_start(other, priority) && board_.admits(other, *slot.tasks[0]);
        };
        if (std::ranges::any_of(board_.devices, could_run) && give_back(slot)) return true;
      }
    }
    return false;
  }

  bool start_batch(Device& device) {
    if (device.running || !device.is_live()) return false;
    ByPriority<bool> due{}, waiting{};
    for (const Priority priority : by_urgency) {
      const Slot& slot = device.slots[priority];
      if (slot.tasks.empty()) continue;
      // A batch stops filling early when a load, or a whole batch of another key, is waiting for it to go.
      const std::chrono::nanoseconds deadline = slot.tasks[0]->since + board_.options.batch_wait;
      waiting[priority] = !board_.waits_to_fill(priority) || slot.is_full() || board_.now >= deadline || device.bar ||
                          board_.is_batch_kept_out(device, priority);
      if (!waiting[priority]) actions_.wake_at(deadline);
      due[priority] = waiting[priority] && !board_.is_too_far_ahead(device, priority);
    }
    const std::optional<Priority> priority = device.turns.next(due);
    if (!priority || device.slots[*priority].is_uploading()) return false;
    // For `patience`, this turn also passes over the tasks that have no slot, and over a preload that waits for room.
    for (const auto& key : board_.keys) {
      for (const Priority other : by_urgency) waiting[other] |= !key->ready[other].empty();
    }
    waiting[Priority::normal] |= device.bar && device.bar->arrival == 0;
    device.turns.take(*priority, waiting);
    device.running = true;
    std::swap(device.batch, device.slots[*priority]);
    device.batch_uploads = device.batch.uploaded_bytes();
    for (const TaskPointer& task : device.batch.tasks) jobs_.end_stage(*task, Stage::ready, device.index);
    actions_.run(device.index, device.batch);
    return true;
  }

  bool start_check() {
    ByPriority<bool> wanted{};
    for (const Priority priority : by_urgency) wanted[priority] = !checks_[priority].empty();
    const std::optional<Priority> priority = check_turns_.next(wanted);
    if (!priority || checking_ >= board_.options.finish_threads) return false;
    check_turns_.take(*priority, wanted);
    ++checking_;
    actions_.check(std::move(checks_[*priority].front()));
    checks_[*priority].pop_front();
    return true;
  }

  void start_upload(Device& device) {
    if (device.uploading || !device.is_live()) return;
    auto [next, slot] = device.next_upload();
    if (!next) return;
    device.uploading = next->uploading = next->upload_tried = true;
    actions_.upload(device.index, std::move(next), slot->key);
  }

  /// A device that has nothing to do loads any key that tasks wait for. A busy one loads only a key that no device has.
  void start_loads() {
    for (const bool idle_only : {true, false}) {
      for (Device& device : board_.devices) {
        if (device.unused != nullptr && !(device.unused->has_ready() && board_.holds(device, *device.unused)))
          device.unused = nullptr;
        if (!device.is_live() || device.loading != nullptr || (idle_only && device.backlog() != 0)) continue;
        const auto [next, standing] = board_.next_load(device, !idle_only);
        if (next == nullptr) continue;
        // Only a higher rank may evict a key before its first use, or two keys could take turns to load for ever.
        if (device.unused != nullptr && standing.rank >= device.standing(*device.unused).rank) continue;
        device.loading = next;
        actions_.load(device.index, *next);
      }
    }
  }

  /// One at a time, since one device is enough for the job that waits.
  void interrupt_a_load() {
    if (std::ranges::any_of(board_.devices, &Device::interrupted)) return;
    for (Device& device : board_.devices) {
      if (!device.is_live() || !board_.must_give_way(device)) continue;
      device.interrupted = true;
      return actions_.interrupt(device.index);
    }
  }

  void start_move(Device& device) {
    if (!board_.options.host_keys || board_.closed || !device.is_live() || device.loading != nullptr) return;
    if (board_.next_load(device, true).first != nullptr) return;  // it would have to give way at once
    for (const auto& key : board_.keys) {
      if (!board_.resident.should_move(device.index, *key)) continue;
      device.loading = key.get();
      device.moving = true;
      return actions_.move(device.index, *key);
    }
  }

  bool start_synthesis() {
    ByPriority<EngineKey*> keys{};
    ByPriority<bool> wanted{};
    for (const Priority priority : by_urgency) {
      keys[priority] = board_.oldest([&](EngineKey& key) {
        return !key.waiting[priority].empty() && key.admitted[priority] < board_.lookahead(key) ? &key.waiting[priority]
                                                                                                : nullptr;
      });
      wanted[priority] = keys[priority] != nullptr;
    }
    promised_ = 0;
    const std::optional<Priority> priority = synthesis_turns_.next(wanted);
    const unsigned threads = board_.options.synthesis_threads + (priority == Priority::urgent ? 1 : 0);
    if (!priority || synthesizing_ >= threads) return false;
    EngineKey& key = *keys[*priority];
    TaskPointer task = key.waiting[*priority].front();
    // A circuit that is synthesised in parallel parts holds its values twice while the parts are joined.
    if (task->is_circuit && key.circuit_bytes) task->host_bytes = 2 * *key.circuit_bytes;
    task->host_bytes = std::min(task->host_bytes, ledger_.largest_room());
    if (task->host_bytes > ledger_.room()) {
      promised_ = task->host_bytes;
      return false;
    }
    synthesis_turns_.take(*priority, wanted);
    key.waiting[*priority].pop_front();
    jobs_.admit(*task);
    jobs_.end_stage(*task, Stage::queued);
    ++synthesizing_;
    actions_.synthesize(std::move(task));
    return true;
  }

  Actions& actions_;
  Board board_;
  HostLedger ledger_;
  JobTracker jobs_{board_, ledger_, actions_};
  Turns synthesis_turns_{board_.options.patience}, check_turns_{board_.options.patience};
  ByPriority<boost::circular_buffer<PendingCheck>> checks_;
  std::size_t synthesizing_ = 0, checking_ = 0;
  // The host memory that the next synthesis waits for. Without this promise, a stream of ready witnesses would take
  // that room each time it came free.
  std::size_t promised_ = 0;
};

}  // namespace grothkit::detail
