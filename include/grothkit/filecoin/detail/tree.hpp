#pragma once

// The shapes and hashes of a sector's Merkle trees.

#include <cstddef>
#include <grothkit/filecoin/detail/crypto.hpp>
#include <grothkit/filecoin/poseidon.hpp>
#include <span>

namespace grothkit::filecoin::detail {

/// Tree D, over the data, is binary with SHA-256 cut to 254 bits. Trees C and R, over the columns of labels and over
/// the replica, use Poseidon with eight children a node, and with two at the root of a 64 GiB sector.
struct Tree {
  unsigned index_bits = 0;
  bool is_data = false;

  static Tree data(Circuit circuit) { return {circuit.node_bits(), true}; }
  static Tree replica(Circuit circuit) { return {circuit.node_bits(), false}; }

  /// Levels count from the leaves, and each takes some bits of a leaf's index.
  std::size_t levels() const { return is_data ? index_bits : ceil_div(index_bits, 3U); }
  unsigned bits_below(std::size_t level) const {
    return std::min(static_cast<unsigned>(level) * (is_data ? 1 : 3), index_bits);
  }
  unsigned bits_at(std::size_t level) const { return bits_below(level + 1) - bits_below(level); }
  std::size_t arity(std::size_t level) const { return std::size_t{1} << bits_at(level); }

  /// The siblings in a whole path.
  std::size_t siblings() const {
    std::size_t count = 0;
    for (std::size_t level = 0; level < levels(); ++level) count += arity(level) - 1;
    return count;
  }

  Fr hash(std::span<const Fr> children) const {
    if (is_data) return truncated(Message{children[0], children[1]}.sha256());
    return Poseidon::of_arity(children.size())(children);
  }
};

}  // namespace grothkit::filecoin::detail
