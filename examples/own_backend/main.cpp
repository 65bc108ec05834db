// Sets up and proves on a backend of our own. With a fixed trapdoor and blinding, every backend gives the same proof.

#include <fmt/format.h>

#include <cstdio>
#include <exception>

#include "../hash_chain.hpp"
#include "textbook.hpp"

using namespace grothkit;
using Curve = Bn254;
using Fr = Curve::Fr;

static_assert(ProverBackend<Textbook, Curve>);

int main() try {
  const R1cs<Fr> r1cs = record<Fr>(HashChain<Fr>{});
  const auto trapdoor = Trapdoor<Fr>::random();
  WitnessOnly<Fr> cs;
  synthesize(cs, HashChain<Fr>{7});
  for (const Convention convention : {Convention::snarkjs, Convention::bellman}) {
    const ProveOptions<Fr> fixed{.blinding = Rerandomization<Fr>{Fr::random(), Fr::random()}};
    const KeyOptions options{.copies = 4};  // Cpu stores copies; Textbook has no `shift_copies`, so it gets none
    const auto prove_on = [&](const auto& backend) {
      return Prover{backend, setup<Curve>(backend, r1cs, convention, trapdoor), options}.prove(cs.witness, fixed);
    };
    if (prove_on(Textbook{}) != prove_on(Cpu{})) throw Error("the proofs differ");
  }
  fmt::print("the textbook backend and Cpu give the same proofs, in both conventions\n");
} catch (const std::exception& error) {
  (void)std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
