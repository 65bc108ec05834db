#pragma once

// The engine with Filecoin's keys, behind an interface that names no backend.

#include <boost/asio/cancellation_signal.hpp>
#include <cstddef>
#include <exception>
#include <functional>
#include <grothkit/core/workers.hpp>
#include <grothkit/filecoin/job.hpp>
#include <grothkit/pipeline/options.hpp>
#include <memory>
#include <string>
#include <vector>

#include "settings.hpp"

namespace cuzk {

/// One of the engine's devices. The CPU counts as one.
struct Card {
  int ordinal = 0;
  std::string name;
};

/// Safe to use from many threads.
class Provers {
 public:
  /// Runs on one of the engine's threads, with the bytes that go on chain.
  using Handler = std::function<void(const std::exception_ptr& error, std::string proof)>;

  Provers() = default;
  Provers(const Provers&) = delete;
  Provers& operator=(const Provers&) = delete;
  virtual ~Provers() = default;

  /// Opens the circuit's parameter file, unless it is open. A WinningPoSt key is also loaded, and never evicted.
  virtual void open(fc::Circuit circuit) = 0;
  virtual bool has_file(fc::Circuit circuit) const = 0;

  /// The job's circuit must be open.
  virtual void prove(const std::shared_ptr<const fc::Job>& job, const grothkit::JobOptions& options,
                     boost::asio::cancellation_slot cancellation, Handler handler) = 0;

  // As those of `grothkit::Engine`, which knows each key by `id_of` its circuit.
  virtual void preload(fc::Circuit circuit) = 0;
  virtual std::size_t evict(fc::Circuit circuit) = 0;
  virtual void close() = 0;
  virtual grothkit::EngineStatus status() const = 0;

  virtual const std::vector<Card>& cards() const = 0;
  virtual const grothkit::Workers& workers() const = 0;
};

/// `on_key` is told of each load and move of a key, under the rules of `EngineOptions::observer`.
std::unique_ptr<Provers> start_provers(const Settings& settings, const Budget& budget,
                                       std::function<void(const grothkit::StageRecord&)> on_key);

}  // namespace cuzk
