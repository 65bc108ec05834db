// It reads the files itself, because `groth16_verify` takes C strings, which hold neither UTF-16 nor a file's name.

#include <grothkit/curves/bn254.hpp>
#include <grothkit/groth16/verifier.hpp>
#include <grothkit/io/json.hpp>

#include "program.hpp"

int main(int argc, char** argv) {
  return run_program(argc == 4, "verifier <verification_key.json> <public.json> <proof.json>", [&] {
    using namespace grothkit;
    const Verifier<Bn254> verifier{read_verifying_key_json<Bn254>(argv[1])};
    const Proof<Bn254> proof = read_proof_json<Bn254>(argv[3]);
    const bool valid = verifier.verify(proof, read_public_json<Bn254::Fr>(argv[2]));
    (void)std::fputs(valid ? "Result: Valid proof\n" : "Result: Invalid proof\n", stderr);
    return valid;
  });
}
