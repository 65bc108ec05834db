#pragma once

// Jobs and keys as the scheduler sees them, with no curve or backend in their types. It calls the virtual functions
// without its lock, on objects that one thread owns for that time.

#include <algorithm>
#include <array>
#include <atomic>
#include <boost/circular_buffer.hpp>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <grothkit/groth16/prepared_key.hpp>
#include <grothkit/pipeline/detail/crew.hpp>
#include <grothkit/pipeline/options.hpp>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace grothkit::detail {

struct Immovable {
  Immovable() = default;
  Immovable(const Immovable&) = delete;
  Immovable& operator=(const Immovable&) = delete;
  virtual ~Immovable() = default;
};

template <class T>
struct ByPriority : std::array<T, 4> {
  T& operator[](Priority priority) { return this->at(static_cast<std::size_t>(priority)); }
  const T& operator[](Priority priority) const { return this->at(static_cast<std::size_t>(priority)); }
};

inline constexpr Priority by_urgency[] = {Priority::urgent, Priority::high, Priority::normal, Priority::low};

/// A witness or an assignment on the host.
struct HostValues : Immovable {
  virtual std::size_t bytes() const = 0;
  /// False if it holds something of the user's, which must not outlive its job as a spare buffer.
  virtual bool is_buffer() const noexcept { return true; }
};

struct Task;
using TaskPointer = std::shared_ptr<Task>;
using TaskList = std::vector<TaskPointer>;
/// A queue that never allocates by itself: room for a task is made when its job is accepted.
using TaskQueue = boost::circular_buffer<TaskPointer>;

/// A key on one device.
struct LoadedKey : Immovable {
  std::size_t batch = 1;
  std::size_t upload_room = 0;       ///< bytes of the device's budget for witnesses that are uploaded ahead
  std::size_t host_bytes = 0;        ///< of the parts that are streamed
  std::shared_ptr<void> host_claim;  ///< counts those against the host budget while it lives

  /// Copies values to the device ahead of their batch. Returns null for an assignment or a `BackendFill`.
  virtual std::shared_ptr<void> upload(const HostValues& values) const = 0;
  /// Runs a batch, and returns when the device is done. It takes over the tasks' uploads, and copies the witnesses
  /// that have none into the memory of the key's plan. The result is for `finish`.
  virtual std::shared_ptr<const void> run(const TaskList& tasks) const = 0;
  /// Assembles and verifies one proof of a batch, and stores it in its job.
  virtual void finish(const void* started, std::size_t member, Task& task) const = 0;
};

/// A loaded key is not evicted while one of these points to it.
using KeyLease = std::shared_ptr<const LoadedKey>;

/// A key that was added to an engine, with the tasks that wait for it.
struct EngineKey : Immovable {
  /// A key is planned for `room` bytes and at most `copies`, and tries to leave some of the room for the other
  /// keys and for uploads.
  struct Share {
    std::size_t room = 0, others = 0, uploads = 0;
    unsigned copies = 1;
    bool streamed = false;
  };

  /// What decides the key's moves to and from one device.
  struct Berth {
    std::timed_mutex turn;               ///< held through a load or a move
    std::atomic<bool> had_place{false};  ///< if it is gone now, it was evicted and should come back to host memory
    std::atomic<std::size_t> crowd{0};   ///< the bytes of the other keys when it last found no place beside them
  };

  /// The highest priority among its ready tasks.
  Priority urgency() const {
    for (const Priority priority : by_urgency) {
      if (!ready[priority].empty()) return priority;
    }
    return Priority::low;
  }

  bool has_ready() const {
    return std::ranges::any_of(ready, [](const auto& queue) { return !queue.empty(); });
  }

  /// Lets every device try to load it again.
  void forget_refusals() {
    refused_by.assign(refused_by.size(), false);
    refusal = nullptr;
  }

  /// `circuit` starts out null, and holds the matrices from one try to the next.
  std::function<std::shared_ptr<LoadedKey>(std::size_t device, const Share&, const LoadHooks&,
                                           std::shared_ptr<const void>& circuit)>
      load;
  std::string name, host_name;   ///< the second is what a store calls the key's form that is all in host memory
  std::deque<Berth> berths;      ///< one for each device
  std::size_t plain_bytes = 0;   ///< the size of a value for every wire
  std::size_t bytes = 0;         ///< its size on a device, for each copy of the bases; an estimate until it is loaded
  std::size_t upload_bytes = 0;  ///< the size of a batch of plain witnesses, or 0 if none can be uploaded ahead
  unsigned copies = 1;           ///< the number of copies of the bases that was asked for
  std::size_t batch = 1;         ///< the largest batch that its latest load allows
  ByPriority<TaskQueue> waiting, ready;      ///< for synthesis, and for a device
  ByPriority<std::size_t> unsettled{};       ///< the number of its tasks; each queue has room for them all
  ByPriority<std::size_t> admitted{};        ///< the number of those that hold host memory
  std::optional<std::size_t> circuit_bytes;  ///< the most that a circuit's values have taken
  std::vector<bool> refused_by;              ///< the devices that have failed to load it
  std::exception_ptr refusal;                ///< why the last of those failed
  unsigned interruptions = 0;                ///< of its loads, since one was last finished
  std::size_t loads = 0, proofs = 0;
};

struct Job : Immovable {
  /// Called once, when no task uses the job's input any more. `error` is null for success.
  virtual void complete() noexcept = 0;

  EngineKey* key = nullptr;
  Priority priority = Priority::normal;
  std::function<void(const StageRecord&)> observer;
  std::uint64_t number = 0;
  std::size_t unsettled = 0;
  std::exception_ptr error;
  bool cancelled = false;
  Errand errand;
};

/// One proof of a job.
struct Task : Immovable {
  /// Sets `values`, which may hold a used buffer of the same key. Only for a task that came without them.
  virtual void synthesize() = 0;
  /// Destroys what the user gave.
  virtual void forget_input() noexcept = 0;

  /// The size of its values on a device, which unlike `host_bytes` includes no spare capacity of a buffer.
  std::size_t upload_bytes() const { return std::min(host_bytes, most_upload_bytes); }

  std::shared_ptr<Job> job;
  std::size_t partition = 0;
  std::unique_ptr<HostValues> values;
  std::size_t host_bytes = 0;  ///< counted against the budget; before admission, what to set aside
  bool is_circuit = false;     ///< then `host_bytes` is only a bound, until the key has seen such a task
  bool came_ready = false;     ///< it was submitted with its values, and needs no synthesis

  std::uint64_t arrival = 0;         ///< its number among all tasks, in the order of their acceptance
  std::chrono::nanoseconds since{};  ///< the start of its present stage
  std::shared_ptr<void> upload;
  std::size_t most_upload_bytes = 0;  ///< the most that any witness of its key takes on a device
  bool uploading = false, upload_tried = false;
  bool alone = false;  ///< it was in a batch that failed, so it joins no other
  Errand errand;
};

}  // namespace grothkit::detail
