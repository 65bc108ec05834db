#pragma once

// An engine on devices that a test can hold up or break.

#include <boost/asio/use_future.hpp>
#include <condition_variable>
#include <grothkit/pipeline/engine.hpp>
#include <grothkit/pipeline/job_log.hpp>
#include <map>
#include <mutex>

#include "support/squares.hpp"
#include "support/test.hpp"

namespace rig {

using namespace grothkit;
using Curve = Bn254;
using Fr = Curve::Fr;
using Squares = test::Squares<Fr>;
using Proved = ProvedStatement<Curve>;

/// Stops the threads that come to it while it is shut.
class Gate {
 public:
  void shut() {
    change([&] { open_ = false; });
  }
  void open() {
    change([&] { open_ = true; });
  }

  void pass() {
    change([&] { ++arrivals_; });
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [&] { return open_; });
  }

  void wait_for_arrivals(std::size_t count) {
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [&] { return arrivals_ >= count; });
  }

 private:
  template <class Change>
  void change(Change apply) {
    const std::lock_guard lock{mutex_};
    apply();
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t arrivals_ = 0;
  bool open_ = true;
};

/// A device that a test can stop in the middle of a batch, or break. Each batch multiplies vectors once.
struct Device : Cpu {
  struct Controls {
    Gate gate;
    std::atomic<bool> broken{false};
    std::atomic<std::size_t> most_rows{~std::size_t{0}};
  };

  Device() : Cpu({.threads = 2}) {}

  template <Prime F>
  void multiply(std::span<F> out, std::span<const F> a, std::span<const F> b) const {
    controls->gate.pass();
    if (controls->broken) throw DeviceError("the card has fallen off the bus");
    if (out.size() > controls->most_rows) throw ResourceError("out of device memory");
    Cpu::multiply(out, a, b);
  }

  std::shared_ptr<Controls> controls = std::make_shared<Controls>();
};

inline std::shared_ptr<const ProvingKey<Curve>> key_for(std::size_t squarings) {
  static std::map<std::size_t, std::shared_ptr<const ProvingKey<Curve>>> keys;
  auto& key = keys[squarings];
  if (!key) key = std::make_shared<const ProvingKey<Curve>>(setup<Curve>(Cpu{}, record<Fr>(Squares{0, squarings})));
  return key;
}

/// An engine with one small key.
struct Rig {
  explicit Rig(EngineOptions options = {}, std::size_t device_count = 1)
      : devices(device_count),
        engine(devices, (options.observer = [this](const StageRecord& record) { note(record); }, options)) {
    engine.preload(key);
  }

  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;

  ~Rig() {
    for (const Device& device : devices) device.controls->gate.open();
  }

  Gate& gate(std::size_t device = 0) { return devices[device].controls->gate; }

  std::future<Proved> prove(ProofInput<Fr> input, Priority priority = Priority::normal) {
    return engine.async_prove(key, std::move(input), {priority}, boost::asio::use_future);
  }

  /// Job 1, which stays on the first device until its gate opens.
  std::future<Proved> occupy() {
    gate().shut();
    auto first = prove(Squares{1}.witness());
    gate().wait_for_arrivals(1);
    return first;
  }

  bool proves(const Proved& proved, const Fr& x) const {
    const std::vector<Fr> expected{x, pow(x, 4)};
    return proved.public_values == expected && verifier.verify(proved.proof, expected);
  }

  /// The jobs that have ended that stage, in order.
  std::vector<std::uint64_t> through(Stage stage) const {
    std::vector<std::uint64_t> jobs;
    for (const StageRecord& record : log.records()) {
      if (record.stage == stage) jobs.push_back(record.job);
    }
    return jobs;
  }

  /// The jobs that have begun on a device, once the engine has acted on all that it has logged.
  std::vector<std::uint64_t> begun() const {
    (void)engine.status();
    return through(Stage::ready);
  }

  void wait_until(Stage stage, std::size_t count) const {
    std::unique_lock lock{noting};
    noted.wait(lock, [&] { return through(stage).size() >= count; });
  }

  void note(const StageRecord& record) {
    const std::lock_guard lock{noting};
    log(record);
    noted.notify_all();
  }

  JobLog log;
  mutable std::mutex noting;
  mutable std::condition_variable noted;
  std::vector<Device> devices;
  Engine<Device> engine;
  KeyHandle<Curve> key = engine.add_key("squares", key_for(2));
  Verifier<Curve> verifier{key.header().verifying_key};
};

template <class Future>
bool was_cancelled(Future& future) {
  return test::error_of<boost::system::system_error>([&] { return future.get(); }) ==
         boost::system::system_error{boost::asio::error::operation_aborted}.what();
}

}  // namespace rig
