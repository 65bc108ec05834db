#pragma once

// The nodes that a statement challenges.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <grothkit/filecoin/detail/graph.hpp>
#include <grothkit/filecoin/poseidon.hpp>
#include <grothkit/filecoin/statement.hpp>
#include <string_view>
#include <vector>

namespace grothkit::filecoin::detail {

inline Fr replica_id_of(const SealStatement& statement) {
  Bytes32 prover{};  // the miner's number in LEB128
  std::size_t size = 0;
  for (std::uint64_t rest = statement.miner; rest != 0; rest >>= 7)
    prover[size++] = static_cast<std::uint8_t>(rest > 0x7f ? rest | 0x80 : rest);
  return truncated(Message{prover, big_endian(statement.sector), statement.ticket, statement.comm_d,
                           porep_id(statement.registered_proof)}
                       .sha256());
}

/// Any node but the first, which has no parents.
inline std::uint64_t challenged_node(const Bytes32& random, std::uint64_t nodes) {
  return std::bit_cast<Fr::Int>(random).divide(nodes - 1) + 1;
}

/// Synthetic PoRep: comm_r fixes a set of challenges at sealing time, and the seed later picks from it.
inline std::uint64_t synthetic_challenge(const Fr& replica_id, const Fr& comm_r, const Bytes32& seed,
                                         std::uint64_t nodes, std::uint32_t set_size, std::uint32_t index) {
  constexpr std::string_view nonce{"synth-porep\0", 12};
  const Bytes32 set_key = Message{replica_id, comm_r}.keyed_blake2b_256("filecoin.io|PoRep|1|Synthetic|1|Generation");
  const Bytes32 pick_key = Message{replica_id, seed}.keyed_blake2b_256("filecoin.io|PoRep|1|Synthetic|1|Selection");
  const auto pick = load<std::uint32_t>(chacha20_block(pick_key, nonce, index / 16), index % 16 * 4) % set_size;
  return challenged_node(load<Bytes32>(chacha20_block(set_key, nonce, pick / 2), pick % 2 * 32), nodes);
}

inline std::vector<std::uint64_t> challenges_of(const SealStatement& statement, std::size_t partition) {
  const Circuit circuit = statement.circuit();
  const Fr replica_id = replica_id_of(statement);
  const auto set_size = static_cast<std::uint32_t>(std::min<std::uint64_t>(circuit.nodes(), 1 << 18));
  std::vector<std::uint64_t> nodes;
  for (std::size_t i = 0; i < circuit.challenges(); ++i) {
    const auto index = static_cast<std::uint32_t>(partition * circuit.challenges() + i);
    nodes.push_back(
        statement.registered_proof >= 10
            ? synthetic_challenge(replica_id, statement.comm_r, statement.seed, circuit.nodes(), set_size, index)
            : challenged_node(Message{replica_id, statement.seed, index}.sha256(), circuit.nodes()));
  }
  return nodes;
}

/// Of the statement's sector at `place`. Only the first version of WindowPoSt counts on across sectors and partitions.
inline std::vector<std::uint64_t> challenges_of(const PostStatement& statement, std::size_t place) {
  const Circuit circuit = statement.circuit();
  const std::uint64_t before =
      statement.registered_proof / 5 == 1 ? statement.partition * circuit.sectors() + place : 0;
  std::vector<std::uint64_t> nodes;
  for (std::uint64_t i = 0; i < circuit.challenges(); ++i) {
    const Message message{statement.randomness, statement.sectors[place].number, before * circuit.challenges() + i};
    nodes.push_back(load<std::uint64_t>(message.sha256()) % circuit.nodes());
  }
  return nodes;
}

/// How SnapDeals cuts up a node's index. From the top: the partition, then the partition's "apex" node in tree D, then
/// the path below that. The top `factor_bits()` bits also choose the factor by which the node's data is encoded.
struct UpdateShape {
  Circuit circuit;

  unsigned partition_bits() const { return static_cast<unsigned>(std::countr_zero(circuit.partitions())); }
  unsigned random_bits() const { return circuit.node_bits() - partition_bits(); }
  unsigned apex_bits() const { return is_tiny() ? 3 : 7; }
  unsigned bits_below_apex() const { return random_bits() - apex_bits(); }
  std::size_t challenges_per_digest() const { return 254 / random_bits(); }
  std::size_t digests() const { return ceil_div(circuit.challenges(), challenges_per_digest()); }

  /// The circuit allows six numbers of bits for the factor, and its first public value says which the network uses.
  static constexpr unsigned options = 6;
  unsigned option_bits(unsigned option) const { return is_tiny() ? 1 : 7 + option; }
  unsigned chosen_option() const { return is_tiny() ? 0 : 3; }
  unsigned factor_bits() const { return option_bits(chosen_option()); }
  std::uint64_t first_input(std::size_t partition) const {
    return partition + (circuit.partitions() << chosen_option());
  }

  bool is_tiny() const { return circuit.size == SectorSize::kib2; }
};

inline std::vector<std::uint64_t> challenges_of(const UpdateStatement& statement, std::size_t partition) {
  const UpdateShape shape{statement.circuit()};
  std::vector<std::uint64_t> nodes;
  Fr::Int bits;
  for (std::size_t i = 0; i < shape.circuit.challenges(); ++i, bits = bits >> shape.random_bits()) {
    if (i % shape.challenges_per_digest() == 0) {
      const Fr index = partition * shape.digests() + i / shape.challenges_per_digest();
      bits = Poseidon::randomness()({statement.comm_r_new, index}).to_int();
    }
    nodes.push_back(partition << shape.random_bits() | bits.limbs[0] % (std::uint64_t{1} << shape.random_bits()));
  }
  return nodes;
}

}  // namespace grothkit::filecoin::detail
