#pragma once

// How jobs enter an engine and leave it: the limits on accepting one, and what a failure or a cancellation drops.

#include <fmt/format.h>

#include <algorithm>
#include <boost/asio/error.hpp>
#include <boost/system/system_error.hpp>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <grothkit/core/sizes.hpp>
#include <grothkit/pipeline/detail/board.hpp>
#include <grothkit/pipeline/detail/host_ledger.hpp>
#include <memory>
#include <optional>
#include <set>
#include <utility>

namespace grothkit::detail {

/// Sees to it that every job ends exactly once. All the memory that it needs for a job is allocated as the job is
/// accepted. From then on a lack of memory can fail the job, but never leaves the board half changed.
class JobTracker {
 public:
  JobTracker(Board& board, HostLedger& ledger, Actions& actions) : board_(board), ledger_(ledger), actions_(actions) {}

  std::size_t pending() const noexcept { return jobs_.size(); }
  /// Only the numbers of jobs that have ended are filled in.
  const EngineStatus& counts() const noexcept { return counts_; }
  /// The error that every job gets once all devices are retired, and null before.
  const std::exception_ptr& no_device() const noexcept { return no_device_; }

  /// Queues the job's tasks, or else completes it with the reason for refusing it. `promised` bytes of the host budget
  /// are kept from it, unless it is urgent.
  void accept(const std::shared_ptr<Job>& job, TaskList tasks, std::size_t promised) {
    if (!job->error) job->error = Outcome::of([&] { enter(job, tasks, promised); }).error;
    if (job->error) {
      ++counts_.refused;
      return actions_.complete(job, std::move(tasks));
    }
    job->number = ++accepted_;
    job->unsettled = tasks.size();
    job->key->unsettled[job->priority] += tasks.size();
    if (tasks.empty()) end(job);
    for (TaskPointer& task : tasks) {
      task->arrival = ++arrivals_;
      task->since = board_.now;
      if (task->came_ready) admit(*task);
      TaskQueue& queue = (task->came_ready ? job->key->ready : job->key->waiting)[job->priority];
      queue.push_back(std::move(task));
    }
  }

  /// Gives a task its share of the host budget.
  void admit(Task& task) {
    ledger_.admit(task);
    ++task.job->key->admitted[task.job->priority];
  }

  void end_stage(Task& task, Stage stage, std::optional<std::size_t> device = {}) {
    actions_.record(stage, task, device, board_.now);
    task.since = board_.now;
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

  /// Takes a task out of the engine. An `error` fails its job.
  void settle(TaskPointer task, const std::exception_ptr& error, bool admitted = true) {
    const std::shared_ptr<Job> job = task->job;
    if (admitted) {
      ledger_.release(*task, !task->came_ready && task->values && task->values->is_buffer() && !error && !job->error);
      --job->key->admitted[job->priority];
    }
    task->upload.reset();  // at once, because the next upload may be given its room
    if (error) fail(job, error);
    actions_.discard(std::move(task));
  }

  /// A job ends only when the inputs of all its tasks are destroyed, since they may refer to the caller's memory.
  void discarded(const Task& task) {
    --task.job->key->unsettled[task.job->priority];
    if (--task.job->unsettled == 0) end(task.job);
  }

  void cancel(const std::shared_ptr<Job>& job) {
    if (job->error || !jobs_.contains(job)) return;
    job->cancelled = true;
    fail(job, aborted_);
  }

  void cancel_all() {
    for (const std::shared_ptr<Job>& job : jobs_) cancel(job);
  }

  /// Drops the job's tasks that no thread is working on. The others are dropped when their stage ends.
  void fail(const std::shared_ptr<Job>& job, const std::exception_ptr& error) {
    if (job->error) return;
    job->error = error;
    const auto drop = [&](auto& tasks, Stage stage) {
      const auto dropped = std::remove_if(tasks.begin(), tasks.end(), [&](const TaskPointer& task) {
        if (task->job != job || task->uploading) return false;
        end_stage(*task, stage);
        settle(task, nullptr, stage == Stage::ready);
        return true;
      });
      tasks.erase(dropped, tasks.end());
    };
    drop(job->key->waiting[job->priority], Stage::queued);
    drop(job->key->ready[job->priority], Stage::ready);
    for (Device& device : board_.devices) {
      Slot& slot = device.slots[job->priority];
      drop(slot.tasks, Stage::ready);
      if (slot.tasks.empty()) slot.clear();
    }
  }

  /// Retires the device if the outcome is a `DeviceError`. With the last device, the queued jobs fail.
  void retire_if_failed(const Outcome& outcome, Device& device) {
    if (!outcome.device_failure || !device.is_live()) return;
    device.error = outcome.error;
    device.failure = outcome.device_failure;
    // A device that once failed to load a key may now be the only one left, so it must try again.
    for (const auto& key : board_.keys) key->forget_refusals();
    if (std::ranges::any_of(board_.devices, &Device::is_live)) return;
    const Outcome worded =
        Outcome::of([&] { throw DeviceError(fmt::format("the engine has no device left: {}", device.failure)); });
    no_device_ = worded.device_failure ? worded.error : outcome.error;
    for (const std::shared_ptr<Job>& job : jobs_) {
      const auto is_own = [&](const TaskPointer& task) { return task->job == job; };
      if (std::ranges::any_of(job->key->waiting[job->priority], is_own) ||
          std::ranges::any_of(job->key->ready[job->priority], is_own))
        fail(job, no_device_);
    }
  }

  /// Once every device has failed to load a key, the jobs that wait for it fail. Such failures are forgotten when no
  /// task waits for the key, so that later jobs try again.
  void review_refusals(EngineKey& key) {
    if (!key.refusal) return;
    if (!key.has_ready() && std::ranges::all_of(key.waiting, [](const auto& queue) { return queue.empty(); }))
      return key.forget_refusals();
    const auto refused = [&](const Device& device) { return !device.is_live() || key.refused_by[device.index]; };
    if (!std::ranges::all_of(board_.devices, refused)) return;
    const std::exception_ptr error = key.refusal;
    key.forget_refusals();
    for (auto& queue : key.ready) {
      while (!queue.empty()) fail(std::shared_ptr{queue.front()->job}, error);
    }
  }

 private:
  void require_room(const Job& job, const TaskList& tasks, std::size_t promised) const {
    if (board_.closed) throw ClosedError("the engine is closed, and takes no new jobs");
    if (no_device_) std::rethrow_exception(no_device_);
    std::size_t at_once = 0, least = 0;
    for (const TaskPointer& task : tasks) {
      if (task->came_ready) at_once += task->host_bytes;
      if (!task->is_circuit) least = std::max({least, at_once, task->host_bytes});
    }
    if (least > ledger_.budget())
      throw ResourceError(fmt::format("the job needs {} of host memory but the engine's budget is {}",
                                      format_bytes(least), format_bytes(ledger_.budget())));
    if (jobs_.size() >= board_.options.queue_limit)
      throw BusyError(fmt::format("the queue is full, with {} jobs; try again later", jobs_.size()));
    const std::size_t room = ledger_.room() - std::min(ledger_.room(), job.priority == Priority::urgent ? 0 : promised);
    if (at_once > room)
      throw BusyError(fmt::format("the job needs {} of host memory but only {} of the budget is free; try again later",
                                  format_bytes(at_once), format_bytes(room)));
  }

  /// The part of accepting a job that can throw, in which case the job is not kept.
  void enter(const std::shared_ptr<Job>& job, const TaskList& tasks, std::size_t promised) {
    require_room(*job, tasks, promised);
    const std::size_t most = job->key->unsettled[job->priority] + tasks.size();
    for (TaskQueue* queue : {&job->key->waiting[job->priority], &job->key->ready[job->priority]}) {
      if (queue->capacity() < most) queue->set_capacity(2 * most);
    }
    jobs_.insert(job);
  }

  void end(const std::shared_ptr<Job>& job) {
    ++(job->cancelled ? counts_.cancelled : job->error ? counts_.failed : counts_.succeeded);
    jobs_.erase(job);
    actions_.complete(job, {});
  }

  Board& board_;
  HostLedger& ledger_;
  Actions& actions_;
  std::set<std::shared_ptr<Job>> jobs_;
  EngineStatus counts_;
  const std::exception_ptr aborted_ =
      std::make_exception_ptr(boost::system::system_error{boost::asio::error::operation_aborted});
  std::exception_ptr no_device_;
  std::uint64_t accepted_ = 0, arrivals_ = 0;
};

}  // namespace grothkit::detail
