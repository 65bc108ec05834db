#pragma once

// The stacked graph of a sealed sector: which nodes' labels each label is the hash of.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <grothkit/filecoin/detail/crypto.hpp>
#include <span>

namespace grothkit::filecoin::detail {

/// A node has six parents in its own layer, from a depth-robust graph, and eight in the layer before, from an expander.
inline constexpr std::size_t near_parents = 6, all_parents = 14;

/// A label hashes so many labels, which cycle through the parents. The first layer has only the near ones.
inline constexpr std::size_t label_inputs = 37;

/// One block of ChaCha with eight rounds and no nonce, which OpenSSL lacks (Bernstein, "ChaCha, a variant of Salsa20").
inline std::array<std::uint64_t, 8> chacha8_block(const Bytes32& key, std::uint32_t block) {
  std::array<std::uint32_t, 16> start{};
  std::memcpy(start.data(), "expand 32-byte k", 16);
  std::memcpy(&start[4], key.data(), key.size());
  start[12] = block;
  std::array<std::uint32_t, 16> x = start;
  for (unsigned round = 0; round < 8; ++round) {
    for (unsigned column = 0; column < 4; ++column) {
      // Even rounds mix the columns of the 4 by 4 state, and odd ones its diagonals.
      const auto word = [&](unsigned row) -> std::uint32_t& { return x[4 * row + (column + row * (round % 2)) % 4]; };
      for (const auto& [first, second] : {std::pair{16, 12}, {8, 7}}) {
        word(3) = std::rotl(word(3) ^ (word(0) += word(1)), first);
        word(1) = std::rotl(word(1) ^ (word(2) += word(3)), second);
      }
    }
  }
  for (std::size_t i = 0; i < x.size(); ++i) x[i] += start[i];
  return std::bit_cast<std::array<std::uint64_t, 8>>(x);
}

/// A type of PoRep's number, padded with zeros, which seeds its graph and its replicas' identities.
inline Bytes32 porep_id(std::uint64_t registered_proof) {
  return std::bit_cast<Bytes32>(std::array<std::uint64_t, 4>{registered_proof});
}

class Graph {
 public:
  Graph(Circuit circuit, std::uint64_t registered_proof)
      : node_bits_(circuit.node_bits()),
        old_rules_(registered_proof < 5),
        near_seed_(Message{std::string_view{"Filecoin_DRSample"}, porep_id(registered_proof)}.sha256()),
        far_keys_(Message{std::string_view{"Filecoin_Feistel"}, porep_id(registered_proof)}.sha256()) {}

  std::array<std::uint64_t, all_parents> parents(std::uint64_t node) const {
    std::array<std::uint64_t, all_parents> found{};
    if (node >= 2) sample_near(node, std::span{found}.first(near_parents));
    for (std::size_t i = 0; i < 8; ++i) found[near_parents + i] = far_parent(8 * node + i);
    return found;
  }

 private:
  /// The node before, and five whose distance is drawn from a random octave, counted in fifths of a node.
  void sample_near(std::uint64_t node, std::span<std::uint64_t> found) const {
    Bytes32 key = near_seed_;
    std::memcpy(&key[28], &node, 4);
    const std::array draws{chacha8_block(key, 0), chacha8_block(key, 1)};
    const std::uint64_t place = 5 * node, octaves = static_cast<std::uint64_t>(std::bit_width(place - 1));
    found[old_rules_ ? 5 : 0] = node - 1;
    for (std::size_t i = 0; i < 5; ++i) {
      const std::uint64_t* const pair = &draws[i / 4][2 * i % 8];
      const std::uint64_t most = std::min(place, std::uint64_t{2} << (pair[0] % octaves));
      const std::uint64_t least = std::max<std::uint64_t>(2, most / 2);
      found[old_rules_ ? i : i + 1] = (place - least - pair[1] % (most - least + 1)) / 5;
    }
  }

  /// Edges are permuted by a Feistel network of even width, again and again until the result is an edge.
  std::uint64_t far_parent(std::uint64_t edge) const {
    const unsigned edge_bits = node_bits_ + 3, half = (edge_bits + 1) / 2;
    const std::uint64_t mask = (std::uint64_t{1} << half) - 1;
    do {
      for (std::size_t round = 0; round < 3; ++round) {
        const Message message{big_endian(edge & mask), big_endian(load<std::uint64_t>(far_keys_, 8 * round))};
        edge = (edge & mask) << half | ((edge >> half ^ big_endian(load<std::uint64_t>(message.blake2b_512()))) & mask);
      }
    } while (edge >> edge_bits != 0);
    return (old_rules_ ? edge & 0xffffffff : edge) / 8;
  }

  unsigned node_bits_;
  bool old_rules_;
  Bytes32 near_seed_, far_keys_;
};

/// `layer` counts from 1.
inline Fr label_of(const Fr& replica_id, std::uint64_t layer, std::uint64_t node, std::span<const Fr> inputs) {
  Message message{replica_id, big_endian(static_cast<std::uint32_t>(layer)), big_endian(node),
                  std::array<std::uint8_t, 20>{}};
  for (const Fr& input : inputs) message.add(input);
  return truncated(message.sha256());
}

/// The parent, and the layer counted from 0, whose label is input `i` of a label in `layer`.
inline std::pair<std::size_t, std::size_t> label_input(std::size_t layer, std::size_t i) {
  const std::size_t parent = i % (layer == 0 ? near_parents : all_parents);
  return {parent, parent < near_parents ? layer : layer - 1};
}

}  // namespace grothkit::filecoin::detail
