#pragma once

// Bases that are used in many MSMs, stored with shifted copies that make each one faster [BGMW92].

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <grothkit/msm/detail/shifted_copies.hpp>
#include <grothkit/msm/msm.hpp>
#include <limits>
#include <memory>
#include <vector>

namespace grothkit {

struct PrepareOptions {
  /// The most copies to store, the bases themselves included. Fewer are stored where more would gain nothing.
  unsigned copies = 8;
  /// The most bytes to keep.
  std::size_t memory_budget = std::numeric_limits<std::size_t>::max();
};

using detail::MsmCosts;
using detail::ShiftedCopiesJob;

/// Optional: `shift_copies(job)` calls `job.run(i)` for each i below `job.count`, `msm_costs()` decides how many copies
/// are worth storing, and `start_msm` heeds `MsmOptions::copies`. No other backend is ever given bases with copies.
template <class B, class G>
concept CopyingBackend = BasicBackend<B> && Group<G> && requires(const B& backend, const ShiftedCopiesJob<G>& job) {
  backend.shift_copies(job);
  { backend.msm_costs() } -> std::same_as<MsmCosts>;
};

/// What `plan_memory` needs to know of a backend that stores copies.
template <BasicBackend B>
  requires requires(const B& backend) { backend.msm_costs(); }
MsmCosts msm_costs(const B& backend) {
  return backend.msm_costs();
}

namespace detail {

/// How many copies of `size` bases are worth storing, up to `most`. Any limit from the result to `most` gives the same.
inline unsigned useful_copies(unsigned scalar_bits, std::size_t size, const MsmCosts& costs, unsigned most) {
  const auto cost = [&](unsigned copies) {
    return Windows::cheapest(scalar_bits, size, costs, copies).cost(size, costs);
  };
  unsigned best = 1;
  for (unsigned copies = 2; copies <= most && (size * copies) >> 30 == 0; ++copies) {
    if (cost(copies) < 0.99 * cost(best)) best = copies;
  }
  return best;
}

}  // namespace detail

/// Bases in a backend's memory, with copies multiplied by powers of two. Windows that differ by such a power share
/// their buckets, so an MSM can afford wider windows and has fewer to finish. Copies of this handle share the points.
template <Group G, MsmBackend<G> B>
class PreparedBases {
 public:
  /// Throws `ResourceError` if not even the bases themselves fit the budget.
  template <ArrayFor<B> Bases>
    requires std::same_as<ValueOf<ElementOf<Bases>>, Affine<G>>
  PreparedBases(const B& backend, const Bases& bases, const PrepareOptions& options = {})
      : size_(bases.size()),
        copies_(best_copies(backend, options)),
        points_(std::make_shared<const BufferOf<B, Affine<G>>>(with_copies(backend, bases))) {}

  std::size_t size() const noexcept { return size_; }
  unsigned copies() const noexcept { return copies_; }

  /// The first `count` bases.
  PreparedBases first(std::size_t count) const {
    if (count > size_) throw InputError(fmt::format("{} prepared bases have no prefix of {}", size_, count));
    PreparedBases shorter = *this;
    shorter.size_ = count;
    return shorter;
  }

  /// The two arguments that `start_msm` needs for these bases.
  SpanOf<B, const Affine<G>> points() const { return prefix(*points_, size_ * copies_); }
  MsmOptions options(MsmOptions others = {}) const {
    others.copies = copies_;
    return others;
  }

 private:
  unsigned best_copies([[maybe_unused]] const B& backend, const PrepareOptions& options) const {
    if (options.copies == 0 || options.copies > MsmOptions::max_copies)
      throw InputError(fmt::format("bases can have 1 to {} copies, not {}", MsmOptions::max_copies, options.copies));
    const std::size_t bytes = detail::checked_bytes<Affine<G>>(size_);
    if (bytes > options.memory_budget)
      throw ResourceError(fmt::format("{} bases need {} but the budget is {}", size_, format_bytes(bytes),
                                      format_bytes(options.memory_budget)));
    if constexpr (CopyingBackend<B, G>) {
      const std::size_t fitting = options.memory_budget / std::max<std::size_t>(bytes, 1);
      return detail::useful_copies(G::Scalar::bits, size_, backend.msm_costs(),
                                   static_cast<unsigned>(std::min<std::size_t>(options.copies, fitting)));
    } else {
      return 1;
    }
  }

  template <class Bases>
  BufferOf<B, Affine<G>> with_copies(const B& backend, const Bases& bases) const {
    if constexpr (Foreign<ElementOf<Bases>>) {
      BufferOf<B, Affine<G>> converted = to_backend<Affine<G>>(backend, bases);
      if (copies_ == 1) return converted;
      return with_copies(backend, converted);
    } else if constexpr (CopyingBackend<B, G>) {
      const detail::Resident<B, Affine<G>> resident{backend, bases};
      const ScopedTimer timer{backend, "shift bases"};
      auto points = backend.template allocate<Affine<G>>(size_ * copies_);
      const unsigned shift = detail::Windows::cover(G::Scalar::bits, 2, copies_).span();
      backend.shift_copies(ShiftedCopiesJob<G>{resident.span().data(), points.data(), size_, copies_, shift});
      backend.synchronize();
      return points;
    } else if constexpr (detail::OnHost<Bases>) {
      return to_backend(backend, bases);
    } else {
      return to_backend(backend, to_host(backend, bases));
    }
  }

  std::size_t size_;
  unsigned copies_;
  std::shared_ptr<const BufferOf<B, Affine<G>>> points_;
};

template <BasicBackend B, class Bases>
PreparedBases(const B&, const Bases&, const PrepareOptions& = {})
    -> PreparedBases<typename ValueOf<ElementOf<Bases>>::GroupType, B>;

template <Group G, class B, ArrayFor<B> Scalars>
Point<G> msm(const B& backend, const PreparedBases<G, B>& bases, const Scalars& scalars,
             const MsmOptions& options = {}) {
  return msm(backend, bases.points(), scalars, bases.options(options));
}

template <Group G, class B, ArrayFor<B> Scalars>
std::vector<Point<G>> msm_batch(const B& backend, const PreparedBases<G, B>& bases, const Scalars& scalars,
                                const MsmOptions& options) {
  return msm_batch(backend, bases.points(), scalars, bases.options(options));
}

template <Group G, class B, ArrayFor<B> Scalars>
std::vector<Point<G>> msm_each(const B& backend, const PreparedBases<G, B>& bases, const Scalars& scalars,
                               const MsmOptions& options) {
  return msm_each(backend, bases.points(), scalars, bases.options(options));
}

}  // namespace grothkit
