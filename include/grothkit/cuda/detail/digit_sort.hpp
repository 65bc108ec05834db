#pragma once

// The arguments of the sort in kernels/sort_digits.cuh.

#include <cstddef>
#include <cstdint>
#include <grothkit/cuda/detail/bucket_rows.hpp>
#include <grothkit/field/detail/product_sum.hpp>
#include <grothkit/msm/detail/windows.hpp>

namespace grothkit::detail {

/// Splits the scalars into repeats and the rest, and gives a sort one of the two. From `first` on they come in periods.
/// All of the first period count as repeats, and a later scalar does if it equals the one at its place there.
struct ScalarPart {
  std::uint32_t first = 0, period = 0;  ///< with no period, nothing repeats
  /// Takes each repeat as its place in the period, from 1, and the rest as zero. Otherwise the repeats are zero.
  bool repeats = false;

  template <Prime F>
  GROTHKIT_INLINE F of(const F* scalars, std::uint32_t i) const {
    const F value = scalars[i];
    if (period == 0) return value;
    const std::uint32_t place = (i - first) % period;
    if (i < first || value != F{scalars[first + place]}) return repeats ? F{} : value;
    return repeats ? F{place + 1} : F{};
  }
};

/// A scalar's digits in order, from bit `start` on. It shifts them down, since a device that picked each from its limb
/// would have to keep the limbs in memory.
template <Prime F>
class DigitReader {
 public:
  GROTHKIT_INLINE DigitReader(const SignedScalar<F>& scalar, unsigned start) : negative_(scalar.negative()) {
    typename F::Int twice = scalar.magnitude();  // which starts with the bit below the first window
    twice.add(scalar.magnitude());
    rest_ = Words<F::Int::limb_count>::of(twice);
    GROTHKIT_NO_UNROLL
    for (; start >= 32; start -= 32) drop(32);
    drop(start);
  }

  GROTHKIT_INLINE Digit next(unsigned bits) {
    const Digit digit = Digit::recode(rest_.at[0], bits, negative_);
    drop(bits);
    return digit;
  }

 private:
  static constexpr unsigned words = 2 * F::Int::limb_count;

  /// At most 32 bits.
  GROTHKIT_INLINE void drop(unsigned bits) {
    GROTHKIT_UNROLL
    for (unsigned i = 0; i < words; ++i) {
      const std::uint32_t above = i + 1 < words ? rest_.at[i + 1] : 0;
      rest_.at[i] = static_cast<std::uint32_t>((std::uint64_t{above} << 32 | rest_.at[i]) >> bits);
    }
  }

  Words<F::Int::limb_count> rest_;
  bool negative_;
};

/// A sort by bucket of the non-zero digits in `window_count` windows from `first_window` on, for `members` lists of
/// scalars. Buckets are numbered by member, then window, then digit.
template <Prime F>
struct DigitSort {
  const F* scalars = nullptr;
  std::uint32_t size = 0, members = 1;
  Windows windows;
  unsigned first_window = 0, window_count = 0;
  std::uint32_t* offsets = nullptr;  ///< buckets() + 1 of them; see `SortedDigits`
  std::uint32_t* entries = nullptr;
  const std::uint32_t* base_of = nullptr;  ///< each scalar's base; null if scalar i is for base i
  ScalarPart part{};

  GROTHKIT_INLINE F scalar(std::uint32_t member, std::uint32_t i) const {
    return part.of(scalars + std::size_t{member} * size, i);
  }

  GROTHKIT_INLINE std::uint32_t rows() const { return members * window_count; }
  GROTHKIT_INLINE std::uint32_t buckets() const { return layout().buckets(); }
  std::size_t most_entries() const { return std::size_t{size} * windows.copies * rows(); }

  /// In a batch, wide and narrow windows alternate, so all are given whole rows.
  GROTHKIT_INLINE BucketRows layout() const {
    const unsigned wide = lesser(window_count, windows.wide - lesser(windows.wide, first_window));
    return {windows.width, rows(), members == 1 ? wide : rows()};
  }

  GROTHKIT_INLINE std::uint32_t bucket(std::uint32_t member, unsigned row, Digit digit) const {
    return layout().first(member * window_count + row) + digit.bucket();
  }

  GROTHKIT_INLINE std::uint32_t entry(std::uint32_t scalar, unsigned copy, Digit digit) const {
    return ((base_of == nullptr ? scalar : base_of[scalar]) * windows.copies + copy) << 1 |
           (digit.negative() ? 1U : 0U);
  }
};

/// After a sort, which numbers each member's bases from zero, moves an entry on to its member's own list of bases.
/// There are `sort.most_entries()` items, since only the device knows how many digits are not zero.
template <Prime F>
struct SeparateBasesJob {
  DigitSort<F> sort;
  std::uint32_t first_member = 0;  ///< the sort's first, in the whole batch

  GROTHKIT_INLINE void run(std::size_t position) const {
    if (position >= sort.offsets[sort.buckets()]) return;
    const std::uint32_t buckets_each = sort.window_count * sort.windows.buckets();
    std::uint32_t member = 0;
    for (std::uint32_t end = sort.members; end - member > 1;) {
      const std::uint32_t middle = member + (end - member) / 2;
      (sort.offsets[middle * buckets_each] <= position ? member : end) = middle;
    }
    sort.entries[position] += (first_member + member) * sort.size * sort.windows.copies << 1;
  }
};

}  // namespace grothkit::detail
