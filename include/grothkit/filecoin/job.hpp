#pragma once

// A job: a statement, and the "vanilla" proof of it in Merkle paths and labels, which the circuits turn into Groth16.

#include <cstddef>
#include <cstdint>
#include <grothkit/filecoin/statement.hpp>
#include <variant>
#include <vector>

namespace grothkit::filecoin {

struct Path {
  Fr root{}, leaf{};
  std::uint64_t index = 0;
  std::vector<Fr> siblings{};  ///< level by level from the leaf, each from left to right
};

/// A node's label in every layer, and the path of their hash in tree C.
struct Column {
  std::uint64_t node = 0;
  std::vector<Fr> labels{};
  Path path{};
};

/// The labels that one label is the hash of.
struct Labelling {
  std::vector<Fr> inputs{};
  std::uint64_t layer = 0, node = 0;  ///< layers count from 1
};

struct SealChallenge {
  Path data{}, replica{};
  Column own{};
  std::vector<Column> parents{};
  std::vector<Labelling> labellings{};  ///< one for each layer, and the last again
};

struct SealJob {
  SealStatement statement{};
  Fr replica_id{};  ///< as the vanilla proof gives it
  std::vector<std::vector<SealChallenge>> partitions{};
};

struct SectorPaths {
  Fr comm_c{}, comm_r_last{};  ///< the roots of trees C and R, whose hash is comm_r
  std::vector<Path> paths{};
};

struct PostJob {
  PostStatement statement{};
  std::vector<SectorPaths> sectors{};  ///< one for each of the statement's
};

struct UpdateChallenge {
  Path old_replica{}, data{}, new_replica{};
};

struct UpdatePartition {
  Fr comm_c{};
  std::vector<Fr> apex{};  ///< one level of the partition's part of tree D
  std::vector<UpdateChallenge> challenges{};
};

struct UpdateJob {
  UpdateStatement statement{};
  std::vector<UpdatePartition> partitions{};
};

using Job = std::variant<SealJob, PostJob, UpdateJob>;

inline Statement statement_of(const Job& job) {
  return std::visit([](const auto& work) { return Statement{work.statement}; }, job);
}

inline Circuit circuit_of(const Job& job) {
  return std::visit([](const auto& work) { return work.statement.circuit(); }, job);
}

}  // namespace grothkit::filecoin
