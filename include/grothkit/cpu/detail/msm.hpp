#pragma once

// The host's MSM, by Pippenger's bucket method [Pip80]: its windows, and how threads share them.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/host_buffer.hpp>
#include <grothkit/core/workers.hpp>
#include <grothkit/cpu/detail/affine_buckets.hpp>
#include <grothkit/cpu/detail/scalar_blocks.hpp>
#include <grothkit/msm/msm.hpp>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

namespace grothkit::detail {

// Folding a bucket takes two additions, less its first point, which is only copied. The rest of the price, and the
// limit, are for the cache misses of wide windows.
inline constexpr MsmCosts host_msm_costs{.bucket = 2.2, .widest = 18};

/// Scalars cut into windows, ready for any number of base lists.
///
/// A job is one window, or several narrow ones, or the scalars that are 1 or -1. Its thread takes the scalars block by
/// block. A thread that finds no job left joins the one that is furthest behind, with buckets of its own, so the work
/// spreads over more threads than there are windows, and slow threads hold nothing up.
template <Prime F>
class HostMsm {
  using Block = ScalarBlock<F>;

 public:
  /// `batch` is the most additions that share an inversion, a multiple of 8.
  HostMsm(const Workers& workers, Instructions instructions, const Strided<F>& scalars, const MsmOptions& options,
          std::size_t batch = 1024);

  template <Group G>
  Point<G> sum(const Strided<Affine<G>>& bases) const;

 private:
  struct Job {
    unsigned first = 0, windows = 0;  ///< no windows for the units
    std::size_t buckets = 1, additions = 0;
  };

  struct alignas(64) Progress {
    std::atomic<std::size_t> next{0}, threads{0};
  };

  void plan(ReachCounts<F> counts, const MsmOptions& options) {
    // Short scalars need fewer windows, unless stored copies fix where the parts begin.
    unsigned bits = F::bits;
    while (options.copies == 1 && bits > 3 && counts[bits] == 0) --bits;
    for (unsigned reach = F::bits; reach-- > 0;) counts[reach] += counts[reach + 1];  // now those that reach so far
    const auto digits = [&](const Windows& windows, unsigned window) {
      std::size_t total = 0;
      for (unsigned start = windows.start(window); start < bits; start += windows.span()) total += counts[start + 1];
      return total;
    };
    const auto cost = [&](const Windows& windows) {
      std::size_t total = 0;
      for (unsigned window = 0; window < windows.count; ++window) total += digits(windows, window);
      const double sets = std::max((windows.count + windows.wide) / 2.0, workers_.threads() - 1.0);
      return static_cast<double>(total) + host_msm_costs.bucket * windows.buckets() * sets;
    };
    require_window(options);
    windows_ = Windows::cover(bits, std::max(options.window, 2U), options.copies);
    for (unsigned width = 3; options.window == 0 && width <= host_msm_costs.widest; ++width) {
      const Windows wider = Windows::cover(bits, width, options.copies);
      if (cost(wider) < cost(windows_)) windows_ = wider;
    }
    // Narrow windows share a job, so that its batches are large and seldom meet one bucket twice.
    const auto together = static_cast<unsigned>(
        std::min(ceil_div(8 * batch_, windows_.buckets()), ceil_div(windows_.count, workers_.threads())));
    for (unsigned first = 0; first < windows_.count; first += together) {
      Job job{first, std::min(together, windows_.count - first)};
      job.buckets = std::size_t{job.windows} * windows_.buckets();
      for (unsigned window = first; window < first + job.windows; ++window) job.additions += digits(windows_, window);
      if (job.additions != 0) jobs_.push_back(job);
    }
    Job units;
    for (const Block& block : blocks_) units.additions += block.unit_count();
    if (units.additions != 0) jobs_.push_back(units);
  }

  /// Only jobs with enough work left count, since a thread that joins one must fill and fold buckets of its own.
  std::optional<std::size_t> furthest_behind(std::span<const Progress> progress) const {
    std::optional<std::size_t> best;
    std::size_t most = 0;
    for (std::size_t i = 0; i < jobs_.size(); ++i) {
      const std::size_t left = blocks_.size() - std::min<std::size_t>(blocks_.size(), progress[i].next);
      const std::size_t share = jobs_[i].additions / blocks_.size() * left / (progress[i].threads + 1);
      if (share <= std::max({most, jobs_[i].buckets, batch_})) continue;
      best = i;
      most = share;
    }
    return best;
  }

  template <Group G>
  void add(const Job& job, std::size_t index, const Strided<Affine<G>>& bases, AffineBuckets<G>& buckets) const {
    const Block& block = blocks_[index];
    typename Block::Entry entries[Block::capacity];
    const auto add_entries = [&](std::size_t count, unsigned copy, std::uint32_t first_bucket) {
      const auto base_of = [&](std::size_t k) {
        return (index * Block::capacity + entries[k].index) * windows_.copies + copy;
      };
      const auto* const native = reinterpret_cast<const Affine<G>*>(bases.bytes);
      Affine<G> converted;
      for (std::size_t k = 0, fetched = 0; k < count; ++k) {
        for (; fetched < std::min(count, k + 24); ++fetched) {
          buckets.prefetch(first_bucket + entries[fetched].digit().bucket());
          if (bases.native) prefetch(native + base_of(fetched));
        }
        const Affine<G>& base = bases.native ? native[base_of(k)] : (converted = bases.get(base_of(k)));
        const Digit digit = entries[k].digit();
        if (!base.is_infinity()) buckets.add(first_bucket + digit.bucket(), base, digit.negative());
      }
    };
    for (unsigned i = 0; i < std::max(job.windows * windows_.copies, 1U); ++i) {
      const unsigned window = job.first + i / windows_.copies, copy = i % windows_.copies;
      const unsigned start = copy * windows_.span() + windows_.start(window);
      add_entries(job.windows == 0 ? block.units(entries) : block.digits(start, windows_.bits(window), entries), copy,
                  (window - job.first) * windows_.buckets());
    }
  }

  const Workers& workers_;
  Instructions instructions_;
  std::size_t batch_;
  HostBuffer<Block> blocks_;
  Windows windows_;
  std::vector<Job> jobs_;
};

template <Prime F>
HostMsm<F>::HostMsm(const Workers& workers, Instructions instructions, const Strided<F>& scalars,
                    const MsmOptions& options, std::size_t batch)
    : workers_(workers), instructions_(instructions), batch_(batch), blocks_(ceil_div(scalars.size, Block::capacity)) {
  ReachCounts<F> counts{};
  std::mutex mutex;
  workers.for_ranges(blocks_.size(), 4, [&](std::size_t begin, std::size_t end) {
    ReachCounts<F> own{};
    for (std::size_t i = begin; i < end; ++i) {
      const std::size_t first = i * Block::capacity;
      blocks_[i].assign(scalars.part(first, std::min(Block::capacity, scalars.size - first)), own);
    }
    const std::lock_guard lock{mutex};
    for (std::size_t reach = 0; reach < own.size(); ++reach) counts[reach] += own[reach];
  });
  plan(counts, options);
}

template <Prime F>
template <Group G>
Point<G> HostMsm<F>::sum(const Strided<Affine<G>>& bases) const {
  std::vector<Progress> progress(jobs_.size());
  std::vector<Point<G>> planes(std::size_t{windows_.count} * windows_.width);
  std::mutex mutex;
  const auto work = [&](std::size_t index) {
    const Job& job = jobs_[index];
    const unsigned width = job.windows == 0 ? 1 : windows_.width, windows = std::max(job.windows, 1U);
    AffineBuckets<G> buckets{instructions_, job.buckets, std::min(batch_, 8 * ceil_div(job.additions, 8))};
    ++progress[index].threads;
    for (std::size_t block = 0; (block = progress[index].next++) < blocks_.size();) add(job, block, bases, buckets);
    buckets.fold(width);
    const std::lock_guard lock{mutex};
    for (unsigned i = 0; i < windows * width; ++i)
      planes[job.first * width + i] += buckets.sum(i / width * windows_.buckets() + plane_slot(i % width));
  };
  const std::size_t helpers = blocks_.size() > 1 ? workers_.threads() - 1 : 0;
  workers_.for_each(jobs_.size() + helpers, [&](std::size_t task) {
    if (task < jobs_.size()) return work(task);
    while (const std::optional<std::size_t> index = furthest_behind(progress)) work(*index);
  });
  return combine_planes<G>(windows_, planes);
}

}  // namespace grothkit::detail
