// Proves a circom circuit from C++ and prints the proof: prove_circom KEY.zkey WITNESS.wtns

#include <cstdio>
#include <grothkit/grothkit.hpp>
#include <grothkit/io/io.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) throw grothkit::InputError("usage: prove_circom KEY.zkey WITNESS.wtns");
  // [prove]
  using Curve = grothkit::Bn254;
  const grothkit::Cpu backend;  // or grothkit::Cuda, from <grothkit/cuda/cuda.hpp>
  const grothkit::Prover prover{backend, grothkit::open_zkey<Curve>(argv[1])};  // prepares the key once
  const auto witness = grothkit::read_wtns<Curve::Fr>(argv[2]);
  const auto proof = prover.prove(witness);  // already verified
  std::puts(grothkit::to_json(proof).c_str());
  // [prove]
} catch (const std::exception& error) {
  (void)std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
