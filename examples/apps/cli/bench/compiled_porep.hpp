#pragma once

// The porep circuit for the benchmarks. It is slow to compile, so it is compiled once, for the systems that they use.

#include <cstdint>
#include <grothkit/core/workers.hpp>
#include <grothkit/curves/bls12_381.hpp>
#include <grothkit/r1cs/proving_assignment.hpp>
#include <grothkit/r1cs/r1cs.hpp>
#include <grothkit/r1cs/witness.hpp>

namespace cli {

struct CompiledPorep {
  using Fr = grothkit::Bls12_381::Fr;

  grothkit::R1cs<Fr> r1cs() const;
  void operator()(grothkit::WitnessOnly<Fr>& cs) const;
  void operator()(grothkit::ProvingAssignment<Fr>& cs) const;

  unsigned log_size;
  std::uint64_t seed;
  grothkit::Workers workers;
};

}  // namespace cli
