#pragma once

// Defines `witness_of`, `fill_witness` and the checks. Each block is made apart, on any thread.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <grothkit/filecoin/detail/consistency.hpp>
#include <grothkit/filecoin/detail/shapes.hpp>
#include <grothkit/filecoin/synthesis.hpp>
#include <grothkit/r1cs/r1cs.hpp>
#include <span>
#include <utility>
#include <vector>

namespace grothkit::filecoin {
namespace detail {

/// Takes the values of a circuit's head, and then from many threads those of blocks `first` to `end`, which are alike.
struct WitnessSink {
  std::function<void(Witness<Fr>& head, std::size_t blocks)> head;
  std::function<void(Witness<Fr>& block, std::size_t first, std::size_t end)> blocks;
};

template <circuits::BlockCircuit Circuit>
void make_blocks(const Circuit& circuit, const Workers& workers, const WitnessSink& sink) {
  check_consistency(circuit, workers);
  WitnessOnly<Fr> head;
  const auto shared = naming_place([&] { return circuit.place(0); }, [&] { return circuit.head(head); });
  sink.head(head.witness, circuit.blocks());
  std::size_t distinct = circuit.blocks();
  if constexpr (requires { circuit.distinct_blocks(); }) distinct = circuit.distinct_blocks();
  // A task takes several blocks where there are many, to reuse its memory.
  workers.for_ranges(distinct, distinct / (32 * workers.threads()), [&](std::size_t i, std::size_t end) {
    for (WitnessOnly<Fr> cs; i < end; ++i, cs.clear()) {
      naming_place([&] { return circuit.place(i); },
                   [&] {
                     circuit.block(cs, shared, i);
                     // Last, so that a wrong column is named as such, and not as a label that disagrees with it.
                     if constexpr (std::same_as<Circuit, circuits::Seal>)
                       check_labellings(circuit.job.partitions[circuit.partition][i]);
                   });
      sink.blocks(cs.witness, i, i + 1 == distinct ? circuit.blocks() : i + 1);
    }
  });
}

inline void make_blocks(const Job& job, std::size_t partition, const Workers& workers, const WitnessSink& sink) {
  require_shape(job);
  require_partition(circuit_of(job), partition);
  if (const auto* seal = std::get_if<SealJob>(&job))
    return make_blocks(circuits::Seal{*seal, partition}, workers, sink);
  if (const auto* post = std::get_if<PostJob>(&job)) return make_blocks(circuits::Post{*post}, workers, sink);
  make_blocks(circuits::Update{std::get<UpdateJob>(job), partition}, workers, sink);
}

}  // namespace detail

// NOLINTBEGIN(misc-definitions-in-headers): inline, or compiled by one file
GROTHKIT_FILECOIN_FUNCTION Witness<Fr> witness_of(const Job& job, std::size_t partition, const Workers& workers) {
  Witness<Fr> whole;
  std::vector<Witness<Fr>> parts;
  const auto take_head = [&](Witness<Fr>& head, std::size_t blocks) {
    whole = std::move(head);
    parts.resize(blocks);
  };
  const auto take_blocks = [&](Witness<Fr>& block, std::size_t first, std::size_t end) {
    std::fill(parts.data() + first + 1, parts.data() + end, block);
    parts[first] = std::exchange(block, {});
  };
  detail::make_blocks(job, partition, workers, {take_head, take_blocks});
  std::size_t wide = whole.wide_count();
  for (const Witness<Fr>& part : parts) wide += part.wide_count();
  whole.reserve(whole.aux_count() + parts.size() * parts[0].aux_count(), wide);
  for (Witness<Fr>& part : parts) whole.append(std::exchange(part, {}));
  return whole;
}

GROTHKIT_FILECOIN_FUNCTION void fill_witness(const Job& job, std::size_t partition, std::span<Fr> wires,
                                             const Workers& workers) {
  Witness<Fr> head;
  std::size_t blocks = 0;
  const auto take_head = [&](Witness<Fr>& made, std::size_t count) {
    head = std::move(made);
    blocks = count;
  };
  // All blocks have one size, so each knows its place: among the inputs, and among the aux wires after all inputs.
  const auto take_blocks = [&](Witness<Fr>& block, std::size_t first, std::size_t end) {
    const std::size_t own_inputs = block.public_values().size(), own_aux = block.aux_count();
    const std::size_t inputs = head.inputs().size() + blocks * own_inputs, aux_start = inputs + head.aux_count();
    grothkit::detail::require_witness_size(wires.size(), aux_start + blocks * own_aux, "the circuit");
    if (first == 0) {
      head.unpack(0, wires.first(head.inputs().size()));
      head.unpack(head.inputs().size(), wires.subspan(inputs, head.aux_count()));
    }
    workers.for_each(end - first, [&](std::size_t copy) {
      block.unpack(1, wires.subspan(head.inputs().size() + (first + copy) * own_inputs, own_inputs));
      block.unpack(1 + own_inputs, wires.subspan(aux_start + (first + copy) * own_aux, own_aux));
    });
  };
  detail::make_blocks(job, partition, workers, {take_head, take_blocks});
}

GROTHKIT_FILECOIN_FUNCTION void check(const Job& job, const Workers& workers) {
  const auto ignore = [](const auto&... /*parts*/) {};
  workers.for_each(circuit_of(job).partitions(),
                   [&](std::size_t partition) { detail::make_blocks(job, partition, workers, {ignore, ignore}); });
}

GROTHKIT_FILECOIN_FUNCTION void detail::check_challenges(const Job& job, const Workers& workers) {
  require_shape(job);
  check_consistency(circuits::Post{std::get<PostJob>(job)}, workers);
}

GROTHKIT_FILECOIN_FUNCTION void detail::check_sector(const PostJob& job, std::size_t sector) {
  const circuits::Post circuit{job};
  WitnessOnly<Fr> cs;
  naming_place([&] { return circuit.place(sector); }, [&] { circuit.block(cs, circuit.head(cs), sector); });
}
// NOLINTEND(misc-definitions-in-headers)

}  // namespace grothkit::filecoin
