#pragma once

// Decides, before anything is allocated, where each part of a key goes and in what steps a proof takes it.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <grothkit/core/memory_need.hpp>
#include <grothkit/groth16/detail/base_list.hpp>
#include <grothkit/groth16/key_options.hpp>
#include <grothkit/groth16/keys.hpp>
#include <grothkit/msm/options.hpp>
#include <grothkit/msm/prepared_bases.hpp>
#include <grothkit/r1cs/backend_matrix.hpp>
#include <grothkit/r1cs/backend_witness.hpp>
#include <grothkit/r1cs/density.hpp>
#include <limits>
#include <optional>

namespace grothkit {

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

/// Adds up the needs that the parts of a prover report. It knows only which of them are alive together in each stage
/// of protocol.hpp: the sums over the wires, the matrices, the quotient, and the sum over H.
template <PairingCurve C>
class MemoryPlanner {
  using Fr = typename C::Fr;

 public:
  template <class Matrices>
  MemoryPlanner(const KeyHeader<C>& key, const Matrices& matrices, const Shard& shard,
                const std::optional<MsmCosts>& costs)
      : key_(key),
        matrices_{&matrices.a, &matrices.b},
        shard_(shard),
        costs_(costs),
        longest_row_(std::max(matrices.a.longest_row(), matrices.b.longest_row())) {}

  /// What `PreparedBases` stores of a list when it is allowed `most` copies, or with no costs a bound on that.
  unsigned copies_of(KeyList list, unsigned most) const {
    const std::size_t size = key_.padded_size_of(list);
    return costs_ ? useful_copies(Fr::bits, shard_.end(size) - shard_.begin(size), *costs_, most) : most;
  }

  /// Sets the longest steps that fit the budget, or else the shortest, and the sizes that follow.
  MemoryPlan completed(MemoryPlan plan, std::size_t budget, std::size_t spare) const {
    // What stays between proofs. The key has two densities, and an assignment brings two more.
    plan.key_bytes = ntt_table_bytes<Fr>(key_.domain_size) + density_bytes(4, key_.wires) + small_allocations;
    std::size_t loading = 0, per_wire = 0, per_h_point = 0, per_term = 0;
    for (const KeyList list : all_lists) {
      const MemoryNeed need = need_of(list, plan);
      plan.key_bytes += need.kept;
      plan.host_bytes += need.host;
      loading = std::max(loading, need.loading);
      (list == KeyList::h ? per_h_point : per_wire) += need.per_item;
    }
    for (const SparseMatrix<Fr>* matrix : matrices_) {
      const MemoryNeed need = matrix_need(*matrix, plan.matrices == Placement::streamed);
      plan.key_bytes += need.kept;
      plan.host_bytes += need.host;
      per_term = std::max(per_term, need.per_item);  // the two are multiplied one after the other
    }

    const std::size_t scalar = plan.batch * sizeof(Fr), vector = key_.domain_size * scalar,
                      witnesses = plan.batch * witness_bytes<Fr>(key_.wires);
    const auto room = [&](std::size_t held) { return budget - std::min(budget, plan.key_bytes + held); };

    // A stage of sums holds its scalars, `each` bytes for every position of a step, and the MSM's workspace.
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
    const std::size_t wire_sums = sums(witnesses, key_.wires, scalar + per_wire, plan.wire_chunk, plan.wire_workspace);
    const std::size_t h_sum = sums(vector, key_.domain_size, per_h_point, plan.h_chunk, plan.h_workspace);

    const std::size_t rows = witnesses + 2 * vector + matrix_product_bytes<Fr>(key_.domain_size, key_.wires);
    std::size_t least_terms = 0;
    if (per_term != 0) {
      least_terms = std::max(longest_row_, std::size_t{64});
      plan.matrix_chunk = std::max(std::min(room(rows) / per_term, std::size_t{1} << 22), least_terms);
    }
    const std::size_t quotient = 3 * vector;

    plan.backend_bytes =
        plan.key_bytes + std::max({wire_sums, rows + per_term * plan.matrix_chunk, quotient, h_sum, loading});
    plan.least_bytes = plan.key_bytes + std::max({least_sums, rows + per_term * least_terms, quotient, loading});
    return plan;
  }

  /// Whether the steps are long enough. With shorter ones the MSMs lose more time than streaming one more part costs.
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
  /// The step that takes all of a shard's part of a list, even when its ends are rounded outward to multiples of 64.
  std::size_t whole_step(std::size_t size) const { return std::min(size, (size / shard_.count / 64 + 3) * 64); }

  MemoryNeed need_of(KeyList list, const MemoryPlan& plan) const {
    return list_need(plan.of(list), ceil_div(key_.padded_size_of(list), shard_.count),
                     list == KeyList::b_g2 ? sizeof(G2Affine<C>) : sizeof(G1Affine<C>), copies_of(list, plan.copies));
  }

  /// Covers the rounding in the parts' own figures, and the few bytes of counters that some kernels take.
  static constexpr std::size_t small_allocations = 16_KiB;

  const KeyHeader<C>& key_;
  const SparseMatrix<Fr>* matrices_[2];
  Shard shard_;
  std::optional<MsmCosts> costs_;
  std::size_t longest_row_;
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
    // Skips counts that no list would store. B in G1 need not be asked, as it is as long as B in G2.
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
