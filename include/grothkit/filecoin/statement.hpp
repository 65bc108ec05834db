#pragma once

// What a Filecoin proof claims, as the chain knows it. The public values of its partitions follow from this alone.

#include <cstddef>
#include <cstdint>
#include <grothkit/filecoin/circuit.hpp>
#include <variant>
#include <vector>

namespace grothkit::filecoin {

/// That a miner has sealed data with the commitment `comm_d` into a replica with the commitment `comm_r`.
struct SealStatement {
  /// The network's number: 0 to 4 with the old rules for parents, 5 to 9 with the new, 10 to 14 for synthetic PoRep.
  std::uint64_t registered_proof = 0;
  std::uint64_t miner = 0, sector = 0;
  Bytes32 ticket{}, seed{};
  Fr comm_d{}, comm_r{};

  /// Throws `InputError` for a number that names no such proof, as the others' do.
  Circuit circuit() const {
    if (registered_proof >= 15 && registered_proof < 20)
      throw InputError(
          "non-interactive PoRep is not supported: its proof is an aggregate, not a list of Groth16 proofs");
    if (registered_proof >= 20) throw InputError(fmt::format("{} is no registered type of PoRep", registered_proof));
    return {Kind::porep, static_cast<SectorSize>(registered_proof % 5)};
  }
};

/// That a miner still holds some replicas: a WinningPoSt, or one partition of a WindowPoSt.
struct PostStatement {
  struct Sector {
    std::uint64_t number = 0;
    Fr comm_r{};
  };

  /// 0 to 4 for WinningPoSt, 5 to 9 for the first version of WindowPoSt, and 10 to 14 for today's.
  std::uint64_t registered_proof = 0;
  Fr randomness{};
  std::uint32_t partition = 0;
  std::vector<Sector> sectors{};  ///< in ascending order

  Circuit circuit() const {
    if (registered_proof >= 15) throw InputError(fmt::format("{} is no registered type of PoSt", registered_proof));
    return {registered_proof < 5 ? Kind::winning : Kind::window, static_cast<SectorSize>(registered_proof % 5)};
  }
};

/// That new data has been encoded into a replica that held none.
struct UpdateStatement {
  std::uint64_t registered_proof = 0;  ///< 0 to 4
  Fr comm_r_old{}, comm_d_new{}, comm_r_new{};

  Circuit circuit() const {
    if (registered_proof >= 5) throw InputError(fmt::format("{} is no registered type of SnapDeals", registered_proof));
    return {Kind::update, static_cast<SectorSize>(registered_proof)};
  }
};

using Statement = std::variant<SealStatement, PostStatement, UpdateStatement>;

inline Circuit circuit_of(const Statement& statement) {
  return std::visit([](const auto& claim) { return claim.circuit(); }, statement);
}

/// Throws `InputError` for a statement that the chain would not take, whatever the proof.
inline void validate(const SealStatement& statement) {
  (void)statement.circuit();
  if (statement.seed == Bytes32{} || statement.comm_d.is_zero() || statement.comm_r.is_zero())
    throw InputError("the seed, comm_d and comm_r of a PoRep must not be zero");
}

inline void validate(const PostStatement& statement) {
  const Circuit circuit = statement.circuit();
  const auto& sectors = statement.sectors;
  if (circuit.kind == Kind::winning && sectors.size() != 1)
    throw InputError(fmt::format("a WinningPoSt takes one sector, not {}", sectors.size()));
  if (sectors.empty() || sectors.size() > circuit.sectors())
    throw InputError(
        fmt::format("{} takes 1 to {} sectors, not {}", circuit.name(), circuit.sectors(), sectors.size()));
  if (circuit.kind == Kind::winning && statement.partition != 0)
    throw InputError(fmt::format("a WinningPoSt has no partition {}", statement.partition));
  for (std::size_t i = 1; i < sectors.size(); ++i) {
    if (sectors[i].number <= sectors[i - 1].number)
      throw InputError(fmt::format("sector {} follows sector {}, but the chain takes each once, in ascending order",
                                   sectors[i].number, sectors[i - 1].number));
  }
}

inline void validate(const UpdateStatement& statement) { (void)statement.circuit(); }

namespace detail {

inline void require_partition(Circuit circuit, std::size_t partition) {
  if (partition >= circuit.partitions())
    throw InputError(fmt::format("there is no partition {}: a job of {} has {}, numbered from 0", partition,
                                 circuit.name(), circuit.partitions()));
}

}  // namespace detail
}  // namespace grothkit::filecoin
