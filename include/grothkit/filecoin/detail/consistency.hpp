#pragma once

// The checks of a vanilla proof that no circuit makes: that it opens the nodes which the statement challenges, and that
// the values which it repeats agree. Each throws `UnsatisfiedError`.

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/filecoin/circuits/post.hpp>
#include <grothkit/filecoin/circuits/seal.hpp>
#include <grothkit/filecoin/circuits/update.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace grothkit::filecoin::detail {

/// Puts `place()` in front of what `work` finds wrong.
template <class Place, class Work>
auto naming_place(Place place, Work work) {
  try {
    return work();
  } catch (const UnsatisfiedError& error) {
    throw UnsatisfiedError(fmt::format("{}: {}", place(), error.what()));
  }
}

/// `source` is what the challenge was drawn from.
inline void check_opening(const Path& path, std::uint64_t node, const Fr& root, std::string_view what,
                          std::string_view source, std::string_view root_name) {
  constexpr gadgets::Judge judge;
  judge.expect(
      path.index == node,
      "the path of {} opens node {} in place of {}: it is wrong, or the vanilla proof was not made for this {}", what,
      path.index, node, source);
  judge.expect(path.root == root, "the path of {} has a root that is not the commitment {}", what, root_name);
}

/// A label's inputs repeat its parents' columns. The last labelling is that of the last layer again.
inline void check_labellings(const SealChallenge& challenge) {
  const std::size_t layers = challenge.own.labels.size();
  for (std::size_t k = 0; k <= layers; ++k) {
    const Labelling& labelling = challenge.labellings[k];
    const std::size_t layer = std::min(k, layers - 1);
    bool sound = labelling.layer == layer + 1 && labelling.node == challenge.own.node;
    for (std::size_t i = 0; i < label_inputs; ++i) {
      const auto [parent, from] = label_input(layer, i);
      sound = sound && labelling.inputs[i] == challenge.parents[parent].labels[from];
    }
    gadgets::Judge{}.expect(sound, "the label in layer {} is wrong: its {} proof disagrees with the parents' columns",
                            layer + 1, k == layers ? "encoding" : "labeling");
  }
}

inline void check_consistency(const circuits::Seal& circuit, const Workers& /*workers*/) {
  const SealStatement& statement = circuit.job.statement;
  circuit.judge.expect(circuit.job.replica_id == replica_id_of(statement),
                       "the vanilla proof was not made for miner {} and sector {}: with its ticket and the commitment "
                       "comm_d, they give another replica_id",
                       statement.miner, statement.sector);
  const Graph graph{statement.circuit(), statement.registered_proof};
  const std::vector<std::uint64_t> nodes = challenges_of(statement, circuit.partition);
  const std::vector<SealChallenge>& challenges = circuit.job.partitions[circuit.partition];
  const auto check_column = [&](const Column& column, std::uint64_t node, std::string_view what) {
    check_opening(column.path, node, challenges[0].own.path.root, what, "seed", "comm_c");
    circuit.judge.expect(column.node == node, "{} is of node {} in place of {}", what, column.node, node);
  };
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    naming_place([&] { return circuit.place(i); },
                 [&] {
                   const SealChallenge& challenge = challenges[i];
                   check_opening(challenge.data, nodes[i], statement.comm_d, "the data", "seed", "comm_d");
                   check_opening(challenge.replica, nodes[i], challenges[0].replica.root, "the replica's node", "seed",
                                 "comm_r_last");
                   check_column(challenge.own, nodes[i], "the node's column");
                   const auto parents = graph.parents(nodes[i]);
                   for (std::size_t k = 0; k < all_parents; ++k)
                     check_column(challenge.parents[k], parents[k], fmt::format("the column of parent {}", k));
                 });
  }
}

inline void check_consistency(const circuits::Post& circuit, const Workers& workers) {
  workers.for_each(circuit.job.sectors.size(), [&](std::size_t i) {
    const SectorPaths& sector = circuit.job.sectors[i];
    const std::vector<std::uint64_t> nodes = challenges_of(circuit.job.statement, i);
    naming_place([&] { return circuit.place(i); },
                 [&] {
                   for (std::size_t k = 0; k < nodes.size(); ++k)
                     check_opening(sector.paths[k], nodes[k], sector.comm_r_last, fmt::format("challenge {}", k),
                                   "randomness and sector", "comm_r_last");
                 });
  });
}

/// The circuit follows only the first challenge's path in tree D above the apex. The others' are checked here.
inline void check_consistency(const circuits::Update& circuit, const Workers& /*workers*/) {
  const UpdateStatement& statement = circuit.job.statement;
  const UpdatePartition& partition = circuit.job.partitions[circuit.partition];
  const UpdateChallenge& first = partition.challenges[0];
  const UpdateShape shape = circuit.shape();
  const Tree tree = Tree::data(shape.circuit);
  const std::vector<std::uint64_t> nodes = challenges_of(statement, circuit.partition);
  const auto check_challenge = [&](const UpdateChallenge& challenge, std::uint64_t node) {
    constexpr std::string_view source = "commitment comm_r_new";
    check_opening(challenge.old_replica, node, first.old_replica.root, "the old replica's node", source, "comm_r_old");
    check_opening(challenge.new_replica, node, first.new_replica.root, "the new replica's node", source, "comm_r_new");
    check_opening(challenge.data, node, statement.comm_d_new, "the data", source, "comm_d_new");
    Fr top = challenge.data.leaf;
    for (std::size_t level = 0; level < tree.levels(); ++level) {
      const Fr& sibling = challenge.data.siblings[level];
      top = tree.hash((node >> level & 1) != 0 ? std::array{sibling, top} : std::array{top, sibling});
    }
    circuit.judge.expect(top == statement.comm_d_new, "the path of the data is wrong: it does not lead to comm_d_new");
  };
  for (std::size_t i = 0; i < nodes.size(); ++i)
    naming_place([&] { return circuit.place(i); }, [&] { check_challenge(partition.challenges[i], nodes[i]); });
}

}  // namespace grothkit::filecoin::detail
