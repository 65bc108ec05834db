#pragma once

// Reads a key's lists into a prepared key, a chunk at a time.

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <grothkit/core/host_buffer.hpp>
#include <grothkit/groth16/detail/base_list.hpp>
#include <grothkit/groth16/detail/source_view.hpp>
#include <grothkit/groth16/memory_plan.hpp>
#include <span>
#include <tuple>

namespace grothkit::detail {

/// Takes a shard's part of each list from a key's source to where the plan puts it. It borrows all its arguments.
template <PairingCurve C, BasicBackend B>
class ListLoader {
 public:
  using Progress = std::function<void(std::size_t, std::size_t)>;

  ListLoader(const B& backend, const SourceView<C>& source, const KeyOptions& options, const MemoryPlan& plan,
             const Progress& progress)
      : backend_(backend), source_(source), options_(options), plan_(plan), progress_(progress) {
    for (const KeyList list : all_lists) {
      if (list != KeyList::b_g1 || options.keep_b_g1 || options.check_b_g1) all_ += end(list) - begin(list);
    }
  }

  template <Group G>
  BaseList<G, B> load(KeyList list) {
    const ScopedTimer timer{backend_.timeline(), fmt::format("load {}", name_of(list))};
    const auto produce = [&](std::size_t offset, std::span<Affine<G>> points) {
      for (std::size_t done = 0; done < points.size(); done += chunk)
        read(list, begin(list) + offset + done, points.subspan(done, std::min(chunk, points.size() - done)));
    };
    return {backend_, begin(list), end(list), plan_.of(list), plan_.copies, produce};
  }

  /// Reads B in G1, so that the source checks its points, and keeps nothing.
  void check_b_g1() {
    const ScopedTimer timer{backend_.timeline(), "check B in G1"};
    constexpr KeyList list = KeyList::b_g1;
    HostBuffer<G1Affine<C>> points{std::min(chunk, end(list) - begin(list))};
    for (std::size_t first = begin(list); first < end(list); first += chunk)
      read(list, first, points.span().first(std::min(chunk, end(list) - first)));
  }

 private:
  /// The most points in one read. A source may need scratch for all the points that it is asked for at once.
  static constexpr std::size_t chunk = std::size_t{1} << 19;

  std::size_t begin(KeyList list) const { return options_.shard.begin(source_.header.padded_size_of(list)); }
  std::size_t end(KeyList list) const { return options_.shard.end(source_.header.padded_size_of(list)); }

  /// `offset` is in the padded list.
  template <Group G>
  void read(KeyList list, std::size_t offset, std::span<Affine<G>> out) {
    const std::size_t start = list == KeyList::l ? source_.header.first_l_wire() : 0;
    const auto place = [&](std::size_t index) { return std::clamp(index, offset, offset + out.size()) - offset; };
    const std::size_t from = place(start), to = place(start + source_.header.size_of(list));
    std::ranges::fill(out.first(from), Affine<G>{});
    std::ranges::fill(out.subspan(to), Affine<G>{});
    const std::span<Affine<G>> part = out.subspan(from, to - from);
    const std::size_t first = offset + from - start;
    if (!part.empty()) std::get<G::index - 1>(source_.reads)(backend_.workers(), list, first, part);
    if (options_.check_subgroups) {
      backend_.workers().for_ranges(part.size(), 16, [&](std::size_t i, std::size_t stop) {
        check_key_points<G>(part.subspan(i, stop - i), PointCheck::subgroup, list, first + i);
      });
    }
    done_ += out.size();
    if (progress_) progress_(done_, all_);
  }

  const B& backend_;
  const SourceView<C>& source_;
  const KeyOptions& options_;
  const MemoryPlan& plan_;
  const Progress& progress_;
  std::size_t done_ = 0, all_ = 0;
};

}  // namespace grothkit::detail
