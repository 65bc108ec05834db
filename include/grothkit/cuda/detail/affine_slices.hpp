#pragma once

// A second way to add up a slice of sorted digits. An affine addition costs three multiplications and an inversion, and
// three more let many additions share that inversion: six, against ten in XYZZ. So a thread takes a piece of its slice,
// adds all neighbours that share a bucket in one batch, and repeats that on the sums. The few points that remain go
// into the buckets in XYZZ.

#include <cstddef>
#include <cstdint>
#include <grothkit/cuda/detail/bucket_slices.hpp>

namespace grothkit::detail {

/// Two words of a thread's scratch: a point's reference and its bucket, or the references of two points to add. A
/// reference is an entry of the sorted list, or `in_scratch` plus the number of one of the thread's own sums.
struct alignas(8) WordPair {
  std::uint32_t first, second;
};

template <Group G>
struct AffineSlices {
  static constexpr std::uint32_t in_scratch = 1U << 31;  // so there must be under 2^30 bases
  static constexpr std::size_t tile = 32;                // neighbouring threads interleave their scratch

  BucketSlices<G> job;
  std::byte* scratch = nullptr;
  std::uint32_t piece = 0;        ///< the most entries in a piece; even
  std::uint32_t least_batch = 1;  ///< a round that would add fewer pairs is not worth its inversion

  /// For `threads` threads, which each hold 1 / lanes of a point.
  static GROTHKIT_INLINE constexpr std::size_t scratch_bytes(std::size_t threads, std::size_t lanes,
                                                             std::size_t piece) {
    const std::size_t coordinate = sizeof(typename G::Coordinate) / lanes;
    return ceil_div(threads, tile) * tile * piece / 2 * (5 * coordinate + 3 * sizeof(WordPair));
  }

  template <class Layout = WholePoints<G>>
  GROTHKIT_INLINE void accumulate(std::size_t thread) const {
    const auto slice = static_cast<std::uint32_t>(thread / Layout::lanes);
    const SortedDigits& digits = job.digits;
    const std::uint32_t length = job.length(), end = lesser((slice + 1) * length, digits.size());
    std::uint32_t position = slice * length, bucket = position < end ? digits.bucket_of(position, 0) : 0;
    const std::uint32_t head = position < end && digits.offsets[bucket] < position ? bucket : job.no_head;
    job.head_buckets[slice] = head;
    Layout::store(job.heads[slice], Point<typename Layout::Work>{});

    // These are the same in every thread, which keeps a warp together.
    const auto size = static_cast<std::uint32_t>(ceil_div(length, ceil_div(length, piece)));
    unsigned rounds = 1;
    while (size >> (rounds + 1) >= least_batch && digits.size() >> rounds >= digits.buckets) ++rounds;

    Thread<Layout> own{*this, thread};
    for (std::uint32_t first = position; first < end; first += size) {
      own.sums_used = 0;
      for (unsigned round = 0; round < rounds; ++round) {
        const std::uint32_t count = round == 0 ? lesser(size, end - first) : own.item_count;
        std::uint32_t run_end = digits.offsets[bucket + 1];
        own.pair_up(count, [&](std::uint32_t i) {
          if (round != 0) return own.items[i * tile];
          if (position == run_end) {
            bucket = digits.bucket_of(position, bucket + 1);
            run_end = digits.offsets[bucket + 1];
          }
          return WordPair{digits.entries[position++], bucket};
        });
        own.add_pairs();
      }
      own.add_items([&](std::uint32_t to) { return to == head ? &job.heads[slice] : &job.buckets[to]; });
    }
  }

 private:
  template <class Layout>
  struct Thread {
    using Work = typename Layout::Work;
    using F = typename Work::Coordinate;
    static constexpr std::uint32_t no_bucket = ~std::uint32_t{0};

    GROTHKIT_INLINE Thread(const AffineSlices& all, std::size_t thread) : bases(all.job.bases) {
      std::byte* block = all.scratch + thread / tile * scratch_bytes(tile, Layout::lanes, all.piece);
      const std::size_t lane = thread % tile, slots = all.piece * tile;
      sums = reinterpret_cast<Affine<Work>*>(block) + lane;
      products = reinterpret_cast<F*>(block + slots * sizeof(Affine<Work>)) + lane;
      items = reinterpret_cast<WordPair*>(block + slots / 2 * 5 * sizeof(F)) + lane;
      pairs = items + slots;
    }

    /// Lists the pairs among `count` items, and rewrites the items as they will be once those are added.
    template <class Item>
    GROTHKIT_INLINE void pair_up(std::uint32_t count, Item item) {
      item_count = pair_count = 0;
      WordPair held{0, no_bucket};
      constexpr std::uint32_t depth = 4;  // reads in flight
      GROTHKIT_NO_UNROLL
      for (std::uint32_t i = 0; i < count; i += depth) {
        WordPair group[depth];
        GROTHKIT_UNROLL
        for (std::uint32_t j = 0; j < depth; ++j) group[j] = i + j < count ? item(i + j) : WordPair{0, no_bucket};
        GROTHKIT_UNROLL
        for (WordPair next : group) {
          if (held.second != no_bucket && next.second == held.second) {
            pairs[pair_count * tile] = {held.first, next.first};
            held.first = in_scratch | (sums_used + pair_count++);
            next.second = no_bucket;
          }
          if (held.second != no_bucket) items[item_count++ * tile] = held;
          held = next;
        }
      }
      if (held.second != no_bucket) items[item_count++ * tile] = held;
    }

    GROTHKIT_INLINE void add_pairs() {
      F product = F::one();
      GROTHKIT_NO_UNROLL
      for (std::uint32_t k = 0; k < pair_count; ++k) {
        const WordPair pair = pairs[k * tile];
        const F first = *x_of(pair.first), second = *x_of(pair.second);
        F run = second - first;
        if (is_special(first, second, run)) run = special_run(load(pair.first), load(pair.second));
        if (run.is_zero()) continue;
        products[k * tile] = product;
        product = product * run;
      }
      product = product.inverse();
      GROTHKIT_NO_UNROLL
      for (std::uint32_t k = pair_count; k-- > 0;) {
        const WordPair pair = pairs[k * tile];
        const Affine<Work> p = load(pair.first), q = load(pair.second);
        const F before = products[k * tile];
        Affine<Work>& sum = sums[(sums_used + k) * tile];
        F run = q.x - p.x, rise = q.y - p.y;
        if (is_special(p.x, q.x, run)) {
          const bool tangent = run.is_zero();
          run = special_run(p, q);
          if (run.is_zero()) {
            sum = p.is_infinity() ? q : q.is_infinity() ? p : Affine<Work>{};
            continue;
          }
          if (tangent) rise = tangent_rise(p.x);
        }
        const F both = p.x + q.x, inverse = product * before;
        product = product * run;
        const F slope = rise * inverse, x = slope.square() - both;
        sum = {x, slope * (p.x - x) - p.y};
      }
      sums_used += pair_count;
    }

    /// Adds each item to the point at `target(bucket)`. Only the first of those can have been written before.
    template <class Target>
    GROTHKIT_INLINE void add_items(Target target) const {
      std::uint32_t bucket = items[0].second;
      Point<Work> sum = Layout::load(*target(bucket));
      for (std::uint32_t i = 0;;) {
        Affine<Work> next;
        bool found = false;
        while (!found && i < item_count) {  // as in `BucketSlices`, a warp meets again for each addition
          const WordPair item = items[i++ * tile];
          if (item.second != bucket) {
            Layout::store(*target(bucket), sum);
            sum.zz = {};
            bucket = item.second;
          }
          next = load(item.first);
          found = needs_addition(sum, next);
        }
        if (!found) break;
        sum.add_finite(next);
      }
      Layout::store(*target(bucket), sum);
    }

    /// A thread's y lies one coordinate after its x in its own sums, and one whole coordinate after it in a base.
    GROTHKIT_INLINE const F* x_of(std::uint32_t reference) const {
      if ((reference & in_scratch) != 0) return &sums[(reference & ~in_scratch) * tile].x;
      return reinterpret_cast<const F*>(Layout::own(&bases[reference >> 1].x));
    }

    GROTHKIT_INLINE Affine<Work> load(std::uint32_t reference) const {
      const F* x = x_of(reference);
      Affine<Work> point{*x, x[(reference & in_scratch) != 0 ? 1 : Layout::lanes]};
      if ((reference & (in_scratch | 1)) == 1) point.y = -point.y;
      return point;
    }

    /// Whether the points may be equal, opposite or infinite.
    static GROTHKIT_INLINE bool is_special(const F& first, const F& second, const F& run) {
      return run.is_zero() || first.is_zero() || second.is_zero();
    }

    /// The denominator of the slope, or zero if the sum needs none.
    static GROTHKIT_INLINE F special_run(const Affine<Work>& p, const Affine<Work>& q) {
      if (p.is_infinity() || q.is_infinity()) return {};
      const F run = q.x - p.x;
      return run.is_zero() ? p.y + q.y : run;
    }

    static GROTHKIT_OUTLINE F tangent_rise(F x) { return times<3>(x.square()) + Work::a(); }

    const Affine<G>* bases;
    Affine<Work>* sums;  // `piece` of them and of the items, and half as many of the others
    F* products;
    WordPair *items, *pairs;
    std::uint32_t item_count = 0, pair_count = 0, sums_used = 0;
  };
};

}  // namespace grothkit::detail
