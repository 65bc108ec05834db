#include "prover.h"

#include <array>
#include <filesystem>
#include <grothkit/io/input_file.hpp>
#include <grothkit/io/wtns.hpp>
#include <string>

#include "../../common/outputs.hpp"
#include "program.hpp"

static std::string whole_file(const char* path) {
  const grothkit::InputFile file{path};
  return file.head(file.size());
}

int main(int argc, char** argv) {
  apps::ask_for_one_cuda_queue();
  return run_program(argc == 5, "prover <circuit.zkey> <witness.wtns> <proof.json> <public.json>", [&] {
    apps::require_distinct({argv[1], argv[2]}, {argv[3], argv[4]});
    // The key is read twice, so one from a pipe is kept in memory.
    const bool piped = !std::filesystem::is_regular_file(argv[1]);
    const std::string key = piped ? whole_file(argv[1]) : "";
    const auto with_key = [&](auto from_memory, auto from_file, auto... arguments) {
      std::array<char, 1024> message{};
      const int code = piped ? from_memory(key.data(), key.size(), arguments..., message.data(), message.size())
                             : from_file(argv[1], arguments..., message.data(), message.size());
      if (code != PROVER_OK) throw grothkit::Error(message.data());
    };
    unsigned long long proof_size = 0, public_size = 0;
    groth16_proof_size(&proof_size);
    with_key(groth16_public_size_for_zkey_buf, groth16_public_size_for_zkey_file, &public_size);
    std::string proof(proof_size, '\0'), public_values(public_size, '\0');
    const std::string witness = whole_file(argv[2]);
    const std::size_t wires =
        grothkit::wtns_size<grothkit::Bn254::Fr>(grothkit::InputFile::from_memory(witness, argv[2]));
    apps::ProofFiles files{argv[3], argv[4], wires};
    with_key(groth16_prover, groth16_prover_zkey_file, witness.data(), witness.size(), proof.data(), &proof_size,
             public_values.data(), &public_size);
    files.proof.write(proof.c_str());
    files.public_values.write(public_values.c_str());
    files.commit();
    return true;
  });
}
