#pragma once

// The buckets of the host's MSM.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/host_buffer.hpp>
#include <grothkit/cpu/detail/chords.hpp>
#include <grothkit/msm/detail/bucket_fold.hpp>
#include <utility>
#include <vector>

namespace grothkit::detail {

/// One thread's buckets, whose additions run in affine batches. A point that finds its bucket full takes the other
/// point along into the batch and leaves the bucket empty, and their sum arrives later like any other point. So no
/// addition waits for another, and batches are full even if all points go to one bucket.
template <Group G>
class AffineBuckets {
 public:
  /// `batch` is a multiple of 8.
  AffineBuckets(Instructions instructions, std::size_t buckets, std::size_t batch)
      : instructions_(instructions),
        points_(buckets),
        signs_(buckets),
        left_(batch),
        right_(batch),
        scratch_(batch),
        flips_(batch),
        targets_(batch) {}

  void prefetch(std::uint32_t bucket) const { detail::prefetch(&points_[bucket]); }

  /// The point must be finite.
  [[gnu::always_inline]] void add(std::uint32_t bucket, const Affine<G>& point, bool negative) {
    put(bucket, point, negative);
    while (queued_ == left_.size()) run_chords();
    if (doublings_.size() >= left_.size()) run_doublings();
  }

  /// Finishes all additions.
  void drain() {
    while (queued_ != 0 || !doublings_.empty()) queued_ != 0 ? run_chords() : run_doublings();
  }

  /// Runs the fold of bucket_fold.hpp on windows of 2^(width - 1) buckets.
  void fold(unsigned width) {
    drain();
    for (unsigned level = 0; level + 1 < width; ++level) {
      for (std::uint32_t block = 0, distance = 1U << level; block < points_.size(); block += 2 * distance) {
        for (unsigned plane = 0; plane <= level; ++plane) {
          const std::uint32_t target = block + plane_slot(plane), source = target + distance;
          if (signs_[source] != Sign::empty) add(target, points_[source], signs_[source] == Sign::minus);
        }
      }
      drain();
    }
  }

  /// A bucket's sum, once `drain` has finished all additions.
  Affine<G> sum(std::uint32_t bucket) const {
    if (signs_[bucket] == Sign::empty) return {};
    return signs_[bucket] == Sign::minus ? -points_[bucket] : points_[bucket];
  }

 private:
  /// Points are stored as they come, since a negation costs far less inside a batch.
  enum class Sign : std::uint8_t { empty, plus, minus };

  struct Doubling {
    Affine<G> point;
    std::uint32_t target;
  };

  // `point` may be the left operand of the slot that it goes to, so it is read first.
  [[gnu::always_inline]] void put(std::uint32_t bucket, const Affine<G>& point, bool negative) {
    const Sign held = signs_[bucket];
    if (held == Sign::empty) {
      points_[bucket] = point;
      signs_[bucket] = static_cast<Sign>(1 + negative);
      return;
    }
    signs_[bucket] = Sign::empty;
    const bool held_negative = held == Sign::minus;
    const std::uint32_t target = 2 * bucket + held_negative;
    if (lowest_word(point.x) == lowest_word(points_[bucket].x) && point.x == points_[bucket].x) [[unlikely]]
      return meet(points_[bucket], held_negative != negative ? -point : point, target);
    const std::size_t slot = queued_++;
    right_[slot] = point;
    left_[slot] = points_[bucket];
    flips_[slot] = -std::int64_t{held_negative != negative};
    targets_[slot] = target;
  }

  template <class C>
  static std::uint64_t lowest_word(const C& x) {
    if constexpr (Prime<C>) {
      return x.montgomery().limbs[0];
    } else {
      return lowest_word(x.c0);
    }
  }

  /// Points with one x cancel or double.
  [[gnu::noinline]] void meet(const Affine<G>& p, const Affine<G>& q, std::uint32_t target) {
    if (!(p.y + q.y).is_zero()) doublings_.push_back({p, target});
  }

  [[gnu::noinline]] void run_chords() {
    const std::size_t count = std::exchange(queued_, 0), padded = 8 * ceil_div(count, 8);
    for (std::size_t i = count; i < padded; ++i) {
      left_[i] = left_[0];
      right_[i] = right_[0];
      flips_[i] = 0;
    }
    Chords<G>{left_.data(), right_.data(), flips_.data(), scratch_.data(), padded}.run(instructions_);
    for (std::size_t i = 0; i < count; ++i) put(targets_[i] / 2, left_[i], targets_[i] % 2 != 0);
  }

  // Only repeated bases lead here, which is too rare to be worth the lanes.
  [[gnu::noinline]] void run_doublings() {
    using C = typename G::Coordinate;
    const std::vector<Doubling> all = std::exchange(doublings_, {});
    std::vector<C> inverses(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) inverses[i] = times<2>(all[i].point.y);
    batch_invert(inverses);
    for (std::size_t i = 0; i < all.size(); ++i) {
      const auto& [x, y] = all[i].point;
      const C slope = (times<3>(x.square()) + G::a()) * inverses[i], x3 = slope.square() - x - x;
      put(all[i].target / 2, {x3, slope * (x - x3) - y}, all[i].target % 2 != 0);
      while (queued_ == left_.size()) run_chords();
    }
  }

  Instructions instructions_;
  HostBuffer<Affine<G>> points_;
  std::vector<Sign> signs_;
  HostBuffer<Affine<G>> left_, right_, scratch_;
  HostBuffer<std::int64_t> flips_;
  HostBuffer<std::uint32_t> targets_;  // the bucket times two, plus one if the sum is to be negated
  std::size_t queued_ = 0;
  std::vector<Doubling> doublings_;
};

}  // namespace grothkit::detail
