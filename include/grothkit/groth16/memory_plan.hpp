#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <grothkit/groth16/keys.hpp>
#include <grothkit/msm/options.hpp>
#include <grothkit/msm/prepared_bases.hpp>
#include <grothkit/r1cs/detail/matrix_slices.hpp>
#include <limits>
#include <optional>
#include <string_view>

namespace grothkit {

/// Part `index` of `count` equal parts of each list of a key.
struct Shard {
  std::size_t index = 0, count = 1;

  std::size_t begin(std::size_t size) const noexcept { return size * index / count; }
  std::size_t end(std::size_t size) const noexcept { return size * (index + 1) / count; }
};

struct KeyOptions {
  /// Keeps B in G1, which only `ClassicBlinding` needs.
  bool keep_b_g1 = false;
  /// Checks every point's subgroup too, on the host.
  bool check_subgroups = false;
  /// The most of the backend's memory for the key and a proof. By default, nearly all that is free.
  std::optional<std::size_t> memory_budget{};
  /// Stores up to so many shifted copies of the bases, as far as they help and the whole key fits; see `PreparedBases`.
  unsigned copies = 1;
  /// Leaves room to start up to so many proofs as one batch, if the whole key is then resident.
  std::size_t batch = 1;
  /// Loads only this part of the bases. Such a key gives sums, not proofs; `Sharded` adds them up.
  Shard shard{};
  /// Leaves so much of the budget to other keys, as far as smaller workspaces for the MSMs can.
  std::size_t spare_bytes = 0;
  /// Streams every part, even if it would fit, so that a card that others share holds next to nothing between proofs.
  /// The steps then shrink too, to leave `spare_bytes`. It stores no copies and runs no batches.
  bool streamed = false;
};

enum class Placement {
  absent,
  streamed,    ///< kept in host memory, pinned for a GPU, and uploaded under the work of every proof
  resident,    ///< in the backend's memory
  precomputed  ///< there, with shifted copies
};

constexpr std::string_view name_of(Placement placement) {
  constexpr std::string_view names[] = {"absent", "streamed", "resident", "precomputed"};
  return names[static_cast<std::size_t>(placement)];
}

/// Where a key's parts go, and in what steps a proof takes them. Every plan gives the same proofs.
struct MemoryPlan {
  Placement lists[5]{}, matrices = Placement::absent;
  unsigned copies = 1;                                        ///< the most for a precomputed list
  std::size_t wire_chunk = 0, h_chunk = 0, matrix_chunk = 0;  ///< wires, points and terms in a step
  std::size_t wire_workspace = 0, h_workspace = 0;            ///< bytes for an MSM
  std::size_t backend_bytes = 0;                              ///< the peak during a proof of a dense witness
  std::size_t least_bytes = 0;                                ///< the same with the least workspaces and matrix steps
  std::size_t host_bytes = 0;                                 ///< of the parts that are streamed
  std::size_t key_bytes = 0;                                  ///< the part of `backend_bytes` that stays between proofs
  std::size_t batch = 1;                                      ///< the most proofs that run together

  Placement of(KeyList list) const { return lists[static_cast<std::size_t>(list)]; }
};

namespace detail {

/// The arithmetic of a plan. It follows `Prover`, whose stages are the sums over the wires, the matrices, the
/// transforms, and the sum over H.
template <PairingCurve C>
class MemoryPlanner {
  using Fr = typename C::Fr;

 public:
  template <class Matrices>
  MemoryPlanner(const KeyHeader<C>& key, const Matrices& matrices, const Shard& shard,
                const std::optional<MsmCosts>& costs)
      : key_(key), shard_(shard), costs_(costs) {
    for (const SparseMatrix<Fr>* matrix : {&matrices.a, &matrices.b}) {
      matrix_bytes_ += matrix->offsets().size_bytes() + matrix->terms().size_bytes();
      always_ += matrix->dictionary().size_bytes();
      longest_row_ = std::max(longest_row_, matrix->longest_row());
    }
    // The twiddles and the coset tables; and two densities in the key and two from an assignment, at 2 bits a wire.
    always_ += sizeof(Fr) * (key.domain_size / 2 + (std::size_t{4} << (std::bit_width(key.domain_size) / 2))) +
               key.wires + 16_KiB;
  }

  /// What `PreparedBases` stores of a list when it is allowed `most` copies, or with no costs a bound on that.
  unsigned copies_of(KeyList list, unsigned most) const {
    const std::size_t size = key_.padded_size_of(list);
    return costs_ ? useful_copies(Fr::bits, shard_.end(size) - shard_.begin(size), *costs_, most) : most;
  }

  /// Sets the longest steps that fit the budget, or else the shortest, and the sizes that follow.
  MemoryPlan completed(MemoryPlan plan, std::size_t budget, std::size_t spare) const {
    std::size_t fixed = always_, wire_slots = 0, largest = 0;
    for (const KeyList list : {KeyList::a, KeyList::b_g1, KeyList::b_g2, KeyList::l, KeyList::h}) {
      const std::size_t point = list == KeyList::b_g2 ? sizeof(G2Affine<C>) : sizeof(G1Affine<C>),
                        bytes = point * ceil_div(key_.padded_size_of(list), shard_.count);
      if (plan.of(list) >= Placement::resident) fixed += bytes * copies_of(list, plan.copies);
      if (plan.of(list) == Placement::precomputed) largest = std::max(largest, bytes);
      if (plan.of(list) != Placement::streamed) continue;
      plan.host_bytes += bytes;
      if (list != KeyList::h) wire_slots += 2 * point;
    }
    (plan.matrices == Placement::streamed ? plan.host_bytes : fixed) += matrix_bytes_;
    // A packed witness that is all wide takes three bits a wire more than a plain one.
    const std::size_t scalar = plan.batch * sizeof(Fr), vector = key_.domain_size * scalar,
                      witness = key_.wires * scalar + plan.batch * key_.wires / 2;
    const auto room = [&](std::size_t held) { return budget - std::min(budget, fixed + held); };
    std::size_t least_sums = 0;
    const auto sums = [&](std::size_t held, std::size_t size, std::size_t each, std::size_t& chunk,
                          std::size_t& workspace) {
      const auto least = [&] { return least_msm_workspace(chunk * plan.copies); };
      for (chunk = whole_step(size); chunk > 64 && chunk * each + least() > room(held);)
        chunk = std::bit_floor(chunk - 1);
      const std::size_t left = room(held + chunk * each), modest = std::max(left - std::min(left, spare), 2 * least());
      workspace = std::max(least(), std::min({left, modest, 64 * plan.batch * least() + 256_MiB, 16_GiB}));
      least_sums = std::max(least_sums, held + chunk * each + least());
      return held + chunk * each + workspace;
    };
    const std::size_t wires = sums(witness, key_.wires, scalar + wire_slots, plan.wire_chunk, plan.wire_workspace);
    const std::size_t h_slots = plan.of(KeyList::h) == Placement::streamed ? 2 * sizeof(G1Affine<C>) : 0;
    const std::size_t h = sums(vector, key_.domain_size, h_slots, plan.h_chunk, plan.h_workspace);
    const std::size_t rows = witness + 2 * vector + sizeof(Fr) * matrix_slice_count(key_.domain_size, key_.wires);
    std::size_t least_terms = 0;
    if (plan.matrices == Placement::streamed) {
      least_terms = std::max(longest_row_, std::size_t{64});
      plan.matrix_chunk = std::max(std::min(room(rows) / 32, std::size_t{1} << 22), least_terms);
    }
    plan.key_bytes = fixed;
    plan.backend_bytes = fixed + std::max({wires, rows + 32 * plan.matrix_chunk, 3 * vector, h, largest});
    plan.least_bytes = fixed + std::max({least_sums, rows + 32 * least_terms, 3 * vector, largest});
    return plan;
  }

  /// Short steps make MSMs slower than streaming one more part would.
  bool is_comfortable(const MemoryPlan& plan) const {
    return 8 * plan.wire_chunk >= std::min(whole_step(key_.wires), std::size_t{1} << 25) &&
           8 * plan.h_chunk >= whole_step(key_.domain_size);
  }

  bool has_whole_steps(const MemoryPlan& plan) const {
    return plan.wire_chunk == whole_step(key_.wires) && plan.h_chunk == whole_step(key_.domain_size);
  }

  std::size_t step_count(const MemoryPlan& plan) const {
    return ceil_div(whole_step(key_.wires), plan.wire_chunk) + ceil_div(whole_step(key_.domain_size), plan.h_chunk);
  }

 private:
  /// A shard's positions, with room to begin and end at multiples of 64.
  std::size_t whole_step(std::size_t size) const { return std::min(size, (size / shard_.count / 64 + 3) * 64); }

  const KeyHeader<C>& key_;
  Shard shard_;
  std::optional<MsmCosts> costs_;
  std::size_t always_ = 0, matrix_bytes_ = 0, longest_row_ = 0;
};

}  // namespace detail

/// The fastest plan within `options.memory_budget`. If there is none, it throws a `ResourceError` with the least
/// budget that has one. `costs` is `msm_costs(backend)`; without it, every list is charged all the copies that fit,
/// though a backend stores only those that help.
template <PairingCurve C, class Matrices = KeyMatrices<typename C::Fr>>
  requires std::same_as<Matrices, KeyMatrices<typename C::Fr>> || std::same_as<Matrices, R1cs<typename C::Fr>>
MemoryPlan plan_memory(const KeyHeader<C>& key, const Matrices& matrices, const KeyOptions& options,
                       const std::optional<MsmCosts>& costs = {}) {
  if (options.copies == 0 || options.copies > MsmOptions::max_copies)
    throw InputError(fmt::format("a key can have 1 to {} copies, not {}", MsmOptions::max_copies, options.copies));
  if (options.batch == 0 || options.batch > 65536)
    throw InputError(fmt::format("a batch can have 1 to 65536 proofs, not {}", options.batch));
  if (options.shard.index >= options.shard.count || options.shard.count > 65536)
    throw InputError(fmt::format("a key has no shard {} of {}; they are numbered from 0, and at most 65536",
                                 options.shard.index, options.shard.count));
  const std::size_t budget = options.memory_budget.value_or(std::numeric_limits<std::size_t>::max());
  const detail::MemoryPlanner<C> planner{key, matrices, options.shard, costs};
  const bool absent = !std::same_as<Matrices, R1cs<typename C::Fr>> && matrices.a.rows() == 0;
  MemoryPlan draft{.matrices = absent ? Placement::absent : Placement::resident}, plan;
  const auto fits = [&] {
    return (plan = planner.completed(draft, budget, options.spare_bytes)).backend_bytes <= budget;
  };
  const auto place = [&](KeyList list) -> Placement& { return draft.lists[static_cast<std::size_t>(list)]; };
  const auto refusal = [&](std::size_t least) {
    return ResourceError(
        fmt::format("a proof with this key needs at least {} ({} bytes), but the memory budget is {} ({} bytes)",
                    format_bytes(least), least, format_bytes(budget), budget));
  };
  if (options.streamed) {
    std::ranges::fill(draft.lists, Placement::streamed);
    if (!options.keep_b_g1) place(KeyList::b_g1) = Placement::absent;
    if (!absent) draft.matrices = Placement::streamed;
    const std::size_t least = planner.completed(draft, 0, 0).backend_bytes;
    if (least > budget) throw refusal(least);
    return planner.completed(draft, std::max(least, budget - std::min(budget, options.spare_bytes)), 0);
  }
  for (unsigned copies = options.copies; copies >= 1; --copies) {
    const auto stores_all = [&](KeyList list) { return planner.copies_of(list, copies) == copies; };
    // B has as many points in G1 as in G2.
    if (std::ranges::none_of(std::array{KeyList::a, KeyList::b_g2, KeyList::l, KeyList::h}, stores_all)) continue;
    draft.copies = copies;
    std::ranges::fill(draft.lists, copies == 1 ? Placement::resident : Placement::precomputed);
    if (!options.keep_b_g1) place(KeyList::b_g1) = Placement::absent;
    for (draft.batch = options.shard.count == 1 ? options.batch : 1; draft.batch >= 1; draft.batch /= 2) {
      if (fits() && planner.has_whole_steps(plan)) return plan;
    }
  }
  draft.batch = 1;
  // Streaming a part can take more room than it frees: a short list needs two chunks, and a matrix its longest row.
  // So the last placement is not always the smallest, and each one that fits is a candidate.
  std::optional<MemoryPlan> best;
  std::size_t least = std::numeric_limits<std::size_t>::max();
  const auto settles = [&] {
    if (!fits()) {
      least = std::min(least, planner.completed(draft, 0, 0).backend_bytes);
      return false;
    }
    if (!best || planner.step_count(plan) < planner.step_count(*best)) best = plan;
    return planner.is_comfortable(plan);
  };
  if (settles()) return plan;
  // H goes first: its sum takes so long that the upload of all chunks but the first is hidden.
  for (Placement* part : {&place(KeyList::b_g1), &place(KeyList::h), &place(KeyList::l), &place(KeyList::a),
                          &place(KeyList::b_g2), &draft.matrices}) {
    if (*part == Placement::absent) continue;
    *part = Placement::streamed;
    if (settles()) return plan;
  }
  if (best) return *best;
  throw refusal(least);
}

}  // namespace grothkit
