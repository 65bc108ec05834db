#pragma once

// One thread's rounds of affine additions, for `AffineSlices`.

#include <cstddef>
#include <cstdint>
#include <grothkit/cuda/detail/bucket_slices.hpp>
#include <grothkit/field/detail/loose.hpp>

namespace grothkit::detail {

/// Two words of a thread's scratch: a point's reference and its bucket, or the references of two points to add. A
/// reference is an entry of the sorted list, or the like for one of the thread's own sums, with `in_scratch` set.
struct alignas(8) WordPair {
  std::uint32_t first, second;
};

/// The reads that a thread may have under way at once.
inline constexpr unsigned coordinate_slots = 5, pair_slots = 2;

/// Says how a thread reads the operands of its additions: here, when it needs them. It asks for each ahead of time,
/// into a slot that it has finished with, waits, and takes it from that slot, naming the same address.
struct DirectReads {
  GROTHKIT_INLINE void request(unsigned /*slot*/, const void* /*from*/) const {}
  GROTHKIT_INLINE void end_group() const {}

  /// Waits for all groups of requests but the last `Later`.
  template <unsigned Later>
  GROTHKIT_INLINE void wait() const {}

  template <class T>
  GROTHKIT_INLINE T take(unsigned /*slot*/, const T* from) const {
    return *from;
  }
};

/// This many neighbouring threads interleave their scratch.
inline constexpr std::size_t scratch_tile = 32;

/// For one such tile, whose threads each hold `coordinate` bytes of a coordinate.
GROTHKIT_INLINE constexpr std::size_t scratch_tile_bytes(std::size_t coordinate, std::size_t piece) {
  return scratch_tile * piece / 2 * (5 * coordinate + 3 * sizeof(WordPair));
}

/// A thread's piece of its slice. `pair_entries` and `add_pairs` are the first round, `pair_items` and `add_pairs` each
/// later one, and `add_items` ends it.
template <Group G, class Layout, class Reads>
class AffinePiece {
 public:
  GROTHKIT_INLINE AffinePiece(const Affine<G>* bases, std::byte* scratch, std::size_t piece, std::size_t thread)
      : bases_(bases) {
    std::byte* block = scratch + thread / tile * scratch_tile_bytes(sizeof(F), piece);
    const std::size_t lane = thread % tile, slots = piece * tile;
    sums_ = reinterpret_cast<Affine<G>*>(block) + lane / Layout::lanes;
    products_ = reinterpret_cast<F*>(block + slots * sizeof(Affine<Work>)) + lane;
    items_ = reinterpret_cast<WordPair*>(block + slots / 2 * 5 * sizeof(F)) + lane;
    pairs_ = items_ + slots;
  }

  /// Starts a piece with `count` entries, and moves `position` and `bucket` on.
  GROTHKIT_INLINE void pair_entries(const SortedDigits& digits, std::uint32_t& position, std::uint32_t count,
                                    std::uint32_t& bucket) {
    sums_used_ = 0;
    std::uint32_t run_end = digits.offsets[bucket + 1];
    pair_up(count, [&](WordPair(&group)[depth], std::uint32_t /*first*/, std::uint32_t size) {
      // Every read goes out before any is needed, unless the group reaches a third bucket.
      const std::uint32_t next_end = digits.offsets[lesser(bucket + 2, digits.buckets)];
      GROTHKIT_UNROLL
      for (std::uint32_t j = 0; j < depth; ++j) group[j].first = digits.entries[position + lesser(j, size - 1)];
      GROTHKIT_UNROLL
      for (std::uint32_t j = 0; j < depth; ++j) {
        if (j < size && position++ == run_end) {
          const bool is_next = next_end > run_end;
          bucket = is_next ? bucket + 1 : digits.bucket_of(run_end, bucket + 1);
          run_end = is_next ? next_end : digits.offsets[bucket + 1];
        }
        group[j].second = bucket;
      }
    });
  }

  /// Starts another round on the last one's results.
  GROTHKIT_INLINE void pair_items() {
    pair_up(item_count_, [&](WordPair(&group)[depth], std::uint32_t first, std::uint32_t size) {
      GROTHKIT_UNROLL
      for (std::uint32_t j = 0; j < depth; ++j) group[j] = items_[(first + lesser(j, size - 1)) * tile];
    });
  }

  GROTHKIT_INLINE void add_pairs() {
    if (pair_count_ == 0) return;
    write_sums({multiply_runs().reduced().inverse()});
    sums_used_ += pair_count_;
  }

  /// Stores the sum of each bucket's items at `target(bucket)`. The first sum includes what is there if
  /// `begun(bucket)`.
  template <class Target, class Begun>
  GROTHKIT_INLINE void add_items(Target target, Begun begun) const {
    std::uint32_t bucket = items_[0].second;
    Point<Work> sum;
    if (begun(bucket)) sum = Layout::load(*target(bucket));
    for (std::uint32_t i = 0;;) {
      Affine<Work> next;
      bool found = false;
      while (!found && i < item_count_) {  // as in `BucketSlices`, a warp meets again for each addition
        const WordPair item = items_[i++ * tile];
        if (item.second != bucket) {
          Layout::store(*target(bucket), sum);
          sum.zz = {};
          bucket = item.second;
        }
        next = with_sign(at(item.first), item.first);
        if (next.is_infinity()) continue;
        found = !sum.is_infinity();
        if (!found) sum.assign_finite(next);
      }
      if (!found) break;
      sum.add_finite(next);
    }
    Layout::store(*target(bucket), sum);
  }

 private:
  using Work = typename Layout::Work;
  using F = typename Work::Coordinate;
  static constexpr std::uint32_t no_bucket = ~std::uint32_t{0};
  static constexpr std::uint32_t depth = 8;              // items that are read at once
  static constexpr std::uint32_t in_scratch = 1U << 31;  // so there must be under 2^30 bases
  static constexpr std::uint32_t tile = scratch_tile, tile_points = tile / Layout::lanes;

  /// Lists the pairs among `count` items, and writes the items as they will be once those are added. A sum keeps the
  /// sign of its second point in its reference, so that only the first can need negating.
  template <class ReadGroup>
  GROTHKIT_INLINE void pair_up(std::uint32_t count, ReadGroup read_group) {
    item_count_ = pair_count_ = 0;
    WordPair held{0, no_bucket};
    GROTHKIT_NO_UNROLL
    for (std::uint32_t i = 0; i < count; i += depth) {
      WordPair group[depth];
      read_group(group, i, lesser(count - i, +depth));
      GROTHKIT_UNROLL
      for (std::uint32_t j = 0; j < depth; ++j) {
        WordPair next{group[j].first, i + j < count ? group[j].second : no_bucket};
        if (held.second != no_bucket && next.second == held.second) {
          pairs_[pair_count_ * tile] = {held.first, next.first};
          held.first = in_scratch | (sums_used_ + pair_count_++) * tile_points << 1 | (next.first & 1);
          next.second = no_bucket;
        }
        if (held.second != no_bucket) items_[item_count_++ * tile] = held;
        held = next;
      }
    }
    if (held.second != no_bucket) items_[item_count_++ * tile] = held;
  }

  /// Returns the product of the slopes' denominators, and stores the product before each. With one multiplication a
  /// pair, the reads run two pairs ahead.
  GROTHKIT_INLINE Loose<F> multiply_runs() {
    const auto request = [&](std::uint32_t k, auto pair_of) {
      if (k < pair_count_) {
        const WordPair pair = pair_of(&pairs_[k * tile]);
        reads_.request(k % 2 * 2, x_of(pair.first));
        reads_.request(k % 2 * 2 + 1, x_of(pair.second));
        if (k + 2 < pair_count_) reads_.request(k % 2, &pairs_[(k + 2) * tile]);
      }
      reads_.end_group();
    };
    for (std::uint32_t k = 0; k < 2; ++k) request(k, [](const WordPair* pair) { return *pair; });
    Loose<F> product{F::one()};
    GROTHKIT_NO_UNROLL
    for (std::uint32_t k = 0; k < pair_count_; ++k) {
      reads_.template wait<1>();
      const WordPair& pair = pairs_[k * tile];
      const F first = reads_.take(k % 2 * 2, x_of(pair.first)), second = reads_.take(k % 2 * 2 + 1, x_of(pair.second));
      products_[k * tile] = product.value;
      Loose<F> run = Loose<F>::difference(second, first);
      const bool special = may_be_equal_or_zero(first, second);
      request(k + 2, [&](const WordPair* ahead) { return reads_.take(k % 2, ahead); });
      if (special) {
        run = {special_run(with_sign(at(pair.first), pair.first ^ pair.second), at(pair.second))};
        if (run.value.is_zero()) continue;
      }
      product = product * run;
    }
    return product;
  }

  /// Goes back through the pairs with the inverse of that product. The points stay in their slots for all but the last
  /// multiplication, which spares registers, and the next pair's reads run beside that one.
  GROTHKIT_INLINE void write_sums(Loose<F> product) {
    const auto request = [&](std::uint32_t k, WordPair pair) {
      reads_.request(0, x_of(pair.first));
      reads_.request(1, y_of(pair.first));
      reads_.request(2, x_of(pair.second));
      reads_.request(3, y_of(pair.second));
      reads_.request(4, &products_[k * tile]);
      if (k != 0) reads_.request(0, &pairs_[(k - 1) * tile]);
      reads_.end_group();
    };
    WordPair pair = pairs_[(pair_count_ - 1) * tile];
    request(pair_count_ - 1, pair);
    GROTHKIT_NO_UNROLL
    for (std::uint32_t k = pair_count_; k-- > 0;) {
      const auto p_x = [&] { return reads_.take(0, x_of(pair.first)); };
      const auto p_y = [&] { return reads_.take(1, y_of(pair.first)); };
      const auto q_x = [&] { return reads_.take(2, x_of(pair.second)); };
      const auto q_y = [&] { return reads_.take(3, y_of(pair.second)); };
      const auto before = [&] { return Loose<F>{reads_.take(4, &products_[k * tile])}; };
      const auto request_next = [&] {
        if (k == 0) return;
        pair = reads_.take(0, &pairs_[(k - 1) * tile]);
        request(k - 1, pair);
      };
      Affine<G>& sum = sums_[(sums_used_ + k) * tile_points];
      const std::uint32_t signs = pair.first ^ pair.second;
      reads_.template wait<0>();
      const F first = p_x(), second = q_x();
      if (may_be_equal_or_zero(first, second)) {
        Layout::store(sum, special_sum(with_sign({first, p_y()}, signs), {second, q_y()}, before(), product));
        request_next();
        continue;
      }
      const Loose<F> next = product * Loose<F>::difference(second, first), inverse = product * before();
      product = next;
      const Loose<F> slope = Loose<F>::sum(q_y(), p_y(), (signs & 1) == 0) * inverse;
      const F square = slope.square().reduced(), own_x = q_x(), x = square - p_x() - own_x, y = q_y();
      request_next();
      F* const place = reinterpret_cast<F*>(Layout::own(&sum.x));
      place[0] = x;
      place[Layout::lanes] = (slope * Loose<F>::difference(own_x, x)).reduced() - y;
    }
  }

  /// The sum of points that may be equal, opposite or infinite. If it has a slope, `product` moves on past it.
  static GROTHKIT_INLINE Affine<Work> special_sum(const Affine<Work>& p, const Affine<Work>& q, const Loose<F>& before,
                                                  Loose<F>& product) {
    const F run = special_run(p, q);
    if (run.is_zero()) return p.is_infinity() ? q : q.is_infinity() ? p : Affine<Work>{};
    const Outcome outcome = along_slope(p, q, before.reduced(), product.reduced());
    product = {outcome.product};
    return outcome.sum;
  }

  struct Outcome {
    Affine<Work> sum;
    F product;
  };

  static GROTHKIT_OUTLINE Outcome along_slope(Affine<Work> p, Affine<Work> q, F before, F product) {
    const F inverse = product * before;
    product = product * special_run(p, q);
    const F slope = ((q.x - p.x).is_zero() ? times<3>(p.x.square()) + Work::a() : q.y - p.y) * inverse;
    const F x = slope.square() - p.x - q.x;
    return {{x, slope * (q.x - x) - q.y}, product};
  }

  GROTHKIT_INLINE const F* x_of(std::uint32_t reference) const {
    const Affine<G>* list = (reference & in_scratch) != 0 ? sums_ : bases_;
    return reinterpret_cast<const F*>(Layout::own(&list[(reference & ~in_scratch) >> 1].x));
  }

  GROTHKIT_INLINE const F* y_of(std::uint32_t reference) const { return x_of(reference) + Layout::lanes; }

  /// The point without the reference's sign.
  GROTHKIT_INLINE Affine<Work> at(std::uint32_t reference) const { return {*x_of(reference), *y_of(reference)}; }

  static GROTHKIT_INLINE Affine<Work> with_sign(Affine<Work> point, std::uint32_t reference) {
    if ((reference & 1) != 0) point.y = -point.y;
    return point;
  }

  /// The denominator of the slope, or zero if the sum needs none.
  static GROTHKIT_INLINE F special_run(const Affine<Work>& p, const Affine<Work>& q) {
    if (p.is_infinity() || q.is_infinity()) return {};
    const F run = q.x - p.x;
    return run.is_zero() ? p.y + q.y : run;
  }

  Reads reads_;
  const Affine<G>* bases_;
  Affine<G>* sums_;  // `piece` of them and of the items, and half as many of the others
  F* products_;
  WordPair *items_, *pairs_;
  std::uint32_t item_count_ = 0, pair_count_ = 0, sums_used_ = 0;
};

}  // namespace grothkit::detail
