#pragma once

// A cache of loaded keys under a memory budget, which evicts the least recently used.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <grothkit/core/sizes.hpp>
#include <grothkit/core/text.hpp>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace grothkit {

/// What a `KeyStore` knows of one key.
struct KeyUsage {
  std::size_t key_bytes = 0, work_bytes = 0, upload_bytes = 0;
  std::size_t users = 0;  ///< leases, and calls that wait for its load
  bool kept = false, evicted_last = false;
  std::chrono::steady_clock::time_point last_use{};  ///< when its latest lease ended
};

/// Keys, or anything else that is slow to load, under the memory budget of one device. Proofs there run one at a time,
/// so the store counts the memory of every key, but only the largest of their workspaces and of their rooms for
/// uploads. Safe to use from many threads. It must outlive its leases.
template <class Key>
class KeyStore {
 public:
  /// A key is in use, and is not evicted, while a lease on it or a copy of that lease exists.
  using Lease = std::shared_ptr<const Key>;
  /// Waits until there is room, evicting the least recently used keys. Throws `ResourceError` if there never can be.
  using Reserve = std::function<void(std::size_t key_bytes, std::size_t work_bytes)>;

  explicit KeyStore(std::size_t budget) : budget_(budget) {}

  /// Null unless the key is loaded.
  Lease find(const std::string& name) {
    const std::lock_guard lock{mutex_};
    const auto found = entries_.find(name);
    return found == entries_.end() || !found->second->key ? nullptr : lease(*found->second);
  }

  /// The key, which `load(reserve)` makes unless it is there or on its way. `load` calls `reserve` before it allocates.
  /// If it throws, so do all the calls that waited for it. A key to `keep` is never evicted. `on_short` is
  /// called, without the store's lock, whenever `reserve` begins to wait, so that the caller can end leases. It must
  /// not throw.
  template <std::invocable<const Reserve&> Load>
  Lease acquire(const std::string& name, Load load, bool keep = false, const std::function<void()>& on_short = {}) {
    std::unique_lock lock{mutex_};
    const auto [place, fresh] = entries_.try_emplace(name, std::make_shared<Entry>());
    const std::shared_ptr<Entry> entry = place->second;
    ++entry->users;  // keeps the key from being evicted between its load and this thread's waking
    if (fresh) {
      lock.unlock();
      std::shared_ptr<const Key> key;
      std::exception_ptr error;
      try {
        key = load(Reserve{
            [&](std::size_t key_bytes, std::size_t work) { reserve(name, *entry, key_bytes, work, on_short); }});
        if (!key) throw InputError(fmt::format("loading the key {} gave nothing", detail::excerpt(name)));
      } catch (...) {
        error = std::current_exception();
      }
      lock.lock();
      entry->key = std::move(key);
      entry->error = error;
      if (error) entries_.erase(name);
      changed_.notify_all();
    }
    changed_.wait(lock, [&] { return entry->key || entry->error; });
    --entry->users;
    if (entry->error) std::rethrow_exception(entry->error);
    entry->kept |= keep;
    changed_.notify_all();
    return lease(*entry);
  }

  /// For `load` to call after `reserve`: sets aside up to `wanted` bytes for witnesses that are uploaded ahead of their
  /// proofs, and returns how many. It evicts nothing. All keys share that room, while any of them needs it.
  std::size_t reserve_uploads(const std::string& name, std::size_t wanted) {
    const std::lock_guard lock{mutex_};
    std::size_t shared = 0;
    for (const auto& named : entries_) shared = std::max(shared, named.second->upload_bytes);
    const std::size_t used = leaving_ + bytes_with(0, 0, [](const Entry&) { return true; });
    return entries_.at(name)->upload_bytes = std::min(wanted, shared + budget_ - std::min(budget_, used));
  }

  /// Frees a key, even a kept one, unless it is in use.
  bool erase(const std::string& name) {
    std::unique_lock lock{mutex_};
    const auto found = entries_.find(name);
    if (found == entries_.end() || found->second->users != 0) return false;
    evict(found, lock);
    return true;
  }

  /// The same, but it waits for the key's leases to end, and meanwhile the store is short of room.
  void erase_when_free(const std::string& name, const std::function<void()>& on_short) {
    std::unique_lock lock{mutex_};
    const std::unique_ptr<std::size_t, Decrement> counted{&++waiting_};
    lock.unlock();
    if (on_short) on_short();
    lock.lock();
    changed_.wait(lock, [&] { return !entries_.contains(name) || entries_.at(name)->users == 0; });
    if (const auto found = entries_.find(name); found != entries_.end()) evict(found, lock);
  }

  /// For `load` to call: this key frees little and is dear to load, so it is evicted only after all others.
  void evict_last(const std::string& name) {
    const std::lock_guard lock{mutex_};
    entries_.at(name)->evicted_last = true;
  }

  /// Calls `visit(name, usage, key)` under the store's lock. `key` is null while it loads.
  template <std::invocable<const std::string&, const KeyUsage&, const Key*> Visit>
  void for_each(Visit visit) const {
    const std::lock_guard lock{mutex_};
    for (const auto& [name, entry] : entries_) visit(name, *entry, entry->key.get());
  }

  bool contains(const std::string& name) const {
    const std::lock_guard lock{mutex_};
    return entries_.contains(name) && entries_.at(name)->key;
  }

  std::size_t budget() const noexcept { return budget_; }

  std::size_t used_bytes() const {
    const std::lock_guard lock{mutex_};
    return leaving_ + bytes_with(0, 0, [](const Entry&) { return true; });
  }

  /// The most memory that a new key could get, by evicting all keys that are not kept.
  std::size_t largest_room() const {
    const std::lock_guard lock{mutex_};
    std::size_t room = budget_, uploads = 0;
    for (const auto& [name, entry] : entries_) {
      if (!entry->kept) continue;
      room -= entry->key_bytes;
      uploads = std::max(uploads, entry->upload_bytes);
    }
    return room - uploads;
  }

  /// Whether a load waits for keys that are in use. It will wait for ever if new leases on them keep coming.
  bool is_short_of_room() const {
    const std::lock_guard lock{mutex_};
    return waiting_ != 0;
  }

  std::size_t evictions() const {
    const std::lock_guard lock{mutex_};
    return evictions_;
  }

 private:
  struct Entry : KeyUsage {
    std::shared_ptr<const Key> key;
    std::exception_ptr error;
    std::uint64_t order_of_use = 0;  // the clock may give two uses one time
  };
  using Entries = std::map<std::string, std::shared_ptr<Entry>>;

  struct Decrement {
    void operator()(std::size_t* count) const { --*count; }
  };

  /// The lease's deleter takes the lock, which the caller holds. A `shared_ptr` that fails to allocate calls its
  /// deleter, so that is given its store only afterwards.
  Lease lease(Entry& entry) {
    struct Release {
      KeyStore* store = nullptr;
      Entry* entry = nullptr;

      void operator()(const Key* /*key*/) const {
        if (store == nullptr) return;
        const std::lock_guard lock{store->mutex_};
        entry->order_of_use = ++store->clock_;
        entry->last_use = std::chrono::steady_clock::now();
        if (--entry->users == 0) store->changed_.notify_all();
      }
    };
    Lease result{entry.key.get(), Release{}};
    *std::get_deleter<Release>(result) = {this, &entry};
    ++entry.users;
    return result;
  }

  template <class Counts>
  std::size_t bytes_with(std::size_t key_bytes, std::size_t work_bytes, Counts counts) const {
    std::size_t upload_bytes = 0;
    for (const auto& named : entries_) {
      if (!counts(*named.second)) continue;
      key_bytes += named.second->key_bytes;
      work_bytes = std::max(work_bytes, named.second->work_bytes);
      upload_bytes = std::max(upload_bytes, named.second->upload_bytes);
    }
    return key_bytes + work_bytes + upload_bytes;
  }

  void evict(typename Entries::iterator victim, std::unique_lock<std::mutex>& lock) {
    std::shared_ptr<const Key> key = std::move(victim->second->key);
    const std::size_t bytes = victim->second->key_bytes;
    entries_.erase(victim);
    leaving_ += bytes;
    lock.unlock();
    key.reset();  // slow, so without the lock
    lock.lock();
    leaving_ -= bytes;
    ++evictions_;
    changed_.notify_all();
  }

  void reserve(const std::string& name, Entry& entry, std::size_t key_bytes, std::size_t work_bytes,
               const std::function<void()>& on_short) {
    const auto need = [&](auto counts) { return bytes_with(key_bytes, work_bytes, counts); };
    const auto stays = [](const Entry& other) { return other.kept || other.users != 0; };
    const auto least = [&] { return need([](const Entry& other) { return other.kept; }); };
    const auto must_wait = [&] { return leaving_ != 0 || need(stays) > budget_; };
    std::unique_lock lock{mutex_};
    entry.key_bytes = entry.work_bytes = 0;
    // A load that has waited counts as waiting until it has all its room. Otherwise the next key to evict could be
    // leased again while an earlier one is freed.
    std::unique_ptr<std::size_t, Decrement> counted;
    while (leaving_ + need([](const Entry&) { return true; }) > budget_) {
      if (least() > budget_)
        throw ResourceError(fmt::format("the key {} needs {}, with those that are kept, but the memory budget is {}",
                                        detail::excerpt(name), format_bytes(least()), format_bytes(budget_)));
      if (must_wait()) {  // evict nothing until evicting would make enough room
        if (!counted) counted.reset(&++waiting_);
        lock.unlock();
        if (on_short) on_short();
        lock.lock();
        changed_.wait(lock, [&] { return !must_wait() || least() > budget_; });
        continue;
      }
      const auto victim = std::ranges::min_element(entries_, {}, [&](const auto& named) {
        return std::tuple{stays(*named.second), named.second->evicted_last, named.second->order_of_use};
      });
      evict(victim, lock);
    }
    entry.key_bytes = key_bytes;
    entry.work_bytes = work_bytes;
  }

  std::size_t budget_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Entries entries_;
  std::size_t leaving_ = 0, waiting_ = 0, evictions_ = 0;
  std::uint64_t clock_ = 0;
};

}  // namespace grothkit
