#pragma once

// Keeps the tables of roots of unity between transforms.

#include <algorithm>
#include <any>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <utility>

namespace grothkit::detail {

/// A backend's twiddle tables by root of unity, for any fields. It keeps those of the latest few domains.
class TwiddleCache {
 public:
  template <class F, class Make>
  auto get(const F& root, Make make) {
    using Table = decltype(make());
    const auto matches = [&](const Entry& entry) {
      const F* stored = std::any_cast<F>(&entry.root);
      return stored != nullptr && *stored == root;
    };
    // Building a table runs parallel loops, whose callers never pick up other work, so holding the lock is safe.
    const std::lock_guard lock{mutex_};
    if (const auto found = std::find_if(entries_.begin(), entries_.end(), matches); found != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, found);
    } else {
      if (entries_.size() == capacity) entries_.pop_back();
      entries_.push_front({root, std::make_shared<const Table>(make())});
    }
    return std::static_pointer_cast<const Table>(entries_.front().table);
  }

  void clear() {
    const std::lock_guard lock{mutex_};
    entries_.clear();
  }

 private:
  struct Entry {
    std::any root;
    std::shared_ptr<const void> table;
  };

  static constexpr std::size_t capacity = 8;
  std::mutex mutex_;
  std::list<Entry> entries_;
};

}  // namespace grothkit::detail
