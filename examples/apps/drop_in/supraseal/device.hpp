#pragma once

// One device, and the keys that are prepared for it.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <grothkit/curves/bls12_381.hpp>
#include <grothkit/groth16/prover.hpp>
#include <grothkit/io/bellman.hpp>
#include <grothkit/pipeline/key_store.hpp>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "resident_keys.hpp"

namespace supraseal {

/// A key's file, and a name that no other has.
struct NamedFile {
  grothkit::BellmanParameters<Curve> file;
  std::string name;
};

/// Holds provers of any backend.
using Store = grothkit::KeyStore<void>;

class Device {
 public:
  virtual ~Device() = default;

  /// Throws `ResourceError` if the key can never be loaded. It reads no points.
  virtual void require_room(const NamedFile& key) = 0;
  /// Runs beside proofs. `on_progress` may throw, to give up.
  virtual void load(const NamedFile& key, const std::function<void()>& on_progress) = 0;
  virtual void unload(const NamedFile& key) = 0;

  /// The proofs of one call lie between these two, so that they can reuse each other's memory.
  virtual void begin_call() noexcept = 0;
  virtual void end_call() noexcept = 0;
  virtual grothkit::Proof<Curve> prove(const NamedFile& key, const grothkit::AssignmentView<Curve::Fr>& assignment,
                                       const grothkit::ClassicBlinding<Curve::Fr>& blinding) = 0;
};

/// With a budget, keys stay on the device within it. With none, a card is taken to be shared, as Filecoin's are with
/// the building of trees and with other provers: keys stay in host memory, a proof keeps to half of the card if it can,
/// and nothing is held there between calls.
template <grothkit::ProverBackend<Curve> B>
class DeviceOf final : public Device {
 public:
  /// `host` counts the keys that all devices have in host memory. `index` tells this device's from the others'.
  DeviceOf(const B& backend, int index, std::optional<std::size_t> budget, const std::shared_ptr<Store>& host)
      : backend_(backend),
        suffix_(fmt::format(" on device {}", index)),
        most_free_(backend.available_memory().value_or(0)),
        shares_card_(!budget && backend.available_memory()),
        store_(budget ? std::make_shared<Store>(*budget) : host) {}

  void require_room(const NamedFile& key) override {
    // What is free on a shared card may grow before the first proof.
    if (!shares_card_) (void)plan_memory(key.file.header(), key.file.matrices(), options());
  }

  void load(const NamedFile& key, const std::function<void()>& on_progress) override { acquire(key, on_progress); }
  void unload(const NamedFile& key) override { store_->erase(key.name + suffix_); }

  void begin_call() noexcept override { ++calls_; }

  void end_call() noexcept override {
    if (--calls_ != 0 || !shares_card_) return;
    if constexpr (requires { backend_.release_memory(); }) {
      try {
        backend_.release_memory();
      } catch (...) {  // NOLINT(bugprone-empty-catch): a device that has failed shows it in its next call
      }
    }
  }

  grothkit::Proof<Curve> prove(const NamedFile& key, const grothkit::AssignmentView<Curve::Fr>& assignment,
                               const grothkit::ClassicBlinding<Curve::Fr>& blinding) override {
    const std::lock_guard turn{proving_};
    const Store::Lease prover = acquire(key, [] {});
    return static_cast<const Prover*>(prover.get())->prove(assignment, {.blinding = blinding});
  }

 private:
  using Prover = grothkit::Prover<Curve, B>;

  grothkit::KeyOptions options() {
    if (!shares_card_)
      return {.keep_b_g1 = true, .memory_budget = store_->budget(), .spare_bytes = store_->budget() / 8};
    // A plan lasts as long as its key, so it must not depend on what runs on the card just now.
    const std::size_t free = std::max(most_free_.load(), backend_.available_memory().value_or(0));
    most_free_ = free;
    return {.keep_b_g1 = true, .memory_budget = free, .spare_bytes = free / 2, .streamed = true};
  }

  Store::Lease acquire(const NamedFile& key, const std::function<void()>& on_progress) {
    return store_->acquire(key.name + suffix_, [&](const Store::Reserve& reserve) {
      const auto make_room = [&](const grothkit::MemoryPlan& plan) {
        // A key that is larger than the host's share is held alone.
        if (shares_card_) return reserve(std::min(plan.host_bytes, store_->budget()), 0);
        reserve(plan.key_bytes, plan.backend_bytes - plan.key_bytes);
      };
      const grothkit::LoadHooks hooks{make_room, [&](std::size_t /*read*/, std::size_t /*all*/) { on_progress(); }};
      return std::make_shared<const Prover>(backend_, key.file, options(), hooks);
    });
  }

  B backend_;
  std::string suffix_;
  std::atomic<std::size_t> most_free_;
  bool shares_card_;
  std::shared_ptr<Store> store_;
  std::atomic<std::size_t> calls_{0};
  std::mutex proving_;  // there is room for the work of one proof
};

}  // namespace supraseal
