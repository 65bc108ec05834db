// A large circuit is recorded and set up once, and later runs load it.
// Usage: porep [cpu|cuda [LOG_SIZE FOLDER]]. It makes the two files if the folder lacks them, then loads them and
// proves.

#include <chrono>
#include <filesystem>
#include <grothkit/io/bellman.hpp>
#include <grothkit/io/compiled_circuit.hpp>
#include <string>

#include "../pick_backend.hpp"
#include "porep.hpp"

using namespace grothkit;
using Curve = Bls12_381;
using Fr = Curve::Fr;

template <BasicBackend B>
bool run(const B& backend, unsigned log_size, const std::filesystem::path& folder) {
  const Workers& workers = backend.workers();
  const Porep circuit{log_size, SecureRandom{}(), workers};
  const auto circuit_path = folder / fmt::format("porep-{}.gkcc", log_size),
             key_path = folder / fmt::format("porep-{}.params", log_size);
  if (!exists(circuit_path) || !exists(key_path)) {
    create_directories(folder);
    const R1cs<Fr> r1cs = record<Fr>(circuit, workers);
    OutputFile compiled{circuit_path}, key{key_path};
    write_compiled_circuit(compiled, r1cs, circuit.identity(), workers);
    write_bellman_parameters(key, KeyGenerator<Curve, B>{backend, r1cs, Convention::bellman}, workers);
    OutputFile::commit_together({compiled, key});
  }

  const auto start = std::chrono::steady_clock::now();
  const R1cs<Fr> r1cs = [&] {
    const ScopedTimer timer{backend.timeline(), "read circuit"};
    return read_compiled_circuit<Fr>(circuit_path, circuit.identity(), workers);
  }();
  const Prover prover{backend, with_circuit(open_bellman_parameters<Curve>(key_path), r1cs)};
  const auto [proof, inputs] = prover.prove_circuit(circuit);
  fmt::print("{} constraints: {:.2f} s from the files to the first proof\n", r1cs.constraints(),
             std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  return prover.verifier().verify(proof, inputs);
}

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): attaching a sink only allocates
  LineSink progress{stderr};       // a line as each stage ends
  Timeline timeline;
  timeline.attach(progress);
  return run_example(
      argc, argv,
      [&](const auto& backend) {
        const auto log_size = BigInt<1>::parse(argc > 2 ? argv[2] : "16");
        if (!log_size || log_size->limbs[0] > 30) throw InputError("LOG_SIZE must be a number from 16 to 30");
        return run(backend, static_cast<unsigned>(log_size->limbs[0]), argc > 3 ? argv[3] : ".");
      },
      &timeline);
}
