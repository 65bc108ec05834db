#pragma once

// Where an engine's keys are. With `host_keys`, a key can be in a device's store in two forms: with a place on the
// device, or as a guest, which is all in host memory and borrows the device's workspace for each proof.

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <deque>
#include <functional>
#include <grothkit/pipeline/detail/actions.hpp>
#include <grothkit/pipeline/detail/budgets.hpp>
#include <grothkit/pipeline/detail/key_share.hpp>
#include <grothkit/pipeline/key_store.hpp>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

namespace grothkit::detail {

enum class LoadFor { use, keeping, move };

/// What a load needs of the scheduler. It calls these with no lock of a store.
struct LoadCalls {
  std::function<EngineKey::Share(std::size_t room)> share;
  std::function<void(std::size_t bytes, unsigned copies)> planned;  ///< it has its room; the size is for a device
  std::function<void(const LoadedKey&)> loaded;
  std::function<void()> on_short;
  const std::atomic<bool>& interrupted;
};

/// A store of keys for each device, and the host memory that they share.
class DeviceStores final : public ResidentKeys {
  std::atomic<std::size_t> host_bytes_{0};  // before the stores, whose keys give theirs back as they go

 public:
  std::deque<KeyStore<LoadedKey>> of;

  DeviceStores(const EngineOptions& options, const Budgets& budgets)
      : host_keys_(options.host_keys), min_idle_(options.eviction_min_idle), host_budget_(budgets.host) {
    for (const std::size_t budget : budgets.devices) of.emplace_back(budget);
  }

  /// For one thread at a time.
  void add(EngineKey& key) {
    key.host_name = key.name + '\0';
    key.berths.resize(of.size());
    for_witnesses_ = std::max(for_witnesses_.load(), key.plain_bytes + key.plain_bytes / 4);
  }

  std::size_t host_bytes() const noexcept { return host_bytes_; }

  bool contains(std::size_t device, const EngineKey& key) const override {
    return of[device].contains(key.name) || of[device].contains(key.host_name);
  }

  KeyLease lease(std::size_t device, const EngineKey& key) override {
    KeyLease placed = of[device].find(key.name);
    return placed ? std::move(placed) : of[device].find(key.host_name);
  }

  bool is_short_of_room(std::size_t device) const override { return of[device].is_short_of_room(); }
  bool should_move(std::size_t device, const EngineKey& key) const override {
    return move_of(device, key) != Move::none;
  }

  /// Loads a key unless the device has it. It tries the ways that cost the other keys the least first.
  KeyLease acquire(std::size_t device, EngineKey& key, LoadFor purpose, const LoadCalls& calls) {
    Load load{device, key, purpose, calls};
    if (!host_keys_) return read(load, Way::evicting);
    // A preload may hold the turn for minutes, and a device's only loader must stay free to give way meanwhile. The
    // system's clock is the one whose waits ThreadSanitizer follows.
    std::unique_lock turn{key.berths[device].turn, std::try_to_lock};
    while (!turn && !turn.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds{5})) {
      if (calls.interrupted) throw LoadInterrupted{};
    }
    if (purpose == LoadFor::move) return move(load);
    if (KeyLease there = lease(device, key)) return there;
    const auto as_guest = [&] { return purpose == LoadFor::use ? try_read(load, Way::guest) : nullptr; };
    if (crowd_of(device, key, Way::beside).could_leave) {
      if (KeyLease placed = try_read(load, Way::beside)) return placed;
      if (KeyLease guest = as_guest()) return guest;
    }
    try {
      return read(load, Way::evicting);
    } catch (const ResourceError&) {  // a kept key's workspace may leave less room than the plan took
      if (KeyLease guest = as_guest()) return guest;
      throw;
    }
  }

  std::size_t evict(EngineKey& key) {
    const auto is_own = [&](const std::string& name) { return name == key.name || name == key.host_name; };
    std::size_t bytes = 0;
    bool kept = false, in_use = false;
    for (const KeyStore<LoadedKey>& store : of) {
      store.for_each([&](const std::string& name, const KeyUsage& usage, const LoadedKey* loaded) {
        if (!is_own(name)) return;
        bytes += usage.key_bytes + (loaded != nullptr ? loaded->host_bytes : 0);
        kept |= usage.kept;
        in_use |= usage.users != 0;
      });
    }
    if (kept) throw InputError(fmt::format("the key {} is kept, and never evicted", excerpt(key.name)));
    for (std::size_t device = 0; device < of.size() && !in_use; ++device) {
      key.berths[device].had_place = false;
      of[device].erase(key.name);
      of[device].erase(key.host_name);
      in_use = contains(device, key);
    }
    if (in_use) throw BusyError(fmt::format("the key {} is in use; try again later", excerpt(key.name)));
    return bytes;
  }

  /// Adds what one device has of the key.
  void describe(std::size_t device, const EngineKey& key, EngineStatus::Key& status) const {
    bool there = false;
    of[device].for_each([&](const std::string& name, const KeyUsage& usage, const LoadedKey* loaded) {
      if (loaded == nullptr || (name != key.name && name != key.host_name)) return;
      there = true;
      status.resident |= loaded->host_bytes == 0;
      status.device_bytes += usage.key_bytes;
      status.host_bytes += loaded->host_bytes;
      status.users += usage.users;
    });
    if (there) status.devices.push_back(device);
  }

 private:
  enum class Way {
    beside,       // whole on the device, evicting only keys that have been idle for long
    guest,        // in host memory, evicting the same
    quiet_guest,  // in host memory, evicting nothing
    evicting      // as far on the device as it fits, evicting any key that is not kept
  };

  enum class Move { none, to_host, to_device, free_guest };

  struct Load {
    std::size_t device;
    EngineKey& key;
    LoadFor purpose;
    const LoadCalls& calls;
    std::shared_ptr<const void> circuit{};
  };

  /// What the keys that a load must leave alone take of a device.
  struct Crowd {
    std::size_t key_bytes = 0, work_bytes = 0, upload_bytes = 0;
    std::size_t of_others = 0;  // `key_bytes`, less the key's own guest
    bool could_leave = false;   // not all of them are kept

    std::size_t bytes_with(const MemoryPlan& plan) const {
      return key_bytes + plan.key_bytes + std::max(work_bytes, plan.backend_bytes - plan.key_bytes) + upload_bytes;
    }
  };

  bool is_idle(const KeyUsage& usage) const {
    return usage.users == 0 && std::chrono::steady_clock::now() - usage.last_use >= min_idle_;
  }

  Crowd crowd_of(std::size_t device, const EngineKey& key, Way way) const {
    Crowd crowd;
    of[device].for_each([&](const std::string& name, const KeyUsage& usage, const LoadedKey* /*loaded*/) {
      if (way != Way::quiet_guest && !usage.kept && !usage.evicted_last && is_idle(usage)) return;
      crowd.key_bytes += usage.key_bytes;
      crowd.work_bytes = std::max(crowd.work_bytes, usage.work_bytes);
      crowd.upload_bytes = std::max(crowd.upload_bytes, usage.upload_bytes);
      if (name != key.host_name) crowd.of_others += usage.key_bytes;
      crowd.could_leave |= !usage.kept;
    });
    return crowd;
  }

  /// A guest tries for a place while it is in use, and only when there is more room than at its last try.
  Move move_of(std::size_t device, const EngineKey& key) const {
    bool placed = false, guest = false, loading = false, guest_in_use = false;
    of[device].for_each([&](const std::string& name, const KeyUsage& usage, const LoadedKey* loaded) {
      if (name != key.name && name != key.host_name) return;
      (name == key.name ? placed : guest) = true;
      loading |= loaded == nullptr;
      guest_in_use |= name == key.host_name && usage.users != 0;
    });
    const EngineKey::Berth& berth = key.berths[device];
    if (loading) return Move::none;
    if (placed) return guest && !guest_in_use ? Move::free_guest : Move::none;
    if (!guest) return berth.had_place ? Move::to_host : Move::none;
    return guest_in_use && crowd_of(device, key, Way::beside).of_others < berth.crowd ? Move::to_device : Move::none;
  }

  /// A move that fails is not tried again, unless it was interrupted.
  KeyLease move(Load& load) {
    EngineKey::Berth& berth = load.key.berths[load.device];
    KeyStore<LoadedKey>& store = of[load.device];
    const std::size_t crowd = berth.crowd;
    if (store.contains(load.key.name)) {
      store.erase(load.key.host_name);
      return nullptr;
    }
    const bool is_guest = store.contains(load.key.host_name);
    if (!is_guest && !berth.had_place.exchange(false)) return nullptr;
    try {
      return try_read(load, is_guest ? Way::beside : Way::quiet_guest);
    } catch (const LoadInterrupted&) {
      berth.crowd = crowd;
      berth.had_place = !is_guest;
      throw;
    }
  }

  /// Null if there is no room that way.
  KeyLease try_read(Load& load, Way way) {
    load.key.berths[load.device].crowd = crowd_of(load.device, load.key, Way::beside).of_others;
    try {
      return read(load, way);
    } catch (const ResourceError&) {
      return nullptr;
    }
  }

  KeyLease read(Load& load, Way way) {
    KeyStore<LoadedKey>& store = of[load.device];
    EngineKey& key = load.key;
    const bool is_guest = way == Way::guest || way == Way::quiet_guest;
    const std::string& name = is_guest ? key.host_name : key.name;
    const auto go_on = [&](auto... /*progress*/) {
      if (load.calls.interrupted) throw LoadInterrupted{};
    };
    const auto make = [&](const KeyStore<LoadedKey>::Reserve& reserve) {
      const Crowd crowd = crowd_of(load.device, key, way);
      const std::size_t beside = store.budget() - std::min(store.budget(), crowd.key_bytes + crowd.upload_bytes);
      EngineKey::Share share = load.calls.share(way == Way::evicting ? store.largest_room() : beside);
      share.streamed = is_guest;
      if (host_keys_) share.others += share.room / 16;  // for what guests keep on the device: twiddles and densities
      std::size_t upload_room = 0;
      std::shared_ptr<void> claim;
      const auto on_plan = [&](const MemoryPlan& plan) {
        go_on();
        if (way != Way::evicting && (crowd.bytes_with(plan) > store.budget() || (!is_guest && plan.host_bytes != 0)))
          throw ResourceError("the key has no place beside those in use");
        if (host_keys_ && plan.host_bytes != 0) claim = claim_host(load, way, plan.host_bytes);
        if (is_guest) store.evict_last(name);
        reserve(plan.key_bytes, plan.backend_bytes - plan.key_bytes);
        // Uploads may have more than their share where no other key could use the room, as a guest's proofs can.
        const std::size_t unclaimed =
            host_keys_ ? store.budget() / 16 : share.room - std::min(share.room, plan.backend_bytes + share.others);
        upload_room = store.reserve_uploads(
            name, std::min(batches_uploaded * key.upload_bytes, std::max(share.uploads, unclaimed)));
        load.calls.planned(plan.key_bytes + (is_guest ? plan.host_bytes : 0), plan.copies);
      };
      std::shared_ptr<LoadedKey> loaded = key.load(load.device, share, {on_plan, go_on}, load.circuit);
      loaded->upload_room = upload_room;
      loaded->host_claim = std::move(claim);
      key.berths[load.device].had_place = !is_guest;
      load.calls.loaded(*loaded);
      return loaded;
    };
    return store.acquire(name, make, load.purpose == LoadFor::keeping, load.calls.on_short);
  }

  /// Takes bytes of the host budget, always leaving room for the largest witness. It evicts the streamed keys that
  /// `way` allows, least recently used first, but only if that would be enough.
  std::shared_ptr<void> claim_host(const Load& load, Way way, std::size_t bytes) {
    for (;;) {
      const std::size_t limit = host_budget_ - std::min(host_budget_, for_witnesses_.load());
      std::size_t used = host_bytes_;
      if (used + bytes <= limit) {
        if (!host_bytes_.compare_exchange_strong(used, used + bytes)) continue;
        return {this, [bytes](DeviceStores* stores) { stores->host_bytes_ -= bytes; }};
      }
      std::pair<std::size_t, std::string> victim;
      std::pair oldest{true, std::chrono::steady_clock::time_point::max()};
      for (std::size_t device = 0; device < of.size() && way != Way::quiet_guest; ++device) {
        of[device].for_each([&](const std::string& name, const KeyUsage& usage, const LoadedKey* loaded) {
          if (loaded == nullptr || loaded->host_bytes == 0 || usage.kept) return;
          if (!is_idle(usage) && (way != Way::evicting || device != load.device)) return;
          used -= std::min(used, loaded->host_bytes);
          if (const std::pair age{usage.users != 0, usage.last_use}; age < oldest) {
            oldest = age;
            victim = {device, name};
          }
        });
      }
      if (used + bytes > limit)
        throw ResourceError(
            fmt::format("the key {} must stream {} from host memory, but witnesses and other keys leave {} of the host "
                        "budget of {}",
                        excerpt(load.key.name), format_bytes(bytes), format_bytes(limit - std::min(limit, used)),
                        format_bytes(host_budget_)));
      if (!of[victim.first].erase(victim.second) && way == Way::evicting && victim.first == load.device)
        of[victim.first].erase_when_free(victim.second, load.calls.on_short);
    }
  }

  bool host_keys_;
  std::chrono::nanoseconds min_idle_;
  std::size_t host_budget_;
  std::atomic<std::size_t> for_witnesses_{0};
};

}  // namespace grothkit::detail
