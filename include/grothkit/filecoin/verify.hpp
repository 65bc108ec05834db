#pragma once

// Checks the bytes that go on chain against a statement, with no vanilla proof.

#include <algorithm>
#include <cstddef>
#include <grothkit/filecoin/detail/challenges.hpp>
#include <grothkit/groth16/verifier.hpp>
#include <grothkit/io/bellman.hpp>
#include <span>
#include <variant>
#include <vector>

namespace grothkit::filecoin {

/// Of one partition's proof. A job's proof is those of its partitions, in order.
inline constexpr std::size_t proof_bytes = 192;

namespace detail {

inline std::vector<Fr> public_values(const SealStatement& statement, std::size_t partition) {
  const Graph graph{statement.circuit(), statement.registered_proof};
  std::vector<Fr> values{replica_id_of(statement), statement.comm_d, statement.comm_r};
  // The index of each path, in the circuit's order, and before the last two the node that the labels are of.
  for (const std::uint64_t node : challenges_of(statement, partition)) {
    values.emplace_back(node);
    for (const std::uint64_t parent : graph.parents(node)) values.emplace_back(parent);
    values.insert(values.end(), 3, Fr{node});
  }
  return values;
}

inline std::vector<Fr> public_values(const PostStatement& statement, std::size_t /*partition*/) {
  const Circuit circuit = statement.circuit();
  std::vector<Fr> values;
  for (std::size_t slot = 0; slot < circuit.sectors(); ++slot) {
    const std::size_t place = std::min(slot, statement.sectors.size() - 1);  // a short partition repeats its last
    const std::vector<std::uint64_t> nodes = challenges_of(statement, place);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      // A WinningPoSt is its sector many times over, with one challenge each.
      if (i == 0 || circuit.kind == Kind::winning) values.push_back(statement.sectors[place].comm_r);
      values.emplace_back(nodes[i]);
    }
  }
  return values;
}

inline std::vector<Fr> public_values(const UpdateStatement& statement, std::size_t partition) {
  return {UpdateShape{statement.circuit()}.first_input(partition), statement.comm_r_old, statement.comm_d_new,
          statement.comm_r_new};
}

}  // namespace detail

/// Without the constant. Throws `InputError` for a statement that the chain would not take.
inline std::vector<Fr> public_values(const Statement& statement, std::size_t partition = 0) {
  detail::require_partition(circuit_of(statement), partition);
  return std::visit(
      [&](const auto& claim) {
        validate(claim);
        return detail::public_values(claim, partition);
      },
      statement);
}

/// Whether all partitions' proofs hold. Throws `InputError` for bytes that are not that many proofs.
[[nodiscard]] inline bool verify(const Verifier<Curve>& verifier, const Statement& statement,
                                 std::span<const std::byte> proof, const Workers& workers = Workers{1}) {
  const Circuit circuit = circuit_of(statement);
  if (proof.size() != circuit.partitions() * proof_bytes)
    throw InputError(fmt::format("a proof of {} has {} bytes, not {}", circuit.name(),
                                 circuit.partitions() * proof_bytes, proof.size()));
  std::vector<char> holds(circuit.partitions());
  workers.for_each(holds.size(), [&](std::size_t k) {
    const auto file = InputFile::from_memory(proof.subspan(k * proof_bytes, proof_bytes),
                                             fmt::format("the proof of partition {}", k));
    holds[k] = verifier.verify(read_bellman_proof<Curve>(file), public_values(statement, k), workers) ? 1 : 0;
  });
  return std::ranges::count(holds, 0) == 0;
}

}  // namespace grothkit::filecoin
