#pragma once

// Defines `sample_job` and `sample_job_file`. A proof shows only the paths that are challenged, so a sample draws its
// challenges first, where they do not depend on the trees, and then builds trees around them.

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <grothkit/filecoin/detail/challenges.hpp>
#include <grothkit/filecoin/detail/job_file.hpp>
#include <grothkit/filecoin/detail/thin_trees.hpp>
#include <grothkit/filecoin/sample.hpp>
#include <map>
#include <random>
#include <vector>

namespace grothkit::filecoin {
namespace detail {

inline Bytes32 random_bytes(std::mt19937_64& random) {
  return std::bit_cast<Bytes32>(std::array{random(), random(), random(), random()});
}

/// Below 2^254, as data and labels are.
inline std::vector<Fr> random_nodes(std::size_t count, std::mt19937_64& random) {
  std::vector<Fr> nodes(count);
  for (Fr& node : nodes) node = truncated(random_bytes(random));
  return nodes;
}

/// The data is one node over and over. Challenged nodes have true labels, and their other parents random ones.
inline SealJob sample_seal(Circuit circuit, std::mt19937_64& random) {
  const ThinTree tree_d = ThinTree::of_runs(Tree::data(circuit), random_nodes(1, random));
  SealJob job{{5 + static_cast<std::uint64_t>(circuit.size), 1000 + random() % 1000000, random() % 1000000,
               random_bytes(random), random_bytes(random), tree_d.root()}};
  job.replica_id = replica_id_of(job.statement);
  const Graph graph{circuit, job.statement.registered_proof};
  std::map<std::uint64_t, std::array<std::uint64_t, all_parents>> parents;  // of the challenged nodes
  std::map<std::uint64_t, std::vector<Fr>> labels;
  for (std::size_t k = 0; k < circuit.partitions(); ++k) {
    for (const std::uint64_t node : challenges_of(job.statement, k)) {
      labels[node].resize(circuit.layers());
      for (const std::uint64_t parent : parents[node] = graph.parents(node))
        labels[parent] = random_nodes(circuit.layers(), random);
    }
  }
  const auto labelling = [&](std::uint64_t node, std::size_t layer) {
    Labelling result{{}, layer + 1, node};
    for (std::size_t i = 0; i < label_inputs; ++i) {
      const auto [parent, from] = label_input(layer, i);
      result.inputs.push_back(labels[parents[node][parent]][from]);
    }
    return result;
  };
  // One challenged node can be another's parent, but only in an earlier layer or at a lower index.
  for (std::size_t layer = 0; layer < circuit.layers(); ++layer) {
    for (const auto& [node, unused] : parents)
      labels[node][layer] = label_of(job.replica_id, layer + 1, node, labelling(node, layer).inputs);
  }

  ThinTree::Level columns, replica;
  for (const auto& [node, column] : labels) columns[node] = Poseidon::of_arity(column.size())(column);
  for (const auto& [node, unused] : parents) replica[node] = labels[node].back() + tree_d.node(0, node);
  const ThinTree tree_c = ThinTree::of_leaves(Tree::replica(circuit), columns, random);
  const ThinTree tree_r = ThinTree::of_leaves(Tree::replica(circuit), replica, random);
  job.statement.comm_r = Poseidon::of_arity(2)({tree_c.root(), tree_r.root()});
  const auto column = [&](std::uint64_t node) { return Column{node, labels[node], tree_c.open(node)}; };
  job.partitions.resize(circuit.partitions());
  for (std::size_t k = 0; k < circuit.partitions(); ++k) {
    for (const std::uint64_t node : challenges_of(job.statement, k)) {
      SealChallenge challenge{tree_d.open(node), tree_r.open(node), column(node)};
      for (const std::uint64_t parent : parents[node]) challenge.parents.push_back(column(parent));
      for (std::size_t layer = 0; layer <= circuit.layers(); ++layer)
        challenge.labellings.push_back(labelling(node, std::min(layer, circuit.layers() - 1)));
      job.partitions[k].push_back(std::move(challenge));
    }
  }
  return job;
}

inline PostJob sample_post(Circuit circuit, std::size_t sectors, std::mt19937_64& random, const Workers& workers) {
  PostJob job{
      {static_cast<std::uint64_t>(circuit.size) + (circuit.kind == Kind::window ? 10 : 0), random_nodes(1, random)[0]},
      std::vector<SectorPaths>(sectors)};
  for (std::size_t i = 0; i < sectors; ++i) job.statement.sectors.push_back({16 * i + random() % 16});
  workers.for_each(sectors, [&, seed = random()](std::size_t i) {
    std::mt19937_64 own{seed + i};
    const std::vector<std::uint64_t> nodes = challenges_of(job.statement, i);
    ThinTree::Level leaves;
    for (const std::uint64_t node : nodes) leaves[node] = Fr::random(own);
    const ThinTree tree = ThinTree::of_leaves(Tree::replica(circuit), leaves, own);
    SectorPaths& sector = job.sectors[i] = {Fr::random(own), tree.root()};
    for (const std::uint64_t node : nodes) sector.paths.push_back(tree.open(node));
    job.statement.sectors[i].comm_r = Poseidon::of_arity(2)({sector.comm_c, sector.comm_r_last});
  });
  return job;
}

/// These challenges depend on the new tree, so it must be whole. All nodes that share a factor are made equal.
inline UpdateJob sample_update(Circuit circuit, std::mt19937_64& random) {
  const UpdateShape shape{circuit};
  const std::size_t runs = std::size_t{1} << shape.factor_bits();
  std::vector<Fr> replica = random_nodes(runs, random);
  const std::vector<Fr> data = random_nodes(runs, random);
  const Fr comm_c = Fr::random(random);
  const ThinTree old_tree = ThinTree::of_runs(Tree::replica(circuit), replica);
  const ThinTree tree_d = ThinTree::of_runs(Tree::data(circuit), data);
  UpdateJob job{
      {static_cast<std::uint64_t>(circuit.size), Poseidon::of_arity(2)({comm_c, old_tree.root()}), tree_d.root()}};
  const Fr phi = Poseidon::randomness()({job.statement.comm_d_new, job.statement.comm_r_old});
  for (std::size_t i = 0; i < runs; ++i) replica[i] += data[i] * Poseidon::randomness()({phi, i});
  const ThinTree new_tree = ThinTree::of_runs(Tree::replica(circuit), replica);
  job.statement.comm_r_new = Poseidon::of_arity(2)({comm_c, new_tree.root()});
  for (std::size_t k = 0; k < circuit.partitions(); ++k) {
    UpdatePartition partition{comm_c};
    for (std::uint64_t i = 0; i >> shape.apex_bits() == 0; ++i)
      partition.apex.push_back(tree_d.node(shape.bits_below_apex(), k << shape.apex_bits() | i));
    for (const std::uint64_t node : challenges_of(job.statement, k))
      partition.challenges.push_back({old_tree.open(node), tree_d.open(node), new_tree.open(node)});
    job.partitions.push_back(std::move(partition));
  }
  return job;
}

}  // namespace detail

// NOLINTBEGIN(misc-definitions-in-headers): inline, or compiled by one file
GROTHKIT_FILECOIN_FUNCTION Job sample_job(Circuit circuit, const SampleOptions& options, const Workers& workers) {
  if (options.sectors && circuit.kind != Kind::window) throw InputError("only a WindowPoSt has a number of sectors");
  const std::size_t sectors = options.sectors.value_or(circuit.sectors());
  if (sectors == 0 || sectors > circuit.sectors())
    throw InputError(fmt::format("{} takes 1 to {} sectors, not {}", circuit.name(), circuit.sectors(), sectors));
  std::mt19937_64 random{options.seed};
  if (circuit.kind == Kind::porep) return detail::sample_seal(circuit, random);
  if (circuit.kind == Kind::update) return detail::sample_update(circuit, random);
  return detail::sample_post(circuit, sectors, random, workers);
}

GROTHKIT_FILECOIN_FUNCTION std::string sample_job_file(Circuit circuit, const SampleOptions& options,
                                                       const Workers& workers) {
  Request request = encode(sample_job(circuit, options, workers));
  request.request_id = "sample-" + circuit.name();
  return to_json(request);
}
// NOLINTEND(misc-definitions-in-headers)

}  // namespace grothkit::filecoin
