// Proves on a backend of our own. With fixed blinding, every backend must give the very same proof.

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
  const Cpu cpu;
  WitnessOnly<Fr> cs;
  synthesize(cs, HashChain<Fr>{7});
  for (const Convention convention : {Convention::snarkjs, Convention::bellman}) {
    const ProvingKey<Curve> key = setup<Curve>(cpu, record<Fr>(HashChain<Fr>{}), convention);
    const ProveOptions<Fr> fixed{.blinding = Rerandomization<Fr>{Fr::random(), Fr::random()}};
    const KeyOptions options{.copies = 4};  // Cpu stores them, and Textbook is spared them
    if (Prover{Textbook{}, key, options}.prove(cs.witness, fixed) != Prover{cpu, key, options}.prove(cs.witness, fixed))
      throw Error("the proofs differ");
  }
  fmt::print("the textbook backend and Cpu give the same proofs, in both conventions\n");
} catch (const std::exception& error) {
  (void)std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
