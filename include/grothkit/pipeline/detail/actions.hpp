#pragma once

// The border between the scheduling policy and the threads that do the work: what the policy can order, what it can
// ask about loaded keys, and how the end of a piece of work is reported to it.

#include <chrono>
#include <concepts>
#include <cstddef>
#include <exception>
#include <grothkit/pipeline/detail/device.hpp>
#include <memory>
#include <optional>

namespace grothkit::detail {

/// Ends a load that must make way. It is no fault of the key's.
struct LoadInterrupted : std::exception {};

/// How a piece of work ended.
struct Outcome {
  std::exception_ptr error;
  const char* device_failure = nullptr;  ///< the message of `error`, if that is a `DeviceError`
  bool interrupted = false;              ///< `error` is a `LoadInterrupted`

  template <std::invocable Work>
  static Outcome of(Work work) noexcept {
    try {
      work();
      return {};
    } catch (const DeviceError& failure) {
      return {std::current_exception(), failure.what()};
    } catch (const LoadInterrupted&) {
      return {std::current_exception(), nullptr, true};
    } catch (...) {
      return {std::current_exception()};
    }
  }
};

/// A proof that has run on a device, and is still to be assembled and verified.
struct PendingCheck {
  std::size_t device = 0;
  KeyLease key;
  std::shared_ptr<const void> started;  ///< what `LoadedKey::run` returned for the proof's batch
  std::size_t member = 0;               ///< the proof's place in that batch
  TaskPointer task;
};

/// The policy's decisions. Each call only queues the work: it must not wait, fail or call the policy. Beside each is
/// the member of `SchedulingPolicy` that is to be called when the work has ended.
struct Actions : Immovable {
  virtual void synthesize(TaskPointer task) noexcept = 0;                                ///< `synthesized`
  virtual void load(std::size_t device, EngineKey& key) noexcept = 0;                    ///< `load_ended`
  virtual void move(std::size_t device, EngineKey& key) noexcept = 0;                    ///< `load_ended`
  virtual void upload(std::size_t device, TaskPointer task, KeyLease key) noexcept = 0;  ///< `uploaded`
  virtual void run(std::size_t device, const Slot& batch) noexcept = 0;                  ///< `batch_ended`
  virtual void check(PendingCheck proof) noexcept = 0;                                   ///< `checked`
  /// Asks the device's load or move to end early. It may still finish.
  virtual void interrupt(std::size_t device) noexcept = 0;
  /// Destroys a task's values and its input, and then calls `discarded`.
  virtual void discard(TaskPointer task) noexcept = 0;
  /// Calls a job's handler. `unused` are the tasks of a job that was refused, which must be destroyed first.
  virtual void complete(const std::shared_ptr<Job>& job, TaskList unused) noexcept = 0;
  /// Asks for `decide` to be called at that time, even if nothing has happened by then.
  virtual void wake_at(std::chrono::nanoseconds time) noexcept = 0;
  /// Reports that a task's stage, which began at `task.since`, is over.
  virtual void record(Stage stage, const Task& task, std::optional<std::size_t> device,
                      std::chrono::nanoseconds end) noexcept = 0;
};

/// Which keys each device has in its memory. A load evicts keys on its own thread, so an answer can be out of date by
/// the next question.
struct ResidentKeys : Immovable {
  virtual bool contains(std::size_t device, const EngineKey& key) const = 0;
  /// Null unless the key is there. It is not evicted while the lease lives.
  virtual KeyLease lease(std::size_t device, const EngineKey& key) = 0;
  /// Whether a load is waiting for leases to end, so that it can evict their keys.
  virtual bool is_short_of_room(std::size_t device) const = 0;
  /// Whether the key belongs elsewhere than it is: on the device and not in host memory, or the other way round.
  virtual bool should_move(std::size_t device, const EngineKey& key) const = 0;
};

}  // namespace grothkit::detail
