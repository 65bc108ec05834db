#pragma once

// From a circuit's code to its proof, for `Prover::prove_circuit`.

#include <algorithm>
#include <cstddef>
#include <exception>
#include <grothkit/groth16/assemble.hpp>
#include <grothkit/groth16/explain.hpp>
#include <grothkit/r1cs/proving_assignment.hpp>
#include <grothkit/r1cs/witness.hpp>

namespace grothkit::detail {

/// Runs a circuit under the system that `prover`'s key needs, within `guarded(work)`, and proves it.
template <PairingCurve C, class P, class Circuit, class Guarded>
ProvedStatement<C> prove_circuit(const P& prover, Timeline* timeline, Circuit& circuit,
                                 const ProveOptions<typename C::Fr>& options, Guarded guarded) {
  using Fr = typename C::Fr;
  const KeyHeader<C>& header = prover.key().header();
  const auto fill = [&](auto& cs) {
    const ScopedTimer timer{timeline, "synthesize"};
    cs.reserve({header.domain_size, header.public_count() + 1, header.wires});
    synthesize(cs, circuit);
    prover.key().require_size(cs.size());
  };
  const auto run = [&](auto& cs, const auto& values) -> ProvedStatement<C> {
    guarded([&] { fill(cs); });
    return {prover.prove(values, options), {values.public_values().begin(), values.public_values().end()}};
  };
  ProvingAssignment<Fr> rows;
  if (!prover.key().has_matrices()) return run(rows, rows);
  WitnessOnly<Fr> cs;
  try {
    return run(cs, cs.witness);
  } catch (const UnsatisfiedError&) {
    // Only the constraints can tell a wrong witness from a damaged key, so the circuit runs again with them. One that
    // fails now, or gives other values, tells nothing about the first run.
    guarded([&] {
      try {
        fill(rows);
      } catch (const std::exception&) {
        return;
      }
      const WitnessView<Fr> first = cs.witness.view();
      std::size_t wire = 0;
      const auto is_as_before = [&](const Fr& value) {
        const std::size_t own = wire++;
        return own < first.size && value == first[own];
      };
      if (std::ranges::all_of(rows.inputs, is_as_before) && std::ranges::all_of(rows.aux, is_as_before))
        explain_failure(rows, Workers{1});
    });
    throw;
  }
}

}  // namespace grothkit::detail
