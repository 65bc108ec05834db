#pragma once

// The daemon's jobs, from a request to its outcome, whatever the protocol.

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/thread_pool.hpp>
#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <grothkit/filecoin/request.hpp>
#include <grothkit/pipeline/job_book.hpp>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../common/metrics.hpp"
#include "provers.hpp"

namespace cuzk {

using Clock = std::chrono::steady_clock;

/// Of one job. The third and fourth are sums over its partitions, which overlap.
struct Times {
  std::chrono::nanoseconds queue{}, load{}, synthesis{}, device{}, total{};
};

enum class Verdict { completed, failed, cancelled, still_pending };

struct Outcome {
  std::string id;
  Verdict verdict = Verdict::still_pending;
  std::string proof{}, error{};
  Times times{};
};

/// There is no job with that id, or its result has been dropped.
class UnknownJobError : public grothkit::InputError {
 public:
  using InputError::InputError;
};

/// How far a job that has not ended is.
struct Progress {
  struct Partition {
    std::string_view stage = "queued";
    std::optional<std::size_t> card{};  ///< its place among the cards, while it runs there
  };

  std::string id, request_id;
  fc::Kind kind = fc::Kind::porep;
  grothkit::Priority priority = grothkit::Priority::normal;
  Clock::time_point accepted{};
  std::string circuit{};                ///< empty until the request has been read
  std::vector<Partition> partitions{};  ///< likewise
  bool is_running = false;              ///< a witness of it has been begun
};

/// What has become of the jobs of one kind.
struct Tally {
  std::size_t waiting = 0, running = 0, completed = 0, failed = 0, cancelled = 0, refused = 0;
  apps::Histogram latency{};  ///< of the completed jobs
  Times times{};              ///< the sums over the completed jobs
};

struct Snapshot {
  grothkit::EngineStatus engine;
  std::vector<Card> cards;
  Budget budget;
  std::map<fc::Kind, Tally> kinds;
  std::vector<Progress> jobs{};  ///< oldest first
  std::size_t request_bytes = 0, result_bytes = 0;
  std::chrono::seconds uptime{};
  bool stopping = false;
};

/// Its members are for the one thread that runs `context`, where it also calls back. That must have stopped before the
/// desk is destroyed.
class Desk {
 public:
  struct Ticket {
    std::string id;
    std::size_t ahead = 0;  ///< the pending jobs of its own or a higher priority
  };

  /// Starts the cards, and loads the WinningPoSt keys that the folder has.
  Desk(boost::asio::io_context& context, const Settings& settings);
  Desk(const Desk&) = delete;
  Desk& operator=(const Desk&) = delete;
  ~Desk();

  /// Throws `BusyError` if there is no room, and `ClosedError`. Any other fault is the job's outcome, which is `kept`
  /// for later, or else goes only to those who wait by then.
  Ticket submit(fc::Request request, grothkit::Priority priority, bool kept);

  /// Calls `deliver` once, when the job has ended or `limit` has passed, unless the function that it returns is called
  /// first. This and `cancel` throw `UnknownJobError`.
  std::function<void()> await(const std::string& id, std::optional<std::chrono::milliseconds> limit,
                              std::function<void(const Outcome&)> deliver);

  /// Returns whether the job was running.
  bool cancel(const std::string& id);
  void cancel_all() { book_.cancel_all(); }

  /// These two take turns on a thread of their own. `bytes` is what the key took before.
  using KeyHandler = std::function<void(const std::exception_ptr& error, std::size_t bytes)>;
  void preload(fc::Circuit circuit, KeyHandler handler);
  void evict(fc::Circuit circuit, KeyHandler handler);

  /// Drops old results, and logs what has become of keys and cards. Call it often. Returns whether any card is left.
  bool tend();

  /// Refuses all further jobs and preloads.
  void close() noexcept { closed_ = true; }
  std::size_t pending() const noexcept { return book_.pending(); }
  /// For when no job is pending any more: ends the preloads in progress.
  void finish();

  Snapshot snapshot() const;

 private:
  struct Waiter;
  struct Entry;
  using EntryPointer = std::shared_ptr<Entry>;

  /// Each priority has a thread that reads its requests, so that a PoSt never waits while a sector's is parsed.
  struct Lane {
    std::size_t pending = 0;
    boost::asio::thread_pool thread{1};
  };

  Lane& lane_of(grothkit::Priority priority) { return lanes_.at(static_cast<std::size_t>(priority)); }
  EntryPointer find(const std::string& id);
  void require_room(grothkit::Priority priority, std::size_t bytes);
  void read(const EntryPointer& entry, fc::Request request);
  void prove(const EntryPointer& entry, const std::shared_ptr<const fc::Job>& job);
  void note(Entry& entry, const grothkit::StageRecord& record);
  void explain(const EntryPointer& entry, const std::shared_ptr<const fc::Job>& job);
  void end(const EntryPointer& entry, const std::exception_ptr& error, std::string proof = {});
  void on_key_thread(std::function<std::size_t()> work, KeyHandler handler);

  boost::asio::io_context& context_;
  const Clock::time_point started_ = Clock::now();
  const std::size_t max_queue_;
  const Budget budget_;
  grothkit::JobBook book_;
  std::map<std::string, EntryPointer> entries_;  // of the jobs that the book has
  std::map<fc::Kind, Tally> kinds_;
  std::map<std::string, grothkit::StageRecord> last_loads_;
  std::map<std::string, std::pair<std::size_t, std::size_t>> logged_keys_;  // their bytes on cards and on the host
  std::size_t request_bytes_ = 0;
  std::vector<bool> retired_;
  bool closed_ = false;
  std::unique_ptr<Provers> provers_;
  std::array<Lane, 4> lanes_;  // after the provers, which their threads use
  boost::asio::thread_pool key_thread_{1};
};

}  // namespace cuzk
