#pragma once

// One device, and the keys that are prepared for it.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <grothkit/curves/bls12_381.hpp>
#include <grothkit/io/proving_key_file.hpp>
#include <grothkit/pipeline/key_store.hpp>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "../../common/any_prover.hpp"
#include "resident_keys.hpp"

namespace supraseal {

/// A key's file, and a name that no other has.
struct NamedFile {
  grothkit::ProvingKeyFile<Curve> file;
  std::string name;
};

using Store = grothkit::KeyStore<apps::AnyProver<Curve>>;

/// With a budget, keys stay on the device within it. With none, a card is taken to be shared, as Filecoin's are with
/// the building of trees and with other provers: keys stay in host memory, a proof keeps to half of the card if it can,
/// and nothing is held there between calls.
class Device {
 public:
  /// `host` counts the keys that all devices have in host memory. `index` tells this device's from the others'.
  Device(apps::AnyBackend backend, int index, std::optional<std::size_t> budget, const std::shared_ptr<Store>& host)
      : backend_(std::move(backend)),
        suffix_(fmt::format(" on device {}", index)),
        most_free_(free_on_card().value_or(0)),
        shares_card_(!budget && free_on_card()),
        store_(budget ? std::make_shared<Store>(*budget) : host) {}

  /// Throws `ResourceError` if the key can never be loaded. It reads no points.
  void require_room(const NamedFile& key) {
    // What is free on a shared card may grow before the first proof.
    if (!shares_card_) (void)plan_memory(key.file.header(), key.file.matrices(), options());
  }

  /// Runs beside proofs. `on_progress` may throw, to give up.
  void load(const NamedFile& key, const std::function<void()>& on_progress) { acquire(key, on_progress); }
  void unload(const NamedFile& key) { store_->erase(key.name + suffix_); }

  /// The proofs of one call lie between these two, so that they can reuse each other's memory.
  void begin_call() noexcept { ++calls_; }

  void end_call() noexcept {
    if (--calls_ != 0 || !shares_card_) return;
    const auto release = [](const auto& backend) {
      if constexpr (requires { backend.release_memory(); }) backend.release_memory();
    };
    try {
      std::visit(release, backend_);
    } catch (...) {  // NOLINT(bugprone-empty-catch): a device that has failed shows it in its next call
    }
  }

  grothkit::Proof<Curve> prove(const NamedFile& key, const grothkit::AssignmentView<Curve::Fr>& assignment,
                               const grothkit::ClassicBlinding<Curve::Fr>& blinding) {
    const std::lock_guard turn{proving_};
    return acquire(key, [] {})->prove(assignment, {.blinding = blinding});
  }

 private:
  /// Empty for the CPU.
  std::optional<std::size_t> free_on_card() const {
    return std::visit([](const auto& backend) -> std::optional<std::size_t> { return backend.available_memory(); },
                      backend_);
  }

  grothkit::KeyOptions options() {
    if (!shares_card_)
      return {.keep_b_g1 = true, .memory_budget = store_->budget(), .spare_bytes = store_->budget() / 8};
    // A plan lasts as long as its key, so it must not depend on what runs on the card just now.
    const std::size_t free = std::max(most_free_.load(), free_on_card().value_or(0));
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
      return std::make_shared<const apps::AnyProver<Curve>>(backend_, key.file, options(), hooks);
    });
  }

  apps::AnyBackend backend_;
  std::string suffix_;
  std::atomic<std::size_t> most_free_;
  bool shares_card_;
  std::shared_ptr<Store> store_;
  std::atomic<std::size_t> calls_{0};
  std::mutex proving_;  // there is room for the work of one proof
};

}  // namespace supraseal
