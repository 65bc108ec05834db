#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <grothkit/groth16/memory_plan.hpp>
#include <grothkit/msm/prepared_bases.hpp>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace grothkit::detail {

/// One of a key's lists, where the plan puts it.
template <Group G, MsmBackend<G> B>
class BaseList {
 public:
  using Points = SpanOf<B, const Affine<G>>;

  BaseList() = default;

  /// `produce(offset, chunk)` writes the points.
  template <class Produce>
  BaseList(const B& backend, std::size_t size, Placement placement, unsigned copies, Produce produce)
      : placement_(placement) {
    if (placement == Placement::streamed) {
      host_ = backend.template allocate_host<Affine<G>>(size);
      const std::span<Affine<G>> all = host_;
      // In parts, because a source may need scratch for all that it is asked at once.
      for (std::size_t first = 0, step = 1 << 20; first < size; first += step)
        produce(first, all.subspan(first, std::min(step, size - first)));
      return;
    }
    resident_ = backend.template allocate<Affine<G>>(size);
    backend.template fill<Affine<G>>(resident_, produce);
    if (placement != Placement::precomputed) return;
    prepared_.emplace(backend, resident_, PrepareOptions{.copies = copies});
    resident_ = {};
  }

  unsigned copies() const noexcept { return prepared_ ? prepared_->copies() : 1; }

  Points resident() const {
    if (placement_ != Placement::resident && placement_ != Placement::absent)
      throw InputError(
          fmt::format("this list of the key is {}; only a resident one can be read as an array", name_of(placement_)));
    return resident_;
  }

  /// Hands out parts of the list in order, each of at most `capacity` bases.
  class Reader {
   public:
    Reader(const B& backend, const BaseList& list, std::size_t capacity) : list_(list) {
      if (list.placement_ == Placement::streamed) stream_.emplace(backend, capacity);
    }

    Points next(std::size_t count) {
      const std::size_t first = std::exchange(done_, done_ + count), copies = list_.copies();
      if (stream_) return stream_->next(std::span<const Affine<G>>{list_.host_}.subspan(first, count));
      return (list_.prepared_ ? list_.prepared_->points() : list_.resident()).subspan(first * copies, count * copies);
    }

   private:
    const BaseList& list_;
    std::optional<StreamOf<B, Affine<G>>> stream_;
    std::size_t done_ = 0;
  };

 private:
  Placement placement_ = Placement::absent;
  BufferOf<B, Affine<G>> resident_;
  HostArrayOf<B, Affine<G>> host_;
  std::optional<PreparedBases<G, B>> prepared_;
};

/// A sum that was started in parts.
template <Group G, MsmBackend<G> B>
struct PendingTotal {
  using Part =
      std::tuple_element_t<0, decltype(std::declval<const B&>().start_msm(SpanOf<B, const typename G::Scalar>{},
                                                                          MsmOptions{}, SpanOf<B, const Affine<G>>{}))>;
  std::vector<Part> parts;

  Point<G> get() const {
    Point<G> total;
    for (const Part& part : parts) total += part.get();
    return total;
  }
};

/// Starts a sum for each list over the same scalars. `scalars(first, count)` gives those for each step through `size`
/// positions, and they take as many bases as they are.
template <class B, class Scalars, Group... G>
std::tuple<PendingTotal<G, B>...> start_in_steps(const B& backend, std::size_t size, std::size_t step,
                                                 MsmOptions options, Scalars scalars, const BaseList<G, B>&... lists) {
  std::tuple<PendingTotal<G, B>...> totals;
  std::tuple readers{typename BaseList<G, B>::Reader{backend, lists, step}...};
  options.copies = std::max({lists.copies()...});  // lists of one length have the same number
  const std::optional<std::size_t> wide = options.wide_scalars;
  for (std::size_t first = 0; first < size; first += step) {
    const auto values = scalars(first, std::min(step, size - first));
    if (wide) options.wide_scalars = *wide * values.size() / size;
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      auto sums = start_msm(backend, values, options, std::get<I>(readers).next(values.size())...);
      (std::get<I>(totals).parts.push_back(std::move(std::get<I>(sums))), ...);
    }(std::index_sequence_for<G...>{});
  }
  return totals;
}

}  // namespace grothkit::detail
