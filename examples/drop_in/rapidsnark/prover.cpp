#include "prover.h"

#include <grothkit/io/output_file.hpp>

#include "../../cli/distinct_paths.hpp"
#include "program.hpp"

int main(int argc, char** argv) {
  return run_program(argc == 5, "prover <circuit.zkey> <witness.wtns> <proof.json> <public.json>", [&] {
    cli::require_distinct({argv[1], argv[2]}, {argv[3], argv[4]});
    grothkit::OutputFile proof_file{argv[3]}, public_file{argv[4]};
    Message message{};
    const auto check = [&](int code) {
      if (code != PROVER_OK) throw grothkit::Error(message.data());
    };
    unsigned long long proof_size = 0, public_size = 0;
    groth16_proof_size(&proof_size);
    check(groth16_public_size_for_zkey_file(argv[1], &public_size, message.data(), message.size()));
    std::string proof(proof_size, '\0'), public_values(public_size, '\0');
    const std::string witness = whole_file(argv[2]);
    check(groth16_prover_zkey_file(argv[1], witness.data(), witness.size(), proof.data(), &proof_size,
                                   public_values.data(), &public_size, message.data(), message.size()));
    proof_file.write(proof.c_str());
    public_file.write(public_values.c_str());
    proof_file.flush();
    public_file.commit();
    proof_file.commit();
    return true;
  });
}
