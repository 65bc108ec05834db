#pragma once

// Merkle trees over a billion leaves, of which only a few thousand nodes are ever computed.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/filecoin/detail/tree.hpp>
#include <grothkit/filecoin/job.hpp>
#include <map>
#include <random>
#include <utility>
#include <vector>

namespace grothkit::filecoin::detail {

/// Each level maps the first index of a run of equal nodes to their value. A node that no path touches has none of its
/// own.
class ThinTree {
 public:
  using Level = std::map<std::uint64_t, Fr>;

  /// Only the given leaves can be opened. The siblings on their paths are random, since nobody looks below a sibling.
  static ThinTree of_leaves(const Tree& shape, Level leaves, std::mt19937_64& random) {
    ThinTree tree{shape, std::move(leaves)};
    for (std::size_t level = 0; level < shape.levels(); ++level) {
      Level& nodes = tree.levels_[level];
      const std::uint64_t arity = shape.arity(level);
      for (auto next = nodes.begin(); next != nodes.end();) {
        const std::uint64_t parent = next->first / arity;
        for (std::uint64_t i = 0; i < arity; ++i) nodes.try_emplace(parent * arity + i, Fr::random(random));
        tree.hash_children(level, parent);
        next = nodes.lower_bound((parent + 1) * arity);
      }
    }
    return tree;
  }

  /// Each value fills an equal run of leaves, and their number is a power of two. Every leaf can be opened.
  static ThinTree of_runs(const Tree& shape, const std::vector<Fr>& values) {
    ThinTree tree{shape, {}};
    const std::uint64_t run = (std::uint64_t{1} << shape.index_bits) / values.size();
    for (std::size_t i = 0; i < values.size(); ++i) tree.levels_[0][i * run] = values[i];
    for (std::size_t level = 0; level < shape.levels(); ++level) {
      for (const auto& [index, value] : tree.levels_[level]) {
        if (index % shape.arity(level) == 0) tree.hash_children(level, index / shape.arity(level));
      }
    }
    return tree;
  }

  const Fr& node(std::size_t level, std::uint64_t index) const {
    return std::prev(levels_[level].upper_bound(index))->second;
  }

  const Fr& root() const { return node(shape_.levels(), 0); }

  Path open(std::uint64_t leaf) const {
    Path path{root(), node(0, leaf), leaf};
    for (std::size_t level = 0; level < shape_.levels(); ++level) {
      const std::uint64_t own = leaf >> shape_.bits_below(level), first = own - own % shape_.arity(level);
      for (std::uint64_t i = first; i < first + shape_.arity(level); ++i) {
        if (i != own) path.siblings.push_back(node(level, i));
      }
    }
    return path;
  }

 private:
  ThinTree(const Tree& shape, Level leaves) : shape_(shape), levels_(shape.levels() + 1) {
    levels_[0] = std::move(leaves);
  }

  void hash_children(std::size_t level, std::uint64_t parent) {
    std::vector<Fr> children(shape_.arity(level));
    for (std::size_t i = 0; i < children.size(); ++i) children[i] = node(level, parent * children.size() + i);
    levels_[level + 1][parent] = shape_.hash(children);
  }

  Tree shape_;
  std::vector<Level> levels_;
};

}  // namespace grothkit::filecoin::detail
