#pragma once

// One list of a prepared key, which hands out its points in the same way wherever they are kept.

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <grothkit/core/memory_need.hpp>
#include <grothkit/groth16/key_options.hpp>
#include <grothkit/msm/prepared_bases.hpp>
#include <optional>
#include <span>
#include <utility>

namespace grothkit::detail {

/// What a `BaseList` allocates for `points` bases of `each` bytes. It computes its copies from a plain list, which it
/// frees afterwards.
constexpr MemoryNeed list_need(Placement placement, std::size_t points, std::size_t each, unsigned copies) {
  const std::size_t bytes = points * each;
  if (placement == Placement::absent) return {};
  if (placement == Placement::streamed) return {.per_item = stream_slots * each, .host = bytes};
  return {.kept = bytes * copies, .loading = placement == Placement::precomputed ? bytes : 0};
}

/// One of a key's lists, or a shard's part of it, where the plan puts it.
template <Group G, MsmBackend<G> B>
class BaseList {
 public:
  using Points = SpanOf<B, const Affine<G>>;

  BaseList() = default;

  /// `produce(offset, chunk)` writes the points, with offsets from `begin`.
  template <class Produce>
  BaseList(const B& backend, std::size_t begin, std::size_t end, Placement placement, [[maybe_unused]] unsigned copies,
           Produce produce)
      : begin_(begin), end_(end), placement_(placement) {
    const std::size_t size = end - begin;
    if (placement == Placement::streamed) {
      host_ = backend.template allocate_host<Affine<G>>(size);
      produce(std::size_t{0}, std::span<Affine<G>>{host_});
      return;
    }
    resident_ = backend.template allocate<Affine<G>>(size);
    backend.template fill<Affine<G>>(resident_, produce);
    if constexpr (CopyingBackend<B, G>) {
      if (placement != Placement::precomputed) return;
      prepared_.emplace(backend, resident_, PrepareOptions{.copies = copies});
      resident_ = {};
    }
  }

  std::pair<std::size_t, std::size_t> range() const noexcept { return {begin_, end_}; }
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
  std::size_t begin_ = 0, end_ = 0;
  Placement placement_ = Placement::absent;
  BufferOf<B, Affine<G>> resident_;
  HostArrayOf<B, Affine<G>> host_;
  std::optional<PreparedBases<G, B>> prepared_;
};

}  // namespace grothkit::detail
