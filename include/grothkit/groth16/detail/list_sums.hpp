#pragma once

// The sums over a key's lists, in the steps of a memory plan, for one proof or a batch.

#include <algorithm>
#include <cstddef>
#include <grothkit/groth16/detail/base_list.hpp>
#include <grothkit/r1cs/density.hpp>
#include <grothkit/r1cs/detail/wide_counts.hpp>
#include <grothkit/r1cs/packed_scalars.hpp>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace grothkit::detail {

/// The sums over one list for a batch of proofs, with a backend's handle for each step.
template <Group G, MsmBackend<G> B>
struct PendingTotal {
  using Part =
      std::tuple_element_t<0, decltype(std::declval<const B&>().start_msm(SpanOf<B, const typename G::Scalar>{},
                                                                          MsmOptions{}, SpanOf<B, const Affine<G>>{}))>;
  std::vector<Part> parts;

  Point<G> get(std::size_t member = 0) const {
    Point<G> total;
    for (const Part& part : parts) total += part.get(member);
    return total;
  }
};

/// The scalars of the sums, in a backend's memory.
template <Prime F, BasicBackend B>
struct ListScalars {
  std::span<const WitnessView<F>> members;  ///< one for each proof, all of one size
  const Density<B>* density = nullptr;      ///< null where the lists have a point for every position
  std::optional<std::size_t> wide{};        ///< about how many of a member's values are not bits
  const WideCounts* packed = nullptr;       ///< where they are in the first member, if that is packed
  Repeats repeats{};                        ///< among the first member's positions

  std::size_t bases_before(std::size_t position) const {
    return density == nullptr ? position : density->count_before(position);
  }

  /// The positions that have the bases in [low, high), and with a density up to 63 more at each end.
  std::pair<std::size_t, std::size_t> positions_of(std::size_t low, std::size_t high) const {
    return density == nullptr ? std::pair{low, high} : density->wires_around(low, high);
  }

  /// The repeats among the scalars of the bases from `low` on. A density counts only at multiples of 64 wires, so a
  /// period's bases are counted over 64 periods. If it does not repeat as the wires do, no equal scalars are found.
  Repeats repeats_from(std::size_t low) const {
    const std::size_t size = members[0].size, periods = density == nullptr ? 1 : 64;
    const std::size_t first = ceil_div(std::min(repeats.first, size), periods) * periods;
    if (first >= size || repeats.period > (size - first) / periods) return {};
    const std::size_t start = bases_before(first);
    return {start - std::min(start, low), (bases_before(first + periods * repeats.period) - start) / periods};
  }

  /// The members' scalars for `job`'s positions, one member after another.
  SpanOf<B, const F> select(const B& backend, GatherJob<F> job, BufferOf<B, F>& storage) const {
    const F* next = members[0].whole;
    const auto in_place = [&](const WitnessView<F>& member) {
      return member.whole_count == member.size && member.whole == std::exchange(next, next + job.count);
    };
    if (density == nullptr && std::ranges::all_of(members, in_place))
      return SpanOf<B, const F>{members[0].whole + job.first, members.size() * job.count};
    const ScopedTimer timer{backend, "gather scalars"};
    const std::size_t each = bases_before(job.first + job.count) - bases_before(job.first);
    storage = backend.template allocate<F>(members.size() * each);
    job.out = storage.data();
    for (const WitnessView<F>& member : members) {
      job.witness = member;
      backend.gather(job);
      job.out += each;
    }
    return storage;
  }
};

/// Starts one step's sums: straight from the packed wires where the backend can do that, and else from gathered values.
template <Prime F, class B, class... Bases>
auto start_step(const B& backend, const ListScalars<F, B>& scalars, const PackedScalars<F>& step,
                const MsmOptions& options, const Bases&... bases) {
  if constexpr ((PackedMsmBackend<B, typename ElementOf<Bases>::GroupType> && ...)) {
    // The backend lists the ones and the wide values apart, in the room that the plan has for gathered scalars.
    if (options.batch == 1 && step.most_wide <= step.count / 3) return backend.start_msm(step, options, bases...);
  }
  BufferOf<B, F> storage;
  const SpanOf<B, const F> values = scalars.select(backend, step.wires, storage);
  return backend.start_msm(values.subspan(step.skipped, options.batch * step.count), options, bases...);
}

/// Starts the sums for lists of one length, `step` positions at a time. A batch must take whole lists in one step.
template <Prime F, class B, Group... G>
std::tuple<PendingTotal<G, B>...> start_in_steps(const B& backend, const ListScalars<F, B>& scalars, std::size_t step,
                                                 std::size_t workspace, const BaseList<G, B>&... lists) {
  std::tuple<PendingTotal<G, B>...> totals;
  const auto add = [&](auto sums) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (std::get<I>(totals).parts.push_back(std::move(std::get<I>(sums))), ...);
    }(std::index_sequence_for<G...>{});
  };
  const WitnessView<F>& witness = scalars.members[0];
  const std::pair<std::size_t, std::size_t> range = std::max({lists.range()...});
  const std::pair<std::size_t, std::size_t> positions = scalars.positions_of(range.first, range.second);
  std::tuple readers{typename BaseList<G, B>::Reader{backend, lists, step}...};
  // Lists of one length have the same number of copies.
  MsmOptions options{.batch = scalars.members.size(), .copies = std::max({lists.copies()...}), .workspace = workspace};
  for (std::size_t first = positions.first; first < positions.second; first += step) {
    const GatherJob<F> job{witness, scalars.density == nullptr ? nullptr : scalars.density->words(), first,
                           std::min(step, positions.second - first)};
    const std::size_t low = std::max(scalars.bases_before(first), range.first),
                      high = std::min(scalars.bases_before(first + job.count), range.second);
    if (low >= high) continue;
    const std::size_t skipped = low - scalars.bases_before(first), size = high - low;
    // Wide values come in runs, so a step can have far more or far fewer than its share.
    const std::size_t most_wide =
        scalars.packed == nullptr ? job.count : scalars.packed->most_in(first, first + job.count);
    if (scalars.packed != nullptr) {
      options.wide_scalars = std::min(most_wide, job.count) * size / job.count;
    } else if (scalars.wide) {
      options.wide_scalars = *scalars.wide * size / witness.size;
    }
    options.repeats = scalars.repeats_from(low);
    const PackedScalars<F> wires{job, skipped, size, most_wide};
    std::apply([&](auto&... reader) { add(start_step(backend, scalars, wires, options, reader.next(size)...)); },
               readers);
  }
  return totals;
}

}  // namespace grothkit::detail
