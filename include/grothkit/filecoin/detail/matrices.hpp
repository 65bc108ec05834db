#pragma once

// Defines `matrices_of`.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/filecoin/circuits/post.hpp>
#include <grothkit/filecoin/circuits/seal.hpp>
#include <grothkit/filecoin/circuits/update.hpp>
#include <grothkit/filecoin/detail/shapes.hpp>
#include <grothkit/filecoin/synthesis.hpp>
#include <grothkit/r1cs/recorder.hpp>

namespace grothkit::filecoin {
namespace detail {

/// Calls `work(circuit)` with a `BlockCircuit` whose values are all zero, and which does not check them.
template <class Work>
auto with_blank(Circuit circuit, Work work) {
  constexpr gadgets::Judge lenient{false};
  const auto size = static_cast<std::uint64_t>(circuit.size);
  if (circuit.kind == Kind::porep) {
    const SealJob job{{size}, {}, {blank_seal_partition(circuit)}};
    return work(circuits::Seal{job, 0, lenient});
  }
  if (circuit.kind == Kind::update) {
    const UpdateJob job{{size}, {blank_update_partition(circuit)}};
    return work(circuits::Update{job, 0, lenient});
  }
  const PostJob job{{size + (circuit.kind == Kind::window ? 5 : 0), {}, 0, {{}}}, {blank_sector(circuit)}};
  return work(circuits::Post{job, lenient});
}

/// Records the head and one period of blocks.
template <circuits::BlockCircuit Circuit>
RepeatedR1cs<Fr> record_period(const Circuit& circuit, const Workers& workers) {
  Recorder<Fr> cs;
  const auto shared = circuit.head(cs);
  const auto size = [&] {
    return CircuitSize{cs.constraints(), cs.witness().inputs().size(), cs.witness().aux_count()};
  };
  const CircuitSize head = size();
  const std::size_t blocks = circuit.blocks(), period = std::min(shared.drift.period, blocks);
  for (std::size_t i = 0; i < period; ++i) circuit.block(cs, shared, i);
  const CircuitSize block{(size().constraints - head.constraints) / period, (size().inputs - head.inputs) / period,
                          (size().aux - head.aux) / period};
  // Aux wires are numbered after all inputs, those of the blocks that were not recorded too.
  const std::size_t inputs = head.inputs + blocks * block.inputs;
  while (size().inputs < inputs) cs.allocate_input(Fr{});
  R1cs<Fr> stored = cs.r1cs(workers);
  stored.wires = inputs + head.aux + blocks * block.aux;
  const auto narrow = [](std::size_t wires) { return static_cast<std::uint32_t>(wires); };
  const WireShift shift{narrow(shared.drift.first.wire(inputs)), narrow(shared.drift.step * ceil_div(blocks, period)),
                        narrow(shared.drift.step), narrow(inputs + head.aux), narrow(period * block.aux)};
  return {std::move(stored), {head.constraints, head.constraints + blocks * block.constraints, shift}};
}

}  // namespace detail

// NOLINTNEXTLINE(misc-definitions-in-headers): inline, or compiled by one file
GROTHKIT_FILECOIN_FUNCTION RepeatedR1cs<Fr> matrices_of(Circuit circuit, const Workers& workers) {
  RepeatedR1cs<Fr> matrices =
      detail::with_blank(circuit, [&](const auto& blank) { return detail::record_period(blank, workers); });
  // A backend multiplies one period at a time, and a GPU needs a few million rows to be busy.
  const std::size_t periods = (std::size_t{1} << 21) / matrices.period_rows();
  return periods > 1 ? matrices.unrolled(periods, workers) : std::move(matrices);
}

}  // namespace grothkit::filecoin
