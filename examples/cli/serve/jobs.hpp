#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <boost/system/system_error.hpp>
#include <chrono>
#include <grothkit/core/random.hpp>
#include <grothkit/core/text.hpp>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "proof_service.hpp"
#include "reply.hpp"

namespace cli {

/// The service's jobs, from acceptance until their results are dropped. Only the `io_context`'s thread may use it.
class Jobs {
 public:
  using Clock = std::chrono::steady_clock;

  struct Job {
    std::string id, key;
    boost::asio::cancellation_signal cancellation;
    bool cancelling = false, delivered = false;
    std::optional<Clock::time_point> ended;
    Json result;
    std::optional<Refusal> error;
    std::function<void()> on_end;

    void cancel() {
      if (ended) return;
      cancelling = true;
      cancellation.emit(boost::asio::cancellation_type::terminal);
    }

    const char* state() const {
      if (!ended) return cancelling ? "cancelling" : "pending";
      return !error ? "done" : error->status == cancelled_status ? "cancelled" : "failed";
    }

    /// For a client that has waited for the end.
    Reply reply() const { return error ? error->reply() : Reply{200, text_of(result)}; }

    Json json() const {
      Json all{{"id", id}, {"key", key}, {"state", state()}};
      if (error) all["error"] = error->json();
      if (ended && !error) all.update(result);
      return all;
    }
  };

  Jobs(Run& run, const ProofService& service, const ServeLimits& limits)
      : run_(run), service_(service), limits_(limits) {}

  std::size_t pending() const { return jobs_.size() - ended_.size(); }
  std::size_t kept() const { return ended_.size(); }

  bool has_undelivered() const {
    return std::ranges::any_of(ended_, [](const auto& job) { return !job->delivered && !job->cancelling; });
  }

  void require_room() const {
    if (pending() >= limits_.jobs)
      throw Refusal(429, "queue_full", fmt::format("the queue is full, with {} jobs; try again later", pending()));
  }

  /// The result is kept for polling only if `keep`.
  std::shared_ptr<Job> submit(const std::string& key, std::shared_ptr<const std::string> witness,
                              grothkit::Priority priority, bool keep) {
    require_room();
    const grothkit::SecureRandom random;  // so that one client cannot guess another's job
    auto job = std::make_shared<Job>();
    job->id = fmt::format("{:016x}{:016x}", random(), random());
    job->key = key;
    const auto done = [this, job, keep](const std::exception_ptr& error, const std::string& proof,
                                        const std::string& inputs) {
      job->ended = Clock::now();
      if (error) job->error = refusal_for(error, *job);
      if (!error) job->result = {{"proof", Json::parse(proof)}, {"public", Json::parse(inputs)}};
      keep ? (void)ended_.push_back(job) : (void)jobs_.erase(job->id);
      expire();
      if (job->on_end) std::exchange(job->on_end, nullptr)();
    };
    try {
      service_.keys.at(key).submit({std::move(witness), priority, job->cancellation.slot(), done});
    } catch (const grothkit::InputError& error) {
      throw Refusal(400, "not_a_witness", error.what());
    } catch (const grothkit::UnsatisfiedError& error) {
      throw Refusal(422, "wrong_witness", error.what());
    }
    return jobs_[job->id] = job;
  }

  std::shared_ptr<Job> find(const std::string& id) {
    expire();
    const auto found = jobs_.find(id);
    if (found == jobs_.end())
      throw Refusal(
          404, "no_such_job",
          "there is no such job; its result may have expired, or the service was restarted, so submit it again");
    return found->second;
  }

  void forget(const std::shared_ptr<Job>& job) {
    if (ended_.remove(job) != 0) jobs_.erase(job->id);
  }

  void cancel_all() {
    for (const auto& named : jobs_) named.second->cancel();
  }

  void expire() {
    const auto oldest = Clock::now() - std::chrono::duration<double>{limits_.result_seconds};
    for (; !ended_.empty() && (ended_.size() > limits_.results || ended_.front()->ended < oldest); ended_.pop_front())
      jobs_.erase(ended_.front()->id);
  }

 private:
  static constexpr unsigned cancelled_status = 409;

  /// What is not the client's fault may name the server's files, so it goes to the log alone.
  Refusal refusal_for(const std::exception_ptr& error, const Job& job) const {
    const auto logged = [&](const std::exception& cause, unsigned status, const char* code, const char* message) {
      run_.note(fmt::format("error: job {} with key \"{}\": {}", job.id, grothkit::printable(job.key), cause.what()));
      return Refusal(status, code, fmt::format("{}; the service's log has the cause, under job {}", message, job.id));
    };
    try {
      std::rethrow_exception(error);
    } catch (const grothkit::UnsatisfiedError& cause) {
      return {422, "wrong_witness", cause.what()};
    } catch (const boost::system::system_error&) {
      return {cancelled_status, "cancelled", "the job was cancelled"};
    } catch (const grothkit::BusyError& cause) {
      return {429, "queue_full", cause.what()};
    } catch (const grothkit::DeviceError& cause) {
      return logged(cause, 503, "no_device", "every device has failed");
    } catch (const grothkit::ResourceError& cause) {
      return logged(cause, 507, "does_not_fit", "the service has too little memory for this job");
    } catch (const std::exception& cause) {
      return logged(cause, 500, "internal", "the service could not prove with this key");
    }
  }

  Run& run_;
  const ProofService& service_;
  const ServeLimits& limits_;
  std::map<std::string, std::shared_ptr<Job>> jobs_;
  std::list<std::shared_ptr<Job>> ended_;  // oldest first
};

}  // namespace cli
