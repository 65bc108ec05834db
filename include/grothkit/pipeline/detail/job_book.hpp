#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <boost/asio/error.hpp>
#include <boost/asio/post.hpp>
#include <boost/system/system_error.hpp>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <grothkit/core/processor.hpp>
#include <grothkit/core/workers.hpp>
#include <grothkit/pipeline/detail/device.hpp>
#include <grothkit/pipeline/detail/host_ledger.hpp>
#include <memory>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

namespace grothkit::detail {

/// How a piece of work ended.
struct Outcome {
  std::exception_ptr error;
  std::optional<std::string> device_failure;

  template <class Work>
  static Outcome of(Work work) {
    try {
      work();
      return {};
    } catch (const DeviceError& failure) {
      return {std::current_exception(), failure.what()};
    } catch (...) {
      return {std::current_exception(), std::nullopt};
    }
  }
};

/// An engine's state, under one lock, and how jobs enter and leave it. A task is always in one place: its key's
/// `waiting` or `ready` queue, a device's slot, the queue of checks, or with the thread that works on it. Protected
/// members need the lock.
class JobBook {
 public:
  JobBook(EngineOptions options, const std::vector<std::optional<std::size_t>>& available)
      : options_(checked(std::move(options), available.size())),
        lookahead_(options_.synthesis_threads + 3 * options_.batch_size * available.size()),
        ledger_(options_.host_budget.value_or(usable_memory() / 2), lookahead_),
        finishers_(options_.finish_threads + 1) {
    for (const std::optional<std::size_t>& bytes : available) {
      const std::size_t budget = options_.device_budget.value_or(bytes.value_or(usable_memory() / 2));
      devices_.push_back(std::make_unique<Device>(devices_.size(), budget, options_.patience));
    }
  }

  const EngineOptions& options() const noexcept { return options_; }
  auto executor() noexcept { return finishers_.get_executor(); }

  void add(std::shared_ptr<EngineKey> key) {
    const std::lock_guard lock{mutex_};
    if (std::ranges::count(keys_, key->name, &EngineKey::name) != 0)
      throw InputError(fmt::format("the engine already has a key called {}", excerpt(key->name)));
    key->refused_by.resize(devices_.size());
    keys_.push_back(std::move(key));
  }

  void drain() {
    std::unique_lock lock{mutex_};
    ended_.wait(lock, [&] { return jobs_.empty() && completing_ == 0; });
  }

  EngineStatus status() const {
    const std::lock_guard lock{mutex_};
    EngineStatus status = counts_;
    status.pending = jobs_.size();
    status.host_bytes = ledger_.held();
    status.peak_host_bytes = ledger_.peak();
    status.host_budget = ledger_.budget();
    for (const auto& key : keys_) status.keys.push_back({key->name, key->loads, key->proofs});
    for (const auto& device : devices_) {
      EngineStatus::Device& own = status.devices.emplace_back(device->status);
      own.evictions = device->store.evictions();
      own.used_bytes = device->store.used_bytes();
      own.budget = device->store.budget();
      own.short_of_room = device->store.is_short_of_room();
      for (EngineStatus::Key& key : status.keys) {
        if (device->is_live() && device->store.contains(key.name)) key.devices.push_back(device->index);
      }
    }
    return status;
  }

 protected:
  using TaskPointer = std::shared_ptr<Task>;

  static EngineOptions checked(EngineOptions options, std::size_t devices) {
    if (devices == 0) throw InputError("an engine needs at least one backend");
    if (options.batch_size == 0 || options.queue_limit == 0 || options.patience == 0)
      throw InputError("an engine's batch_size, queue_limit and patience must each be at least 1");
    for (unsigned* threads : {&options.synthesis_threads, &options.finish_threads}) {
      if (*threads == 0) *threads = (default_thread_count() + 1) / 2;
    }
    return options;
  }

  std::chrono::nanoseconds now() const { return std::chrono::steady_clock::now() - origin_; }

  void observe(const StageRecord& record) const noexcept {
    if (options_.observer) Outcome::of([&] { options_.observer(record); });  // watching never makes a job fail
  }

  /// Ends the task's present stage at `time`.
  void record(Task& task, Stage stage, std::chrono::nanoseconds time, std::optional<std::size_t> device = {}) const {
    observe(
        {stage, task.job->key->name, task.job->number, task.partition, device, std::exchange(task.since, time), time});
  }

  void require_room(const Job& job, const TaskList& tasks) const {
    if (closed_) throw ClosedError("the engine is closed, and takes no new jobs");
    if (no_device_) std::rethrow_exception(no_device_);
    std::size_t at_once = 0, least = 0;
    for (const TaskPointer& task : tasks) {
      if (task->came_ready) at_once += task->host_bytes;
      if (!task->is_circuit) least = std::max({least, at_once, task->host_bytes});
    }
    if (least > ledger_.budget())
      throw ResourceError(fmt::format("the job needs {} of host memory but the engine's budget is {}",
                                      format_bytes(least), format_bytes(ledger_.budget())));
    if (jobs_.size() >= options_.queue_limit)
      throw BusyError(fmt::format("the queue is full, with {} jobs; try again later", jobs_.size()));
    // Or a stream of ready witnesses would take the room that a waiting task needs, each time it came free.
    const std::size_t room = ledger_.room() - std::min(ledger_.room(), job.priority == Priority::urgent ? 0 : owed_);
    if (at_once > room)
      throw BusyError(fmt::format("the job needs {} of host memory but only {} of the budget is free; try again later",
                                  format_bytes(at_once), format_bytes(room)));
  }

  /// The job ends exactly once, also if it is refused or comes with an error.
  void accept(const std::shared_ptr<Job>& job, TaskList tasks) {
    if (!job->error) job->error = Outcome::of([&] { require_room(*job, tasks); }).error;
    if (job->error) {
      ++counts_.refused;
      return boost::asio::post(finishers_, [job, tasks = std::move(tasks)]() mutable {
        tasks.clear();
        job->complete(job->error);
      });
    }
    job->number = ++accepted_;
    job->unsettled = tasks.size();
    jobs_.insert(job);
    if (tasks.empty()) end(job);
    for (std::shared_ptr<Task>& task : tasks) {
      task->arrival = ++arrivals_;
      task->since = now();
      if (task->came_ready) admit(*task);
      (task->came_ready ? job->key->ready : job->key->waiting)[job->priority].push_back(std::move(task));
    }
  }

  void admit(Task& task) {
    ledger_.admit(task);
    ++task.job->key->admitted[task.job->priority];
  }

  /// The task's last step. It is destroyed off the threads of the devices, and before its job can end.
  void settle(TaskPointer task, const std::exception_ptr& error, bool admitted = true) {
    const std::shared_ptr<Job> job = task->job;
    if (admitted) {
      ledger_.release(*task, !task->came_ready && task->values && !error && !job->error);
      --job->key->admitted[job->priority];
    }
    if (error) fail(job, error);
    boost::asio::post(finishers_, [this, job, task = std::move(task)]() mutable {
      task->values.reset();
      task->upload.reset();
      task->forget_input();
      const std::lock_guard lock{mutex_};
      if (--job->unsettled == 0) end(job);
    });
  }

  void end(const std::shared_ptr<Job>& job) {
    ++(job->cancelled ? counts_.cancelled : job->error ? counts_.failed : counts_.succeeded);
    ++completing_;
    jobs_.erase(job);
    boost::asio::post(finishers_, [this, job] {
      job->complete(job->error);
      const std::lock_guard lock{mutex_};
      --completing_;
      ended_.notify_all();
    });
  }

  void abandon(const std::shared_ptr<Job>& job) {
    if (job->error || !jobs_.contains(job)) return;
    job->cancelled = true;
    fail(job, std::make_exception_ptr(boost::system::system_error{boost::asio::error::operation_aborted}));
  }

  /// Drops the job's tasks that no thread is working on. The others go when their stage ends.
  void fail(const std::shared_ptr<Job>& job, const std::exception_ptr& error) {
    if (job->error) return;
    job->error = error;
    const auto drop = [&](auto& tasks, Stage stage) {
      std::erase_if(tasks, [&](const TaskPointer& task) {
        if (task->job != job || task->uploading) return false;
        record(*task, stage, now());
        settle(task, nullptr, stage == Stage::ready);
        return true;
      });
    };
    drop(job->key->waiting[job->priority], Stage::queued);
    drop(job->key->ready[job->priority], Stage::ready);
    for (const auto& device : devices_) {
      Slot& slot = device->slots[job->priority];
      drop(slot.tasks, Stage::ready);
      if (slot.tasks.empty()) slot = {};
    }
  }

  /// Puts a task that has values among those that wait for a device, in the order of arrival.
  void make_ready(TaskPointer task) {
    if (task->job->error || no_device_) return settle(std::move(task), no_device_);
    task->upload.reset();
    task->upload_tried = false;
    auto& queue = task->job->key->ready[task->job->priority];
    const auto place = std::ranges::upper_bound(queue, task->arrival, {}, &Task::arrival);
    queue.insert(place, std::move(task));
  }

  void retire_if(const Outcome& outcome, Device& device) {
    if (!outcome.device_failure || !device.is_live()) return;
    device.status.failure = outcome.device_failure;
    for (const auto& key : keys_) key->forget_refusals();  // or its jobs could fail for a load that is long past
    if (std::ranges::any_of(devices_, &Device::is_live)) return;
    no_device_ = std::make_exception_ptr(DeviceError("the engine has no device left: " + *outcome.device_failure));
    for (const std::shared_ptr<Job>& job : std::set{jobs_}) {
      if (std::ranges::any_of(job->key->waiting[job->priority], [&](const auto& task) { return task->job == job; }) ||
          std::ranges::any_of(job->key->ready[job->priority], [&](const auto& task) { return task->job == job; }))
        fail(job, no_device_);
    }
  }

  /// Once every device has refused a key, the jobs that wait for it fail. A refusal lasts only while tasks wait.
  void review_refusals(EngineKey& key) {
    if (!key.refusal) return;
    if (!key.has_ready() && std::ranges::all_of(key.waiting, [](const auto& queue) { return queue.empty(); }))
      return key.forget_refusals();
    const auto refused = [&](const auto& device) { return !device->is_live() || key.refused_by[device->index]; };
    if (!std::ranges::all_of(devices_, refused)) return;
    const std::exception_ptr error = key.refusal;
    key.forget_refusals();
    for (auto& queue : key.ready) {
      while (!queue.empty()) fail(std::shared_ptr{queue.front()->job}, error);
    }
  }

  const EngineOptions options_;
  // The most tasks with memory, for a key and priority: one batch in each of three stages.
  const std::size_t lookahead_;
  const std::chrono::steady_clock::time_point origin_ = std::chrono::steady_clock::now();
  mutable std::mutex mutex_;
  std::condition_variable ended_;
  std::vector<std::shared_ptr<EngineKey>> keys_;
  std::vector<std::unique_ptr<Device>> devices_;
  std::set<std::shared_ptr<Job>> jobs_;
  HostLedger ledger_;
  EngineStatus counts_;
  std::exception_ptr no_device_;
  std::uint64_t accepted_ = 0, arrivals_ = 0;
  std::size_t completing_ = 0;
  std::size_t owed_ = 0;  // the host memory that the next task to be admitted waits for
  bool closed_ = false;
  boost::asio::thread_pool finishers_;  // checks leave one thread free, for clean-up, completions and the timer
};

}  // namespace grothkit::detail
