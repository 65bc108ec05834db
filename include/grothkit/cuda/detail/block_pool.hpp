#pragma once

// The bookkeeping of `PinnedPool`, apart from CUDA so that it is tested without a card.

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <grothkit/core/sizes.hpp>
#include <iterator>
#include <map>
#include <mutex>
#include <utility>

namespace grothkit {

struct PoolStatistics {
  std::size_t bytes_in_use = 0;  ///< in blocks that are handed out, after rounding
  std::size_t bytes_idle = 0;    ///< in blocks that wait to be reused
  std::size_t blocks_pinned = 0, blocks_reused = 0;
};

namespace detail {

/// Recycles blocks that are costly to get. `Source` has `acquire(bytes)` and `release(block, bytes)`. Blocks in use and
/// idle ones together never exceed the limit.
template <class Source>
class BlockPool {
 public:
  explicit BlockPool(std::size_t limit, Source source = {}) : limit_(limit), source_(std::move(source)) {}
  BlockPool(const BlockPool&) = delete;
  BlockPool& operator=(const BlockPool&) = delete;
  ~BlockPool() { trim(); }

  void* allocate(std::size_t bytes) {
    const std::size_t needed = std::max<std::size_t>(ceil_div(bytes, page), 1) * page;
    const std::lock_guard lock{mutex_};
    // A block up to a quarter too large still beats pinning a new one.
    if (const auto fit = idle_.lower_bound(needed); fit != idle_.end() && fit->first - needed <= needed / 4) {
      ++statistics_.blocks_reused;
      statistics_.bytes_idle -= fit->first;
      statistics_.bytes_in_use += fit->first;
      void* block = fit->second;
      in_use_[block] = idle_.extract(fit);
      return block;
    }
    if (needed > limit_ - statistics_.bytes_in_use)
      throw ResourceError(fmt::format("cannot pin {} more: {} of the pool's limit of {} is in use; raise the limit",
                                      format_bytes(needed), format_bytes(statistics_.bytes_in_use),
                                      format_bytes(limit_)));
    while (needed > limit_ - statistics_.bytes_in_use - statistics_.bytes_idle) release_largest_idle();
    void* block = source_.acquire(needed);
    try {
      Idle one{{needed, block}};
      in_use_.emplace(block, one.extract(one.begin()));
    } catch (...) {
      source_.release(block, needed);
      throw;
    }
    ++statistics_.blocks_pinned;
    statistics_.bytes_in_use += needed;
    return block;
  }

  void deallocate(void* block) noexcept {
    const std::lock_guard lock{mutex_};
    const auto found = in_use_.find(block);
    if (found == in_use_.end()) return;
    statistics_.bytes_in_use -= found->second.key();
    statistics_.bytes_idle += found->second.key();
    idle_.insert(std::move(found->second));
    in_use_.erase(found);
  }

  void trim() noexcept {
    const std::lock_guard lock{mutex_};
    while (!idle_.empty()) release_largest_idle();
  }

  PoolStatistics statistics() const {
    const std::lock_guard lock{mutex_};
    return statistics_;
  }

  std::size_t limit() const noexcept { return limit_; }

 private:
  using Idle = std::multimap<std::size_t, void*>;
  static constexpr std::size_t page = 4_KiB;

  void release_largest_idle() noexcept {
    const auto largest = std::prev(idle_.end());
    source_.release(largest->second, largest->first);
    statistics_.bytes_idle -= largest->first;
    idle_.erase(largest);
  }

  std::size_t limit_;
  Source source_;
  mutable std::mutex mutex_;
  Idle idle_;
  std::map<void*, typename Idle::node_type> in_use_;  // each keeps its node of `idle_`, so returning it cannot fail
  PoolStatistics statistics_;
};

}  // namespace detail
}  // namespace grothkit
