#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <boost/asio/error.hpp>
#include <boost/system/system_error.hpp>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <grothkit/core/processor.hpp>
#include <grothkit/core/workers.hpp>
#include <grothkit/pipeline/detail/budgets.hpp>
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
  const char* device_failure = nullptr;  ///< the message of `error`, if that is a `DeviceError`

  template <class Work>
  static Outcome of(Work work) noexcept {
    try {
      work();
      return {};
    } catch (const DeviceError& failure) {
      return {std::current_exception(), failure.what()};
    } catch (...) {
      return {std::current_exception()};
    }
  }
};

/// An engine's state, under one lock, and how jobs enter and leave it. A task is always in one place: its key's
/// `waiting` or `ready` queue, a device's slot, the queue of checks, or with the thread that works on it. Protected
/// members need the lock.
///
/// All the room that the book needs for a job is made as the job is accepted. From then on a lack of memory can fail
/// the job, but never leaves the book half changed.
class JobBook {
 public:
  JobBook(EngineOptions options, const Budgets& budgets)
      : options_(checked(std::move(options), budgets.devices.size())),
        lookahead_(options_.synthesis_threads + 3 * options_.batch_size * budgets.devices.size()),
        ledger_(budgets.host, lookahead_),
        finishers_(options_.finish_threads + 1, "checks") {
    for (const std::size_t budget : budgets.devices)
      devices_.push_back(std::make_unique<Device>(devices_.size(), budget, options_.patience, largest_batch()));
  }

  const EngineOptions& options() const noexcept { return options_; }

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
      if (!device->is_live()) own.failure = device->failure;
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

  /// A key is refused when it is loaded if the options ask for more.
  std::size_t largest_batch() const { return std::min<std::size_t>(options_.batch_size, 65536); }

  std::chrono::nanoseconds now() const { return std::chrono::steady_clock::now() - origin_; }

  /// Watching never makes a job fail. A load has no task.
  void observe(Stage stage, const EngineKey& key, const Task* task, std::optional<std::size_t> device,
               std::chrono::nanoseconds start, std::chrono::nanoseconds end) const noexcept {
    if (!options_.observer) return;
    Outcome::of([&] {
      options_.observer(
          {stage, key.name, task ? task->job->number : 0, task ? task->partition : 0, device, start, end});
    });
  }

  /// Ends the task's present stage at `time`.
  void record(Task& task, Stage stage, std::chrono::nanoseconds time, std::optional<std::size_t> device = {}) const {
    observe(stage, *task.job->key, &task, device, std::exchange(task.since, time), time);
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

  /// If it throws, the job is not in the book.
  void enter(const std::shared_ptr<Job>& job, const TaskList& tasks) {
    require_room(*job, tasks);
    const std::size_t most = job->key->unsettled[job->priority] + tasks.size();
    for (TaskQueue* queue : {&job->key->waiting[job->priority], &job->key->ready[job->priority]}) {
      if (queue->capacity() < most) queue->set_capacity(2 * most);
    }
    jobs_.insert(job);
  }

  /// The job ends exactly once, also if it is refused or comes with an error.
  void accept(const std::shared_ptr<Job>& job, TaskList tasks) {
    if (!job->error) job->error = Outcome::of([&] { enter(job, tasks); }).error;
    if (job->error) {
      ++counts_.refused;
      return complete(job, std::move(tasks));
    }
    job->number = ++accepted_;
    job->unsettled = tasks.size();
    job->key->unsettled[job->priority] += tasks.size();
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
    task->upload.reset();  // now, since its room is free for the next
    if (error) fail(job, error);
    Errand& errand = task->errand;
    finishers_.post(errand, [this, task = std::move(task)] {
      task->values.reset();
      task->forget_input();
      const std::lock_guard lock{mutex_};
      --task->job->key->unsettled[task->job->priority];
      if (--task->job->unsettled == 0) end(task->job);
    });
  }

  void end(const std::shared_ptr<Job>& job) {
    ++(job->cancelled ? counts_.cancelled : job->error ? counts_.failed : counts_.succeeded);
    jobs_.erase(job);
    complete(job, {});
  }

  /// `unused` are the tasks of a job that was refused.
  void complete(const std::shared_ptr<Job>& job, TaskList unused) {
    ++completing_;
    finishers_.post(job->errand, [this, own = job, unused = std::move(unused)]() mutable {
      unused.clear();
      own->complete();
      const std::lock_guard lock{mutex_};
      --completing_;
      ended_.notify_all();
    });
  }

  void abandon(const std::shared_ptr<Job>& job) {
    if (job->error || !jobs_.contains(job)) return;
    job->cancelled = true;
    fail(job, aborted_);
  }

  /// Drops the job's tasks that no thread is working on. The others go when their stage ends.
  void fail(const std::shared_ptr<Job>& job, const std::exception_ptr& error) {
    if (job->error) return;
    job->error = error;
    const auto drop = [&](auto& tasks, Stage stage) {
      const auto dropped = std::remove_if(tasks.begin(), tasks.end(), [&](const TaskPointer& task) {
        if (task->job != job || task->uploading) return false;
        record(*task, stage, now());
        settle(task, nullptr, stage == Stage::ready);
        return true;
      });
      tasks.erase(dropped, tasks.end());
    };
    drop(job->key->waiting[job->priority], Stage::queued);
    drop(job->key->ready[job->priority], Stage::ready);
    for (const auto& device : devices_) {
      Slot& slot = device->slots[job->priority];
      drop(slot.tasks, Stage::ready);
      if (slot.tasks.empty()) slot.clear();
    }
  }

  /// Puts a task that has values among those that wait for a device, in the order of arrival.
  void make_ready(TaskPointer task) {
    if (task->job->error || no_device_) return settle(std::move(task), no_device_);
    task->upload.reset();
    task->upload_tried = false;
    auto& queue = task->job->key->ready[task->job->priority];
    const auto earlier = [&](const TaskPointer& other) { return other->arrival < task->arrival; };
    const auto place = std::partition_point(queue.begin(), queue.end(), earlier);
    queue.insert(place, std::move(task));
  }

  void retire_if(const Outcome& outcome, Device& device) {
    if (!outcome.device_failure || !device.is_live()) return;
    device.error = outcome.error;
    device.failure = outcome.device_failure;
    for (const auto& key : keys_) key->forget_refusals();  // or its jobs could fail for a load that is long past
    if (std::ranges::any_of(devices_, &Device::is_live)) return;
    const Outcome worded =
        Outcome::of([&] { throw DeviceError(fmt::format("the engine has no device left: {}", device.failure)); });
    no_device_ = worded.device_failure ? worded.error : outcome.error;
    for (const std::shared_ptr<Job>& job : jobs_) {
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
  const std::exception_ptr aborted_ =
      std::make_exception_ptr(boost::system::system_error{boost::asio::error::operation_aborted});
  std::exception_ptr no_device_;
  std::uint64_t accepted_ = 0, arrivals_ = 0;
  std::size_t completing_ = 0;
  std::size_t owed_ = 0;  // the host memory that the next task to be admitted waits for
  bool closed_ = false;
  Crew finishers_;  // checks leave one thread free, for clean-up and completions
};

}  // namespace grothkit::detail
