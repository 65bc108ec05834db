#pragma once

#include <algorithm>
#include <boost/circular_buffer.hpp>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <grothkit/pipeline/detail/key_share.hpp>
#include <grothkit/pipeline/detail/slot_book.hpp>
#include <list>
#include <memory>
#include <mutex>
#include <utility>

namespace grothkit::detail {

/// Every event changes the state and then calls `dispatch`, which starts whatever can start. Slow work runs on the
/// crews, without the lock.
class Scheduler : public SlotBook {
 public:
  Scheduler(EngineOptions options, const Budgets& budgets) : SlotBook(std::move(options), budgets) {
    // A device that is not too far ahead of its checks may still start one more batch.
    for (auto& queue : checks_)
      queue.set_capacity(devices_.size() * (2 * options_.finish_threads + 4 * largest_batch()));
    if (options_.batch_wait.count() > 0) timer_.post(timing_, [this] { keep_time(); });
  }

  /// Loads a key on every device that is not retired, on the calling thread.
  void preload(EngineKey& key, bool keep) {
    for (const auto& device : devices_) {
      if (const std::lock_guard lock{mutex_}; !device->is_live()) continue;
      KeyStore<LoadedKey>::Lease lease;
      const Outcome outcome = Outcome::of([&] { lease = acquire(*device, key, keep); });
      const std::lock_guard lock{mutex_};
      retire_if(outcome, *device);
      if (!outcome.error) key.forget_refusals();
      dispatch();
      if (outcome.error && !outcome.device_failure) std::rethrow_exception(outcome.error);
    }
    if (const std::lock_guard lock{mutex_}; no_device_) std::rethrow_exception(no_device_);
  }

  /// Loads a new key for good, or else forgets it.
  void keep(EngineKey& key) {
    const Outcome outcome = Outcome::of([&] { preload(key, true); });
    if (!outcome.error) {
      decltype(key.load) source;  // freed after the lock is released
      const std::lock_guard lock{mutex_};
      return source.swap(key.load);
    }
    for (const auto& device : devices_) device->store.erase(key.name);
    const std::lock_guard lock{mutex_};
    std::erase_if(keys_, [&](const auto& other) { return other.get() == &key; });
    std::rethrow_exception(outcome.error);
  }

  void submit(const std::shared_ptr<Job>& job, TaskList tasks) {
    const std::lock_guard lock{mutex_};
    accept(job, std::move(tasks));
    dispatch();
  }

  void cancel(const std::shared_ptr<Job>& job) {
    const std::lock_guard lock{mutex_};
    if (job) abandon(job);
    dispatch();
  }

  void close() {
    const std::lock_guard lock{mutex_};
    closed_ = true;
    alarm_.notify_one();
    dispatch();
  }

  /// Cancels every job and waits for all threads.
  void stop() {
    {
      const std::lock_guard lock{mutex_};
      closed_ = true;
      for (const std::shared_ptr<Job>& job : jobs_) abandon(job);
      dispatch();
      alarm_.notify_one();
    }
    drain();
    for (const auto& device : devices_) {
      for (Crew* crew : {&device->loader, &device->uploader, &device->runner}) crew->join();
    }
    for (Crew* crew : {&timer_, &synthesizers_, &finishers_}) crew->join();
  }

 private:
  /// A proof that has run, and is still to be assembled and checked.
  struct Check {
    Device* device = nullptr;
    KeyStore<LoadedKey>::Lease key;
    std::shared_ptr<const void> started;
    std::size_t member = 0;
    TaskPointer task;
  };

  void dispatch() {
    for (const auto& key : keys_) review_refusals(*key);
    for (bool started = true; started || free_a_slot_for_the_idle();) {
      for (const auto& device : devices_) clear_the_way(*device);
      fill_slots();
      started = false;
      for (const auto& device : devices_) started |= start_batch(*device);
    }
    while (start_check()) {
    }
    for (const auto& device : devices_) start_upload(*device);
    start_loads();
    while (start_synthesis()) {
    }
    if (!ledger_.garbage.empty() && !std::exchange(sweeping_, true)) finishers_.post(sweep_, [this] { sweep(); });
  }

  bool start_synthesis() {
    ByPriority<EngineKey*> keys{};
    ByPriority<bool> wanted{};
    for (const Priority priority : by_urgency) {
      keys[priority] = oldest(
          [&](EngineKey& key) { return key.admitted[priority] < lookahead_ ? &key.waiting[priority] : nullptr; });
      wanted[priority] = keys[priority] != nullptr;
    }
    owed_ = 0;
    const std::optional<Priority> priority = admissions_.next(wanted);
    if (!priority || synthesizing_ >= options_.synthesis_threads + (priority == Priority::urgent ? 1 : 0)) return false;
    EngineKey& key = *keys[*priority];
    TaskPointer task = key.waiting[*priority].front();
    // A circuit that is made in parts holds its values twice for a moment.
    if (task->is_circuit && key.circuit_bytes) task->host_bytes = 2 * *key.circuit_bytes;
    task->host_bytes = std::min(task->host_bytes, ledger_.budget());
    if (task->host_bytes > ledger_.room()) {
      owed_ = task->host_bytes;
      return false;
    }
    admissions_.take(*priority, wanted);
    key.waiting[*priority].pop_front();
    admit(*task);
    record(*task, Stage::queued, now());
    ++synthesizing_;
    Errand& errand = task->errand;
    synthesizers_.post(errand, [this, task = std::move(task)]() mutable { synthesize(std::move(task)); });
    return true;
  }

  bool start_batch(Device& device) {
    if (device.running || !device.is_live()) return false;
    ByPriority<bool> due{}, waiting{};
    for (const Priority priority : by_urgency) {
      const Slot& slot = device.slots[priority];
      if (slot.tasks.empty()) continue;
      // A batch stops filling when a load or a whole batch is waiting for it to go.
      const std::chrono::nanoseconds deadline = slot.tasks[0]->since + options_.batch_wait;
      waiting[priority] = !waits_to_fill(priority) || slot.is_full() || now() >= deadline || device.bar ||
                          is_batch_kept_out(device, priority);
      if (!waiting[priority]) wake_at(deadline);
      due[priority] = waiting[priority] && !is_too_far_ahead(device, priority);
    }
    const std::optional<Priority> priority = device.turns.next(due);
    if (!priority || std::ranges::any_of(device.slots[*priority].tasks, &Task::uploading)) return false;
    // Tasks that have no slot, and a load that has no task, are passed over too.
    for (const auto& key : keys_) {
      for (const Priority other : by_urgency) waiting[other] |= !key->ready[other].empty();
    }
    waiting[Priority::normal] |= device.bar && device.bar->arrival == 0;
    device.turns.take(*priority, waiting);
    device.running = true;
    std::swap(device.batch, device.slots[*priority]);
    device.batch_uploads = device.batch.uploaded_bytes();
    const std::chrono::nanoseconds start = now();
    for (const TaskPointer& task : device.batch.tasks) record(*task, Stage::ready, start);
    device.runner.post(device.next_run, [this, &device] { run(device); });
    return true;
  }

  bool start_check() {
    ByPriority<bool> wanted{};
    for (const Priority priority : by_urgency) wanted[priority] = !checks_[priority].empty();
    const std::optional<Priority> priority = check_turns_.next(wanted);
    if (!priority || checking_ >= options_.finish_threads) return false;
    check_turns_.take(*priority, wanted);
    ++checking_;
    Errand& errand = checks_[*priority].front().task->errand;
    finishers_.post(errand,
                    [this, check = std::move(checks_[*priority].front())]() mutable { finish(std::move(check)); });
    checks_[*priority].pop_front();
    return true;
  }

  void wake_at(std::chrono::nanoseconds time) {
    if (closed_ || (wake_ && *wake_ <= time)) return;
    wake_ = time;
    alarm_.notify_one();
  }

  void start_upload(Device& device) {
    if (device.uploading || !device.is_live()) return;
    auto [next, slot] = device.next_upload();
    if (!next) return;
    device.uploading = next->uploading = next->upload_tried = true;
    device.uploader.post(device.next_copy, [this, &device, task = std::move(next), key = slot->key]() mutable {
      upload(device, std::move(task), std::move(key));
    });
  }

  /// A key is loaded where tasks wait for it and no device has it, and also on a device that has nothing to do.
  void start_loads() {
    for (const bool idle_only : {true, false}) {
      for (const auto& device : devices_) {
        if (device->unused != nullptr && !device->unused->has_ready()) device->unused = nullptr;
        if (!device->is_live() || device->loading != nullptr || (idle_only && device->backlog() != 0)) continue;
        const auto [next, standing] = next_load(*device, !idle_only);
        if (next == nullptr) continue;
        // Only a higher rank may evict a key before its first use, or two keys could take turns to load for ever.
        if (device->unused != nullptr && standing.rank >= device->standing(*device->unused).rank) continue;
        device->loading = next;
        device->loader.post(device->next_load, [this, own = device.get(), key = next] { load(*own, *key); });
      }
    }
  }

  // The work, each on its own crew.

  /// Once the engine is closed, no batch waits any more.
  void keep_time() {
    for (std::unique_lock lock{mutex_}; !closed_;) {
      if (!wake_) {
        alarm_.wait(lock);
      } else if (now() < *wake_) {
        alarm_.wait_until(lock, origin_ + *wake_);
      } else {
        wake_.reset();
        dispatch();
      }
    }
  }

  void sweep() {
    std::list<HostLedger::Spare> garbage;  // freed after the lock is released
    const std::lock_guard lock{mutex_};
    garbage.swap(ledger_.garbage);
    sweeping_ = false;
  }

  void synthesize(TaskPointer task) {
    const Outcome outcome = Outcome::of([&] { task->synthesize(); });
    const std::lock_guard lock{mutex_};
    --synthesizing_;
    record(*task, Stage::synthesis, now());
    if (outcome.error) {
      settle(std::move(task), outcome.error);
    } else {
      ledger_.correct(*task, task->values->bytes());
      std::optional<std::size_t>& seen = task->job->key->circuit_bytes;
      if (task->is_circuit) seen = std::max(seen.value_or(0), task->host_bytes);
      make_ready(std::move(task));
    }
    dispatch();
  }

  /// If this fails with the device well, the upload is tried again when the proof runs, and has the device to itself.
  void upload(Device& device, TaskPointer task, KeyStore<LoadedKey>::Lease key) {
    const std::chrono::nanoseconds start = now();
    std::shared_ptr<void> uploaded;
    const Outcome outcome = Outcome::of([&] { uploaded = key->upload(*task->values); });
    const std::lock_guard lock{mutex_};
    key.reset();
    const Job& job = *task->job;
    observe(Stage::upload, *job.key, task.get(), device.index, start, now());
    device.uploading = task->uploading = false;
    task->upload = std::move(uploaded);
    retire_if(outcome, device);
    if (job.error) {
      Slot& slot = device.slots[job.priority];
      std::erase(slot.tasks, task);
      if (slot.tasks.empty()) slot.clear();
      record(*task, Stage::ready, now());
      settle(std::move(task), nullptr);
    }
    dispatch();
  }

  void run(Device& device) {
    Slot& batch = device.batch;
    std::shared_ptr<const void> started;
    const Outcome outcome = Outcome::of([&] { started = batch.key->run(batch.tasks); });
    const std::lock_guard lock{mutex_};
    const std::chrono::nanoseconds end = now();
    device.running = false;
    device.status.busy += end - batch.tasks[0]->since;
    ++device.status.batches;
    retire_if(outcome, device);
    for (std::size_t member = 0; member < batch.tasks.size(); ++member) {
      TaskPointer task = std::move(batch.tasks[member]);
      record(*task, Stage::device, end, device.index);
      if (!outcome.error && !task->job->error) {
        const Priority priority = task->job->priority;
        ++device.unchecked[priority];
        checks_[priority].push_back({&device, batch.key, started, member, std::move(task)});
      } else if (outcome.device_failure || batch.tasks.size() > 1) {
        task->alone |= !outcome.device_failure;  // so that only the task at fault fails
        make_ready(std::move(task));
      } else {
        settle(std::move(task), outcome.error);
      }
    }
    batch.clear();
    dispatch();
  }

  void finish(Check check) {
    Device& device = *check.device;
    TaskPointer task = std::move(check.task);
    const Outcome outcome = Outcome::of([&] { check.key->finish(check.started.get(), check.member, *task); });
    check.started.reset();
    check.key.reset();
    const std::lock_guard lock{mutex_};
    --checking_;
    --device.unchecked[task->job->priority];
    record(*task, Stage::finish, now());
    retire_if(outcome, device);
    if (!outcome.error) {
      ++device.status.proofs;
      ++task->job->key->proofs;
    }
    outcome.device_failure ? make_ready(std::move(task)) : settle(std::move(task), outcome.error);
    dispatch();
  }

  KeyStore<LoadedKey>::Lease acquire(Device& device, EngineKey& key, bool keep) {
    const auto load = [&](const KeyStore<LoadedKey>::Reserve& reserve) {
      const std::chrono::nanoseconds start = now();
      const EngineKey::Share share = [&, room = device.store.largest_room()] {
        const std::lock_guard lock{mutex_};
        return share_of(key, keys_, room);
      }();
      std::size_t upload_room = 0;
      auto loaded = key.load(device.index, share, [&](const MemoryPlan& plan) {
        reserve(plan.key_bytes, plan.backend_bytes - plan.key_bytes);
        // Uploads may have more than their share where no other key could use the room.
        const std::size_t unclaimed = share.room - std::min(share.room, plan.backend_bytes + share.others);
        upload_room = device.store.reserve_uploads(
            key.name, std::min(batches_uploaded * key.upload_bytes, std::max(share.uploads, unclaimed)));
        const std::lock_guard lock{mutex_};
        // The matrices have no copies, so the quotient alone could be less than the key takes with fewer.
        key.bytes = plan.copies == 1 ? plan.key_bytes : std::max(key.bytes, plan.key_bytes / plan.copies);
        dispatch();  // for the tasks that were held back while it waited
      });
      loaded->upload_room = upload_room;
      const std::lock_guard lock{mutex_};
      ++key.loads;
      key.batch = loaded->batch;
      observe(Stage::key_load, key, nullptr, device.index, start, now());
      return loaded;
    };
    return device.store.acquire(key.name, load, keep, [this] {
      const std::lock_guard lock{mutex_};
      dispatch();  // for the slots that are in its way
    });
  }

  void load(Device& device, EngineKey& key) {
    const std::chrono::nanoseconds start = now();
    KeyStore<LoadedKey>::Lease lease;
    const Outcome outcome = Outcome::of([&] { lease = acquire(device, key, false); });
    const std::lock_guard lock{mutex_};
    device.loading = nullptr;
    if (outcome.error) observe(Stage::key_load, key, nullptr, device.index, start, now());
    device.unused = lease ? &key : nullptr;
    retire_if(outcome, device);
    if (outcome.error && !outcome.device_failure) key.refusal = outcome.error;
    key.refused_by[device.index] = outcome.error != nullptr;
    dispatch();
  }

  Turns admissions_{options_.patience}, check_turns_{options_.patience};
  ByPriority<boost::circular_buffer<Check>> checks_;
  std::size_t synthesizing_ = 0, checking_ = 0;
  std::optional<std::chrono::nanoseconds> wake_;
  std::condition_variable alarm_;
  bool sweeping_ = false;
  Errand timing_, sweep_;
  Crew synthesizers_{options_.synthesis_threads + 1, "synthesis"};  // one thread is for urgent tasks alone
  Crew timer_{options_.batch_wait.count() > 0 ? 1U : 0U, "timing batches"};
};

}  // namespace grothkit::detail
