#pragma once

#include <fmt/format.h>

#include <chrono>
#include <grothkit/core/random.hpp>
#include <map>
#include <memory>
#include <string>

#include "job.hpp"
#include "proof_service.hpp"

namespace apps {

/// The service's jobs, from acceptance until their results are dropped. Only the `io_context`'s thread may use it.
///
/// A result that its client has not seen is kept for as long as was promised, and never dropped to make room: the
/// limits refuse new jobs instead. Those that have been seen stay while there is room, in case a reply was lost.
class Jobs {
 public:
  Jobs(Log& log, const ProofService& service, const ServeLimits& limits)
      : log_(log), service_(service), limits_(limits) {}

  std::size_t pending() const { return pending_.size(); }
  std::size_t uncollected() const { return uncollected_.size(); }
  std::size_t kept() const { return uncollected_.size() + collected_.size(); }
  /// Of the results that are kept, with what is set aside for those to come.
  std::size_t result_bytes() const { return bytes_; }

  /// `keep` is for a job whose result will be polled.
  void require_room(const std::string& key, bool keep) const {
    if (pending() >= limits_.jobs)
      throw Refusal(429, "queue_full", fmt::format("the queue is full, with {} jobs; try again later", pending()));
    const std::size_t promised = bytes_ - collected_bytes_;
    if (keep && most_bytes(key) > limits_.result_budget)
      throw Refusal(507, "does_not_fit",
                    "a result of this key is too large for the service to keep; use the prove route");
    if (keep && (uncollected() >= limits_.results || promised + most_bytes(key) > limits_.result_budget))
      throw Refusal(429, "results_full",
                    "the service has no room for another result; collect some, or try again later");
  }

  /// If it throws, there is no job.
  std::shared_ptr<Job> submit(const std::string& key, std::shared_ptr<const std::string> witness,
                              grothkit::Priority priority, bool keep) {
    require_room(key, keep);
    const grothkit::SecureRandom random;  // so that one client cannot guess another's job
    auto job = std::make_shared<Job>();
    job->id = fmt::format("{:016x}{:016x}", random(), random());
    job->key = key;
    job->place = ++places_;
    const auto done = [this, job, keep](const std::exception_ptr& error, const ProofService::Result& result) {
      end(*job, keep, error, result);
    };
    // The job's entries are made first, and put in the book once nothing can fail.
    List entry{{job->place, job}};
    decltype(by_id_) name{{job->id, job}};
    try {
      service_.keys.at(key).submit({std::move(witness), priority, job->cancellation.slot(), done});
    } catch (const grothkit::InputError& error) {
      throw Refusal(400, "not_a_witness", error.what());
    } catch (const grothkit::UnsatisfiedError& error) {
      throw Refusal(422, "wrong_witness", error.what());
    }
    pending_.merge(entry);
    by_id_.merge(name);
    bytes_ += job->bytes = keep ? most_bytes(key) : 0;
    expire();
    return job;
  }

  std::shared_ptr<Job> find(const std::string& id) {
    expire();
    const auto found = by_id_.find(id);
    if (found == by_id_.end())
      throw Refusal(
          404, "no_such_job",
          "there is no such job; its result may have expired, or the service was restarted, so submit it again");
    return found->second;
  }

  void mark_collected(const Job& job) {
    if (collected_.insert(uncollected_.extract(job.place)).inserted) collected_bytes_ += job.bytes;
  }

  /// The caller holds the job, which has ended.
  void forget(const Job& job) {
    if (collected_.erase(job.place) != 0) collected_bytes_ -= job.bytes;
    uncollected_.erase(job.place);
    if (by_id_.erase(job.id) != 0) bytes_ -= job.bytes;
  }

  void cancel_all() {
    for (const auto& placed : pending_) placed.second->cancel();
  }

  void expire() {
    const auto oldest = Clock::now() - std::chrono::duration<double>{limits_.result_seconds};
    const auto is_stale = [&](const List& list) { return !list.empty() && list.begin()->second->ended < oldest; };
    const auto is_crowded = [&] { return kept() > limits_.results || bytes_ > limits_.result_budget; };
    while (is_stale(uncollected_)) {
      const std::shared_ptr<Job> job = uncollected_.begin()->second;
      log_.note("warning: the result of job {} was not collected within {} s", job->id, limits_.result_seconds);
      forget(*job);
    }
    while (is_stale(collected_) || (!collected_.empty() && is_crowded()))
      forget(*std::shared_ptr{collected_.begin()->second});
  }

  /// For the service's end: writes each result that its client has not seen to standard output, as polling would give
  /// it. Returns whether all are written.
  bool hand_over() const {
    constexpr int patience_ms = 5000;
    bool written = true;
    for (const auto& placed : uncollected_) {
      const Job& job = *placed.second;
      written = written && write_all(STDOUT_FILENO, job.report(), patience_ms);
      log_.note("{}: the result of job {} was not collected, and {}", written ? "warning" : "error", job.id,
                written ? "is on standard output" : "is lost, since standard output cannot be written");
    }
    return written;
  }

 private:
  /// Oldest first. Moving a job between lists allocates nothing.
  using List = std::map<std::uint64_t, std::shared_ptr<Job>>;

  /// Covers a job's own entries and the message of an error.
  static constexpr std::size_t overhead = 1024;

  /// A proof has eight coordinates of up to 116 digits, and a public value has up to 78, with quotes and a comma.
  std::size_t most_bytes(const std::string& key) const {
    return overhead + key.size() + 1536 + 81 * service_.keys.at(key).public_values;
  }

  /// A job that has no memory for its result or its error still ends.
  void end(Job& job, bool keep, std::exception_ptr error, const ProofService::Result& result) {
    try {
      if (!error) job.result = result();
      job.result.shrink_to_fit();
    } catch (...) {
      error = std::current_exception();
    }
    try {
      if (error) job.error = job.refusal_for(error, log_);
    } catch (const std::bad_alloc&) {
      job.error = no_memory_;
    }
    job.ended = Clock::now();
    auto entry = pending_.extract(job.place);
    entry.key() = job.place = ++places_;
    uncollected_.insert(std::move(entry));
    bytes_ -= job.bytes;
    bytes_ += job.bytes = overhead + job.key.size() + job.result.size();
    if (job.was_cancelled()) mark_collected(job);
    if (!keep) forget(job);
    expire();
    if (job.on_end) std::exchange(job.on_end, nullptr)();
  }

  Log& log_;
  const ProofService& service_;
  const ServeLimits& limits_;
  const Refusal no_memory_ = out_of_memory();
  std::map<std::string, std::shared_ptr<Job>> by_id_;
  List pending_, uncollected_, collected_;
  std::uint64_t places_ = 0;
  std::size_t bytes_ = 0, collected_bytes_ = 0;
};

}  // namespace apps
