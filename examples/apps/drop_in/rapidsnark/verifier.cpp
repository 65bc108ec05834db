// It reads the files itself, because `groth16_verify` takes C strings, which hold neither UTF-16 nor a file's name.

#include "key_use.hpp"
#include "program.hpp"

int main(int argc, char** argv) {
  return run_program(argc == 4, "verifier <verification_key.json> <public.json> <proof.json>", [&] {
    using namespace grothkit;
    const Verifier<Bn254> verifier = drop_in::verifier_for(argv[1]);
    const bool valid = verify_files(verifier, argv[2], argv[3]);
    (void)std::fputs(valid ? "Result: Valid proof\n" : "Result: Invalid proof\n", stderr);
    return valid;
  });
}
