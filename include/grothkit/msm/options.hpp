#pragma once

// The options of an MSM, their checks, and the sample of scalars from which a window is chosen.

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <grothkit/msm/detail/windows.hpp>
#include <optional>
#include <utility>

namespace grothkit {

/// Says that from place `first` on, the same `period` values come over and over. A period of 0 says nothing.
struct Repeats {
  std::size_t first = 0, period = 0;
};

struct MsmOptions {
  static constexpr unsigned min_window = 2, max_window = 22, max_copies = 32;

  /// The most bits in a Pippenger window; 0 lets the backend choose for each MSM.
  unsigned window = 0;
  /// About how many of a sum's scalars are not 0, 1 or -1. It affects only speed. If it is empty, `msm` takes a sample,
  /// and `start_msm`, which must not wait, assumes all.
  std::optional<std::size_t> wide_scalars{};
  /// The scalars are those of this many sums, one list after another. Only in `msm_each` do their bases differ.
  std::size_t batch = 1;
  /// How many points the bases have for each scalar. `PreparedBases` sets it.
  unsigned copies = 1;
  /// The most bytes of a device's memory to work in, in place of the backend's own limit. It takes at least 64 bytes a
  /// point and 64 KiB.
  std::optional<std::size_t> workspace{};
  /// Where the scalars of a single sum repeat. A backend may then add up the bases that share a scalar, and multiply
  /// once. It compares the scalars, so this too affects only speed.
  Repeats repeats{};
};

namespace detail {

constexpr std::size_t least_msm_workspace(std::size_t points) { return 64 * points + 64_KiB; }

/// Returns the number of terms in each sum.
inline std::size_t require_msm_sizes(std::size_t points, std::size_t scalars, const MsmOptions& options) {
  if (options.batch == 0 || options.copies == 0 || options.copies > MsmOptions::max_copies ||
      points % options.copies != 0)
    throw InputError(fmt::format("an MSM cannot have a batch of {} and {} copies in {} points", options.batch,
                                 options.copies, points));
  const std::size_t bases = points / options.copies;
  if (scalars % options.batch != 0 || scalars / options.batch != bases)
    throw InputError(fmt::format("an MSM needs one scalar for each base but got {} bases and {} scalars{}", bases,
                                 scalars, options.batch == 1 ? "" : fmt::format(" for {} sums", options.batch)));
  return bases;
}

/// The same for a batch in which each sum has its own bases.
inline std::size_t require_msm_each_sizes(std::size_t points, std::size_t scalars, MsmOptions options) {
  const std::size_t batch = std::exchange(options.batch, 1), terms = require_msm_sizes(points, scalars, options);
  if (batch == 0 || terms % batch != 0)
    throw InputError(fmt::format("{} bases cannot be split into {} sums of one length", terms, batch));
  return terms / batch;
}

inline void require_batch_member(std::size_t member, std::size_t batch) {
  if (member >= batch) throw InputError(fmt::format("a batch of {} sums has no sum {}", batch, member));
}

inline void require_window(const MsmOptions& options) {
  if (options.window != 0 && (options.window < MsmOptions::min_window || options.window > MsmOptions::max_window))
    throw InputError(fmt::format("an MSM window must have {} to {} bits, not {}", MsmOptions::min_window,
                                 MsmOptions::max_window, options.window));
}

template <Prime F>
Windows choose_windows(std::size_t scalars, const MsmOptions& options, const MsmCosts& costs) {
  require_window(options);
  return options.window == 0 ? Windows::cheapest(F::bits, scalars, costs, options.copies)
                             : Windows::cover(F::bits, options.window, options.copies);
}

/// Evenly spaced scalars, to estimate what kinds there are. The stride is odd, so that it does not fall in step with a
/// pattern.
struct ScalarSample {
  /// With fewer scalars than this, a sample costs more than it can save.
  static constexpr std::size_t least_size = 4096;

  explicit ScalarSample(std::size_t all) : size(all), stride(all / 512 | 1), count(ceil_div(all, stride)) {}

  /// About how many scalars are not 0, 1 or -1. `get(k)` is the scalar at k * stride. The estimate errs upward, since a
  /// window that is too wide costs less than one that is too narrow.
  template <class Get>
  std::size_t wide_scalars(Get get) const {
    return estimate([&](std::size_t k) { return SignedScalar{get(k)}.reach() > 2; });
  }

  /// Whether packing gains anything. Unlike an MSM, it takes -1 for a wide value.
  template <class Get>
  bool is_mostly_bits(Get get) const {
    const auto is_wide = [&](std::size_t k) {
      const auto value = get(k);
      return !value.is_zero() && value != decltype(value)::one();
    };
    return estimate(is_wide) <= size / 8;
  }

  std::size_t size, stride, count;

 private:
  template <class Test>
  std::size_t estimate(Test test) const {
    std::size_t found = 1;
    for (std::size_t k = 0; k < count; ++k) found += test(k) ? 1U : 0U;
    return std::min(size, found * stride);
  }
};

}  // namespace detail
}  // namespace grothkit
