// A large circuit is recorded and set up once, and later runs load it.
// Usage: porep [cpu|cuda [LOG_SIZE FOLDER [compare]]]. It makes the two files if the folder lacks them, then loads them
// and proves. With `compare` it times the backend against one that derives from it and counts its MSMs.

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <grothkit/io/bellman.hpp>
#include <grothkit/io/compiled_circuit.hpp>
#include <string>
#include <string_view>

#include "../counting.hpp"
#include "../pick_backend.hpp"
#include "porep.hpp"

using namespace grothkit;
using Curve = Bls12_381;
using Fr = Curve::Fr;

static double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

constexpr std::size_t timed_proofs = 5;

template <BasicBackend B, KeySource Source>
double median_proof_seconds(const B& backend, const Source& key, const Witness<Fr>& witness) {
  const Prover prover{backend, key};
  std::array<double, timed_proofs> times{};
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    prover.prove(witness);
    time = seconds_since(start);
  }
  std::ranges::sort(times);
  return times[timed_proofs / 2];
}

/// Returns whether the derived backend saw every point of the key in every proof.
template <BasicBackend B, KeySource Source>
bool compare_with_derived(const B& backend, const Source& key, const Porep& circuit) {
  WitnessOnly<Fr> cs;
  synthesize(cs, circuit);
  const Counting<B> derived{backend};
  fmt::print("the backend: {:.1f} ms a proof\n", 1000 * median_proof_seconds(backend, key, cs.witness));
  fmt::print("derived from it: {:.1f} ms a proof\n", 1000 * median_proof_seconds(derived, key, cs.witness));
  std::size_t points = 0;
  for (const KeyList list : {KeyList::a, KeyList::b_g2, KeyList::l, KeyList::h})
    points += key.header().padded_size_of(list);
  fmt::print("it saw {} sums a proof, over {} of the key's {} points\n", derived.counts->sums / timed_proofs,
             derived.counts->points / timed_proofs, points);
  return derived.counts->points == timed_proofs * points;
}

template <BasicBackend B>
bool run(const B& backend, unsigned log_size, const std::filesystem::path& folder, bool compare) {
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
  const auto parameters = open_bellman_parameters<Curve>(key_path);
  if (compare) return compare_with_derived(backend, with_circuit(parameters, r1cs), circuit);
  const Prover prover{backend, with_circuit(parameters, r1cs)};
  const auto [proof, inputs] = prover.prove_circuit(circuit);
  fmt::print("{} constraints: {:.2f} s from the files to the first proof\n", r1cs.constraints(), seconds_since(start));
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
        if (argc > 4 && std::string_view{argv[4]} != "compare") throw InputError("only compare may follow FOLDER");
        return run(backend, static_cast<unsigned>(log_size->limbs[0]), argc > 3 ? argv[3] : ".", argc > 4);
      },
      &timeline);
}
