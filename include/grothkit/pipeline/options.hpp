#pragma once

// An engine's options and errors, and what it reports: its status and the stages of its jobs.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <grothkit/core/error.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace grothkit {

/// The engine has no room for a job now. It may have once others are done.
class BusyError : public ResourceError {
 public:
  using ResourceError::ResourceError;
};

/// The engine has been closed, and will take no job again.
class ClosedError : public Error {
 public:
  using Error::Error;
};

enum class Priority { low, normal, high, urgent };

/// A proof waits for admission, is synthesised, waits for a device, runs there, and is assembled and checked. Its
/// upload lies within the second wait where it can, and so does the loading of its key, which belongs to no job. Nor
/// does a key's move between a device and host memory.
enum class Stage { queued, synthesis, ready, upload, device, finish, key_load, key_move };

constexpr std::string_view name_of(Stage stage) {
  constexpr std::string_view names[] = {"queued", "synthesis", "ready",    "upload",
                                        "device", "finish",    "key load", "key move"};
  return names[static_cast<std::size_t>(stage)];
}

/// A stage that has ended, well or not.
struct StageRecord {
  Stage stage = Stage::queued;
  std::string key{};
  std::uint64_t job = 0;  ///< numbered from 1 as they are accepted
  std::size_t partition = 0;
  std::optional<std::size_t> device{};      ///< its place among the engine's backends
  std::chrono::nanoseconds start{}, end{};  ///< since the engine began, by the host's clock
};

struct JobOptions {
  Priority priority = Priority::normal;
  /// Told of this job's stages, under the rules of `EngineOptions::observer`.
  std::function<void(const StageRecord&)> observer{};
};

struct EngineOptions {
  /// How many partitions are synthesised at once, and how many proofs are assembled and checked. 0 means half of
  /// `default_thread_count()`.
  unsigned synthesis_threads = 0, finish_threads = 0;
  /// The most proofs with one key that a device runs as a batch, and how long it idles for a batch to fill.
  std::size_t batch_size = 1;
  std::chrono::microseconds batch_wait{};
  /// For witnesses, and the buffers kept for them. By default, half of the memory that the process may use, once
  /// the budgets of CPU backends are taken from that.
  std::optional<std::size_t> host_budget{};
  /// For each device's keys, work and uploads. By default, nearly all that is free there at the start, or on
  /// the CPU half of the memory that the process may use. Backends that share a card or the CPU split that evenly.
  std::optional<std::size_t> device_budget{};
  /// The most jobs that are accepted and have not ended.
  std::size_t queue_limit = 1024;
  /// After so many turns in a row for higher priorities, a lower one gets a turn.
  unsigned patience = 8;
  /// Called one at a time, with the engine locked: it must be quick and must not call the engine.
  std::function<void(const StageRecord&)> observer{};
  /// Counts the streamed parts of keys against `host_budget`, and within that lets a key that has no place on a device
  /// stay in host memory, from where its proofs stream it.
  bool host_keys = false;
  /// With `host_keys`, a key that was used this recently is evicted only for one that can go nowhere else.
  std::chrono::nanoseconds eviction_min_idle{};
};

struct EngineStatus {
  struct Device {
    std::optional<std::string> failure{};  ///< why it was retired
    std::size_t proofs = 0, batches = 0, evictions = 0;
    std::size_t used_bytes = 0, budget = 0;
    bool short_of_room = false;  ///< a load waits for keys that are in use
    std::chrono::nanoseconds busy{};
  };

  struct Key {
    std::string name{};
    std::size_t loads = 0, proofs = 0;
    std::vector<std::size_t> devices{};            ///< where it is loaded now
    bool resident = false;                         ///< whether one of those holds it whole, and streams nothing
    std::size_t device_bytes = 0, host_bytes = 0;  ///< over all devices
    std::size_t users = 0;                         ///< the batches and checks that keep it from eviction
  };

  /// Jobs. Each one that was not refused is counted in exactly one of the first four.
  std::size_t pending = 0, succeeded = 0, failed = 0, cancelled = 0, refused = 0;
  std::size_t host_bytes = 0, peak_host_bytes = 0, host_budget = 0;
  std::size_t host_key_bytes = 0;  ///< the part of `host_bytes` that keys take
  std::vector<Device> devices{};
  std::vector<Key> keys{};
};

}  // namespace grothkit
