#pragma once

// A service's book of jobs: which are pending, whose results are kept, and the limits on both. It knows nothing of the
// protocol through which clients come, nor of what a result holds.

#include <fmt/format.h>

#include <boost/asio/cancellation_signal.hpp>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <grothkit/core/random.hpp>
#include <grothkit/pipeline/job_failure.hpp>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

namespace grothkit {

/// The book has no room for another result until clients collect some.
class ResultsFullError : public BusyError {
 public:
  using BusyError::BusyError;
};

enum class JobState { pending, cancelling, done, failed, cancelled };

/// A job that a `JobBook` has accepted, and what became of it.
class BookedJob {
 public:
  /// 128 random bits in hexadecimal, so that one client cannot guess another's.
  const std::string& id() const noexcept { return id_; }
  const std::string& key() const noexcept { return key_; }
  /// Empty unless the job is done.
  const std::string& result() const noexcept { return result_; }
  const std::optional<JobFailure>& failure() const noexcept { return failure_; }
  bool has_ended() const noexcept { return ended_.has_value(); }

  JobState state() const noexcept {
    if (!ended_) return cancelling_ ? JobState::cancelling : JobState::pending;
    if (!failure_) return JobState::done;
    return failure_->fault == JobFault::cancelled ? JobState::cancelled : JobState::failed;
  }

  /// A job that is nearly finished may still end with its result.
  void cancel() {
    if (ended_) return;
    cancelling_ = true;
    cancellation_.emit(boost::asio::cancellation_type::terminal);
  }

  /// For a client that waits: called once, when the job has ended.
  std::function<void()> on_end;

 private:
  friend class JobBook;

  std::string id_, key_, result_;
  std::optional<JobFailure> failure_;
  std::optional<std::chrono::steady_clock::time_point> ended_;
  boost::asio::cancellation_signal cancellation_;
  bool cancelling_ = false;
  std::uint64_t place_ = 0;  // its key in whichever of the book's lists holds it
  std::size_t bytes_ = 0;    // counted against the budget for results; until it ends, the most that it may need
};

struct JobBookOptions {
  /// The most jobs that are pending, and the most results that are kept.
  std::size_t jobs = 1024, results = 1024;
  /// The memory for results, those that pending jobs may bring included.
  std::size_t result_budget = std::numeric_limits<std::size_t>::max();
  std::chrono::duration<double> result_lifetime{600};
  /// For a log: told of each job that ends without a result, and of each result that expires before its client has
  /// seen it. They must not throw.
  std::function<void(const BookedJob&)> on_failure{}, on_expiry{};
  std::function<std::chrono::steady_clock::time_point()> clock = [] { return std::chrono::steady_clock::now(); };
};

/// A result that its client has not seen is kept for its whole lifetime, and never dropped to make room: the limits
/// refuse new jobs instead. One that has been seen stays while there is room, in case the reply was lost.
///
/// The book and its jobs are for one thread at a time. It must outlive its pending jobs.
class JobBook {
 public:
  using MakeResult = std::function<std::string()>;
  /// Ends a job with an error or, if that is null, with what `make_result` returns.
  using Done = std::function<void(const std::exception_ptr& error, const MakeResult& make_result)>;

  explicit JobBook(JobBookOptions options = {}) : options_(std::move(options)) {}
  JobBook(const JobBook&) = delete;
  JobBook& operator=(const JobBook&) = delete;

  std::size_t pending() const noexcept { return pending_.size(); }
  std::size_t uncollected() const noexcept { return uncollected_.size(); }
  std::size_t kept() const noexcept { return uncollected_.size() + collected_.size(); }
  /// The memory of the results that are kept, with what is set aside for those to come.
  std::size_t result_bytes() const noexcept { return bytes_; }

  /// Throws what `submit` would for want of room, so that a request can be refused before it is read: `BusyError` if
  /// too many jobs are pending, `ResultsFullError`, or `ResourceError` for a result that could never be kept.
  void require_room(const std::string& key, std::optional<std::size_t> kept_bytes) const {
    if (pending() >= options_.jobs)
      throw BusyError(fmt::format("the queue is full, with {} jobs; try again later", pending()));
    if (!kept_bytes) return;
    const std::size_t needed = cost(key, *kept_bytes), promised = bytes_ - collected_bytes_;
    if (needed > options_.result_budget)
      throw ResourceError("a result of this key is too large for the service to keep");
    if (uncollected() >= options_.results || promised + needed > options_.result_budget)
      throw ResultsFullError("the service has no room for another result; collect some, or try again later");
  }

  /// Books a job, and has `start(cancellation, done)` begin its work. That must arrange for `done` to be called once,
  /// after `submit` has returned. `kept_bytes` is the most that the result can take, if it is to be kept for a client
  /// that polls. Without it, the book forgets the job as it ends. If this throws, there is no job.
  template <std::invocable<boost::asio::cancellation_slot, Done> Start>
  std::shared_ptr<BookedJob> submit(const std::string& key, std::optional<std::size_t> kept_bytes, Start start) {
    require_room(key, kept_bytes);
    const SecureRandom random;
    auto job = std::make_shared<BookedJob>();
    job->id_ = fmt::format("{:016x}{:016x}", random(), random());
    job->key_ = key;
    job->place_ = ++places_;
    // The job's entries are allocated first, so that nothing can fail once its work has begun.
    List entry{{job->place_, job}};
    decltype(by_id_) name{{job->id_, job}};
    start(job->cancellation_.slot(),
          Done{[this, job, keep = kept_bytes.has_value()](const std::exception_ptr& error, const MakeResult& make) {
            end(*job, keep, error, make);
          }});
    pending_.merge(entry);
    by_id_.merge(name);
    bytes_ += job->bytes_ = kept_bytes ? cost(key, *kept_bytes) : 0;
    expire();
    return job;
  }

  /// Null if there is no such job, or its result has been dropped.
  std::shared_ptr<BookedJob> find(const std::string& id) {
    expire();
    const auto found = by_id_.find(id);
    return found == by_id_.end() ? nullptr : found->second;
  }

  /// Notes that a client has seen the job. If that has ended, the book may then drop it when it needs the room.
  void mark_collected(const BookedJob& job) {
    if (collected_.insert(uncollected_.extract(job.place_)).inserted) collected_bytes_ += job.bytes_;
  }

  /// Drops a job if it has ended.
  void forget(const std::shared_ptr<BookedJob>& job) {
    if (job->has_ended()) drop(*job);
  }

  void cancel_all() {
    // A job may end within its own cancellation, and so leave the list.
    for (auto next = pending_.begin(); next != pending_.end();) {
      const std::shared_ptr<BookedJob> job = next->second;
      ++next;
      job->cancel();
    }
  }

  /// Drops the results that are too old. The book has no timer, so call this now and then.
  void expire() {
    const auto oldest = options_.clock() - options_.result_lifetime;
    const auto is_stale = [&](const List& list) { return !list.empty() && list.begin()->second->ended_ < oldest; };
    const auto is_crowded = [&] { return kept() > options_.results || bytes_ > options_.result_budget; };
    while (is_stale(uncollected_)) {
      const std::shared_ptr<BookedJob> job = uncollected_.begin()->second;
      if (options_.on_expiry) options_.on_expiry(*job);
      drop(*job);
    }
    while (is_stale(collected_) || (!collected_.empty() && is_crowded()))
      drop(*std::shared_ptr{collected_.begin()->second});
  }

  /// Visits the jobs whose end no client has seen, oldest first, as for handing them over when a service stops.
  template <std::invocable<const BookedJob&> Visit>
  void for_each_uncollected(Visit visit) const {
    for (const auto& placed : uncollected_) visit(std::as_const(*placed.second));
  }

 private:
  /// Oldest first. Moving a job from one list to another allocates nothing.
  using List = std::map<std::uint64_t, std::shared_ptr<BookedJob>>;

  /// A kibibyte covers the job's own entries and the cause of a failure.
  static std::size_t cost(const std::string& key, std::size_t result_size) { return 1024 + key.size() + result_size; }

  /// The caller must hold the job, since the book's may be the last pointers to it.
  void drop(const BookedJob& job) {
    if (collected_.erase(job.place_) != 0) collected_bytes_ -= job.bytes_;
    uncollected_.erase(job.place_);
    if (by_id_.erase(job.id_) != 0) bytes_ -= job.bytes_;
  }

  /// The job ends even if there is no memory for its result or for the cause of its failure.
  void end(BookedJob& job, bool keep, std::exception_ptr error, const MakeResult& make_result) {
    try {
      if (!error) job.result_ = make_result();
      job.result_.shrink_to_fit();
    } catch (...) {
      error = std::current_exception();
    }
    if (error) job.failure_ = JobFailure::of(error);
    job.ended_ = options_.clock();
    auto entry = pending_.extract(job.place_);
    entry.key() = job.place_ = ++places_;
    uncollected_.insert(std::move(entry));
    bytes_ -= job.bytes_;
    bytes_ += job.bytes_ = cost(job.key_, job.result_.size());
    if (error && options_.on_failure) options_.on_failure(job);
    if (job.state() == JobState::cancelled) mark_collected(job);
    if (!keep) drop(job);
    expire();
    if (job.on_end) std::exchange(job.on_end, nullptr)();
  }

  JobBookOptions options_;
  std::map<std::string, std::shared_ptr<BookedJob>> by_id_;
  List pending_, uncollected_, collected_;
  std::uint64_t places_ = 0;
  std::size_t bytes_ = 0, collected_bytes_ = 0;
};

}  // namespace grothkit
