#pragma once

// From a circuit's name to its matrices, and from a job to its witnesses.

#include <cstddef>
#include <grothkit/core/workers.hpp>
#include <grothkit/filecoin/job.hpp>
#include <grothkit/r1cs/repeated_r1cs.hpp>
#include <grothkit/r1cs/witness.hpp>
#include <span>

namespace grothkit::filecoin {

/// The rows of the circuit's repeated block are recorded and stored once; `expanded()` gives all.
GROTHKIT_FILECOIN_FUNCTION RepeatedR1cs<Fr> matrices_of(Circuit circuit, const Workers& workers = Workers{1});

/// The witness of one partition. Throws `UnsatisfiedError`, with the partition, the challenge and what is wrong there,
/// unless the partition's vanilla proof holds and is of the job's statement.
GROTHKIT_FILECOIN_FUNCTION Witness<Fr> witness_of(const Job& job, std::size_t partition = 0,
                                                  const Workers& workers = Workers{1});

/// The same as a value for every wire. That suits the PoSts, whose witnesses have few bits to pack.
GROTHKIT_FILECOIN_FUNCTION void fill_witness(const Job& job, std::size_t partition, std::span<Fr> wires,
                                             const Workers& workers = Workers{1});

/// Throws what `witness_of` would for the first partition that is wrong, and keeps no witness.
GROTHKIT_FILECOIN_FUNCTION void check(const Job& job, const Workers& workers = Workers{1});

namespace detail {

/// The part of a PoSt's `check` that needs no Poseidon: the job's shape, and that it opens the challenged nodes.
GROTHKIT_FILECOIN_FUNCTION void check_challenges(const Job& job, const Workers& workers);

/// The rest of it, for one sector of a WindowPoSt.
GROTHKIT_FILECOIN_FUNCTION void check_sector(const PostJob& job, std::size_t sector);

}  // namespace detail
}  // namespace grothkit::filecoin
