#pragma once

// The loop that accepts connections, and the service's end. All HTTP runs on the calling thread.

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <exception>
#include <list>
#include <memory>
#include <new>
#include <string>
#include <vector>

#include "../common/log.hpp"
#include "../common/stop_signals.hpp"
#include "connection.hpp"
#include "listener.hpp"

namespace apps {

class Server {
 public:
  Server(Log& log, asio::io_context& context, Listener& listener, const ProofService& service,
         const ServeLimits& limits, std::string token)
      : log_(log),
        context_(context),
        listener_(listener),
        service_(service),
        limits_(limits),
        routes_(service, jobs_, traffic_, limits_, {std::move(token), listener.path().empty()}),
        retired_(service.status().devices.size()) {}

  /// Returns once a signal has come and nothing is left to do: true unless a result was lost.
  bool run() {
    StopSignals::count_from_now();
    if (!write_all(STDOUT_FILENO, "listening on " + listener_.name() + '\n', 5000))
      log_.note("warning: standard output cannot be written; listening on {}", listener_.name());
    auto work = asio::make_work_guard(context_);
    // No step depends on the one before it, so the service outlasts any that fails for lack of memory.
    for (auto next_round = Clock::now(); !is_done();) {
      survive([&] {
        if (Clock::now() >= next_round) {
          next_round = Clock::now() + std::chrono::milliseconds{50};
          keep_house();
        }
        context_.run_one_until(next_round);
      });
      heed_signals();
    }
    listener_.close();
    for (const auto& weak : connections_) {
      if (const auto connection = weak.lock()) connection->close();
    }
    traffic_.news.cancel();
    work.reset();
    while (!context_.stopped()) survive([&] { context_.run(); });
    return hand_over_results();
  }

 private:
  template <std::invocable Step>
  void survive(Step step) {
    try {
      step();
    } catch (const std::bad_alloc&) {
      log_.note("error: out of host memory");
    } catch (const std::exception& cause) {
      log_.note("error: {}", cause.what());
    }
  }

  grothkit::JobBookOptions book_options() {
    const auto log_failure = [this](const grothkit::BookedJob& job) {
      const auto& failure = job.failure();
      if (!failure || failure->is_for_client()) return;
      survive([&] {
        log_.note("error: job {} with key \"{}\": {}", job.id(), grothkit::printable(job.key()), failure->cause);
      });
    };
    const auto log_expiry = [this](const grothkit::BookedJob& job) {
      log_.note("warning: the result of job {} was not collected within {} s", job.id(), limits_.result_seconds);
    };
    return {.jobs = limits_.jobs,
            .results = limits_.results,
            .result_budget = limits_.result_budget.value_or(0),
            .result_lifetime = std::chrono::duration<double>{limits_.result_seconds},
            .on_failure = log_failure,
            .on_expiry = log_expiry};
  }

  /// Writes each result that no client has seen to standard output, as polling would give it. Returns whether all
  /// were written.
  bool hand_over_results() {
    constexpr int patience_ms = 5000;
    bool written = true;
    jobs_.for_each_uncollected([&](const grothkit::BookedJob& job) {
      written = written && write_all(STDOUT_FILENO, job_report(job), patience_ms);
      log_.note("{}: the result of job {} was not collected, and {}", written ? "warning" : "error", job.id(),
                written ? "is on standard output" : "is lost, since standard output cannot be written");
    });
    return written;
  }

  void heed_signals() {
    if (StopSignals::wants_stop() && !std::exchange(traffic_.stopping, true)) {
      log_.note("stopping: finishing {} jobs", jobs_.pending());
      service_.close();
    }
    if (StopSignals::wants_hurry() && !std::exchange(hurrying_, true)) {
      log_.note("stopping: cancelling {} jobs", jobs_.pending());
      jobs_.cancel_all();
    }
  }

  /// While it stops, the service still answers, so that clients can collect their results.
  bool is_done() {
    if (!traffic_.stopping || jobs_.pending() != 0) return false;
    if (!idle_since_) {
      idle_since_ = Clock::now();
      if (jobs_.uncollected() != 0) log_.note("stopping: waiting for {} results to be collected", jobs_.uncollected());
    }
    return hurrying_ || (traffic_.exchanges == 0 && jobs_.uncollected() == 0) ||
           Clock::now() - *idle_since_ >= std::chrono::duration<double>{limits_.grace_seconds};
  }

  void keep_house() {
    reserve_.refill();
    jobs_.expire();
    traffic_.news.cancel();
    std::erase_if(connections_, [](const auto& connection) { return connection.expired(); });
    accept_next();
    const grothkit::EngineStatus status = service_.status();
    for (std::size_t i = 0; i < retired_.size(); ++i) {
      const std::optional<std::string>& failure = status.devices[i].failure;
      if (failure && !retired_[i]) log_.note("error: device {} is retired: {}", i, *failure);
      retired_[i] = failure.has_value();
    }
  }

  /// After an error, or at the limit, the next round of housekeeping tries again.
  void accept_next() {
    // Connections beyond the limit can watch and cancel jobs, but take descriptors too. The rest wait in the kernel.
    if (accepting_ != 0 || traffic_.connections >= limits_.connections + 64) return;
    listener_.acceptor().async_accept([this, waiting = std::make_unique<Counted>(accepting_, 1)](
                                          const boost::system::error_code& error, Connection::Socket socket) {
      waiting->set(0);
      if (error || !listener_.acceptor().is_open()) return;
      auto connection =
          std::make_shared<Connection>(std::move(socket), Connection::Shared{routes_, traffic_, limits_, reserve_});
      connections_.push_back(connection);
      // A fault in one connection ends only that one.
      asio::co_spawn(context_, Connection::serve(std::move(connection)), [this](const std::exception_ptr& fault) {
        if (fault) survive([&] { std::rethrow_exception(fault); });
      });
      accept_next();
    });
  }

  Log& log_;
  asio::io_context& context_;
  Listener& listener_;
  const ProofService& service_;
  ServeLimits limits_;
  MemoryReserve reserve_;
  Traffic traffic_{context_};
  grothkit::JobBook jobs_{book_options()};
  Routes routes_;
  std::list<std::weak_ptr<Connection>> connections_;
  std::vector<bool> retired_;
  std::atomic<std::size_t> accepting_{0};
  std::optional<Clock::time_point> idle_since_;
  bool hurrying_ = false;
};

}  // namespace apps
