#pragma once

// Carries out the scheduling policy's decisions. This is where an engine's threads, lock and clock are.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <concepts>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <grothkit/core/processor.hpp>
#include <grothkit/core/workers.hpp>
#include <grothkit/pipeline/detail/budgets.hpp>
#include <grothkit/pipeline/detail/device_stores.hpp>
#include <grothkit/pipeline/detail/key_share.hpp>
#include <grothkit/pipeline/detail/policy.hpp>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace grothkit::detail {

/// Each piece of work runs on a crew without the lock, and then takes the lock to tell the policy how it ended.
class Scheduler final : private Actions {
 public:
  Scheduler(EngineOptions settings, const Budgets& budgets)
      : stores_(settings, budgets),
        policy_(completed(std::move(settings), budgets.devices.size()), budgets.devices.size(), budgets.host, stores_,
                *this),
        crews_(budgets.devices.size()) {
    if (options().batch_wait.count() > 0) timer_.post(timing_, [this] { keep_time(); });
  }

  const EngineOptions& options() const noexcept { return policy_.board().options; }

  void add(std::shared_ptr<EngineKey> key) {
    const std::lock_guard lock{mutex_};
    stores_.add(*key);
    policy_.add_key(std::move(key));
  }

  /// Loads a key on every device that is not retired, on the calling thread.
  void preload(EngineKey& key, bool kept) {
    for (std::size_t device = 0; device < crews_.size(); ++device) {
      if (const std::lock_guard lock{mutex_}; !policy_.board().devices[device].is_live()) continue;
      KeyLease lease;
      Outcome outcome;
      do {  // it may have joined a job's load, which can be interrupted
        outcome = Outcome::of([&] { lease = acquire(device, key, kept ? LoadFor::keeping : LoadFor::use, closed_); });
      } while (outcome.interrupted && !closed_);
      if (outcome.interrupted) throw ClosedError("the engine is closed, and loads keys only for the jobs that it has");
      report([&] { policy_.preload_ended(device, key, outcome); });
      if (outcome.error && !outcome.device_failure) std::rethrow_exception(outcome.error);
    }
    if (const std::lock_guard lock{mutex_}; policy_.jobs().no_device())
      std::rethrow_exception(policy_.jobs().no_device());
  }

  /// Loads a new key for good and lets go of its source. If that fails, the key is removed from the engine.
  void keep(EngineKey& key) {
    const Outcome outcome = Outcome::of([&] { preload(key, true); });
    if (!outcome.error) {
      decltype(key.load) source;  // freed after the lock is released
      const std::lock_guard lock{mutex_};
      return source.swap(key.load);
    }
    for (KeyStore<LoadedKey>& store : stores_.of) store.erase(key.name);
    const std::lock_guard lock{mutex_};
    policy_.remove_key(key);
    std::rethrow_exception(outcome.error);
  }

  std::size_t evict(EngineKey& key) {
    const std::size_t bytes = stores_.evict(key);
    report([] {});
    return bytes;
  }

  void submit(const std::shared_ptr<Job>& job, TaskList tasks) {
    report([&] { policy_.submit(job, std::move(tasks)); });
  }

  void cancel(const std::shared_ptr<Job>& job) {
    if (job) report([&] { policy_.cancel(job); });
  }

  void close() {
    closed_ = true;
    report([&] { policy_.close(); });
    alarm_.notify_one();
  }

  void drain() {
    std::unique_lock lock{mutex_};
    ended_.wait(lock, [&] { return policy_.jobs().pending() == 0 && completing_ == 0; });
  }

  /// Cancels every job and waits for all threads.
  void stop() {
    report([&] {
      policy_.close();
      policy_.cancel_all();
      for (DeviceCrews& device : crews_) device.interrupted = true;
    });
    alarm_.notify_one();
    drain();
    for (DeviceCrews& device : crews_) {
      for (Crew* crew : {&device.loader, &device.uploader, &device.runner}) crew->join();
    }
    for (Crew* crew : {&timer_, &synthesizers_, &finishers_}) crew->join();
  }

  EngineStatus status() const {
    const std::lock_guard lock{mutex_};
    EngineStatus status = policy_.jobs().counts();
    status.pending = policy_.jobs().pending();
    status.host_bytes = policy_.ledger().held();
    status.peak_host_bytes = policy_.ledger().peak();
    status.host_key_bytes = policy_.ledger().key_bytes();
    status.host_budget = policy_.ledger().budget();
    for (const auto& key : policy_.board().keys) status.keys.push_back({key->name, key->loads, key->proofs});
    for (const Device& device : policy_.board().devices) {
      const KeyStore<LoadedKey>& store = stores_.of[device.index];
      EngineStatus::Device& own = status.devices.emplace_back(device.status);
      if (!device.is_live()) own.failure = device.failure;
      own.evictions = store.evictions();
      own.used_bytes = store.used_bytes();
      own.budget = store.budget();
      own.short_of_room = store.is_short_of_room();
      for (std::size_t i = 0; i < status.keys.size() && device.is_live(); ++i)
        stores_.describe(device.index, *policy_.board().keys[i], status.keys[i]);
    }
    return status;
  }

 private:
  struct DeviceCrews {
    Errand next_run, next_upload, next_load;
    std::atomic<bool> interrupted{false};  // the load in progress is to end
    Crew runner{1, "proofs"}, uploader{1, "uploads"}, loader{1, "loading keys"};
  };

  static EngineOptions completed(EngineOptions settings, std::size_t devices) {
    if (devices == 0) throw InputError("an engine needs at least one backend");
    if (settings.batch_size == 0 || settings.queue_limit == 0 || settings.patience == 0)
      throw InputError("an engine's batch_size, queue_limit and patience must each be at least 1");
    for (unsigned* threads : {&settings.synthesis_threads, &settings.finish_threads}) {
      if (*threads == 0) *threads = (default_thread_count() + 1) / 2;
    }
    return settings;
  }

  std::chrono::nanoseconds now() const { return std::chrono::steady_clock::now() - origin_; }

  /// Takes the lock, calls `event` to tell the policy what has happened, and lets the policy decide.
  template <std::invocable Event>
  void report(Event event) {
    const std::lock_guard lock{mutex_};
    policy_.set_time(now());
    event();
    decide();
  }

  void decide() {
    policy_.set_key_bytes(stores_.host_bytes());
    policy_.decide();
    if (policy_.ledger().garbage.empty() || std::exchange(sweeping_, true)) return;
    finishers_.post(sweep_, [this] {
      std::list<HostLedger::Spare> garbage;  // freed after the lock is released
      const std::lock_guard lock{mutex_};
      garbage = policy_.take_garbage();
      sweeping_ = false;
    });
  }

  /// Needs the lock. An observer that throws fails no job. `task` is null for the load of a key.
  void observe(Stage stage, const EngineKey& key, const Task* task, std::optional<std::size_t> device,
               std::chrono::nanoseconds start, std::chrono::nanoseconds end) const noexcept {
    for (const auto* observer : {&options().observer, task ? &std::as_const(task->job->observer) : nullptr}) {
      if (observer == nullptr || !*observer) continue;
      Outcome::of([&] {
        (*observer)({stage, key.name, task ? task->job->number : 0, task ? task->partition : 0, device, start, end});
      });
    }
  }

  /// The timer's thread. It ends when the engine is closed, since no batch waits to fill after that.
  void keep_time() {
    for (std::unique_lock lock{mutex_}; !policy_.board().closed;) {
      if (!wake_) {
        alarm_.wait(lock);
      } else if (now() < *wake_) {
        alarm_.wait_until(lock, origin_ + *wake_);
      } else {
        wake_.reset();
        policy_.set_time(now());
        decide();
      }
    }
  }

  /// Loads or moves a key. The policy decides again when the load begins to wait for room, so that it can empty the
  /// slots in the way, and when the load has its room, so that it can release the tasks held back.
  KeyLease acquire(std::size_t device, EngineKey& key, LoadFor purpose, const std::atomic<bool>& interrupted) {
    const std::chrono::nanoseconds start = now();
    const auto share = [&](std::size_t room) {
      const std::lock_guard lock{mutex_};
      return share_of(key, policy_.board().keys, room);
    };
    // `key.bytes` estimates the key's size with one copy. Dividing gives a lower bound: the matrices are not copied.
    const auto planned = [&](std::size_t bytes, unsigned copies) {
      report([&] { key.bytes = copies == 1 ? bytes : std::max(key.bytes, bytes / copies); });
    };
    const auto loaded = [&](const LoadedKey& own) {
      const std::lock_guard lock{mutex_};
      ++key.loads;
      key.batch = own.batch;
      observe(purpose == LoadFor::move ? Stage::key_move : Stage::key_load, key, nullptr, device, start, now());
    };
    return stores_.acquire(device, key, purpose, {share, planned, loaded, [this] { report([] {}); }, interrupted});
  }

  void start_load(std::size_t device, EngineKey& key, LoadFor purpose) noexcept {
    crews_[device].interrupted = false;
    crews_[device].loader.post(crews_[device].next_load, [this, device, &key, purpose] {
      const std::chrono::nanoseconds start = now();
      KeyLease lease;  // keeps the key from eviction until the policy has given it to the tasks that wait
      const Outcome outcome = Outcome::of([&] { lease = acquire(device, key, purpose, crews_[device].interrupted); });
      report([&] {
        if (outcome.error && !outcome.interrupted && purpose != LoadFor::move)
          observe(Stage::key_load, key, nullptr, device, start, now());
        policy_.load_ended(device, key, outcome);
      });
    });
  }

  // The policy's orders. It gives them under the lock.

  void synthesize(TaskPointer task) noexcept override {
    Errand& errand = task->errand;
    synthesizers_.post(errand, [this, own = std::move(task)]() mutable {
      const Outcome outcome = Outcome::of([&] { own->synthesize(); });
      report([&] { policy_.synthesized(std::move(own), outcome); });
    });
  }

  void load(std::size_t device, EngineKey& key) noexcept override { start_load(device, key, LoadFor::use); }
  void move(std::size_t device, EngineKey& key) noexcept override { start_load(device, key, LoadFor::move); }
  void interrupt(std::size_t device) noexcept override { crews_[device].interrupted = true; }

  void upload(std::size_t device, TaskPointer task, KeyLease key) noexcept override {
    auto work = [this, device, own = std::move(task), lease = std::move(key)]() mutable {
      const std::chrono::nanoseconds start = now();
      std::shared_ptr<void> copy;
      const Outcome outcome = Outcome::of([&] { copy = lease->upload(*own->values); });
      report([&] {
        lease.reset();
        observe(Stage::upload, *own->job->key, own.get(), device, start, policy_.board().now);
        policy_.uploaded(device, std::move(own), std::move(copy), outcome);
      });
    };
    crews_[device].uploader.post(crews_[device].next_upload, std::move(work));
  }

  void run(std::size_t device, const Slot& batch) noexcept override {
    crews_[device].runner.post(crews_[device].next_run, [this, device, &batch] {
      std::shared_ptr<const void> started;
      const Outcome outcome = Outcome::of([&] { started = batch.key->run(batch.tasks); });
      report([&] { policy_.batch_ended(device, started, outcome); });
    });
  }

  void check(PendingCheck proof) noexcept override {
    Errand& errand = proof.task->errand;
    finishers_.post(errand, [this, own = std::move(proof)]() mutable {
      const Outcome outcome = Outcome::of([&] { own.key->finish(own.started.get(), own.member, *own.task); });
      own.started.reset();
      own.key.reset();
      report([&] { policy_.checked(own.device, std::move(own.task), outcome); });
    });
  }

  /// Freeing a large witness is slow, so it is kept off the devices' threads.
  void discard(TaskPointer task) noexcept override {
    Errand& errand = task->errand;
    finishers_.post(errand, [this, own = std::move(task)] {
      own->values.reset();
      own->forget_input();
      const std::lock_guard lock{mutex_};
      policy_.discarded(*own);
    });
  }

  void complete(const std::shared_ptr<Job>& job, TaskList unused) noexcept override {
    ++completing_;
    finishers_.post(job->errand, [this, own = job, tasks = std::move(unused)]() mutable {
      tasks.clear();
      own->complete();
      const std::lock_guard lock{mutex_};
      --completing_;
      ended_.notify_all();
    });
  }

  void wake_at(std::chrono::nanoseconds time) noexcept override {
    if (wake_ && *wake_ <= time) return;
    wake_ = time;
    alarm_.notify_one();
  }

  void record(Stage stage, const Task& task, std::optional<std::size_t> device,
              std::chrono::nanoseconds end) noexcept override {
    observe(stage, *task.job->key, &task, device, task.since, end);
  }

  const std::chrono::steady_clock::time_point origin_ = std::chrono::steady_clock::now();
  DeviceStores stores_;  // before the policy, which holds leases on their keys
  mutable std::mutex mutex_;
  SchedulingPolicy policy_;
  std::condition_variable ended_, alarm_;
  std::optional<std::chrono::nanoseconds> wake_;
  std::size_t completing_ = 0;  // handlers that have been ordered and have not returned
  bool sweeping_ = false;
  std::atomic<bool> closed_{false};  // for preloads, which look without the lock
  Errand timing_, sweep_;
  std::vector<DeviceCrews> crews_;
  Crew finishers_{options().finish_threads + 1, "checks"};           // one more than checks, for discards and handlers
  Crew synthesizers_{options().synthesis_threads + 1, "synthesis"};  // one more, which only urgent tasks may use
  Crew timer_{options().batch_wait.count() > 0 ? 1U : 0U, "timing batches"};
};

}  // namespace grothkit::detail
