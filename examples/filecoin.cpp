// Proves a Filecoin WindowPoSt, from the bytes of a job to the bytes that go on chain: filecoin [cpu|cuda]

#include <grothkit/filecoin/prover.hpp>

#include "pick_backend.hpp"

namespace fc = grothkit::filecoin;

int main(int argc, char** argv) {
  return run_example(argc, argv, [](const auto& backend) {
    // A storage provider has real jobs, and the network's key from fc::ParameterFolder::from_environment().
    const fc::Circuit circuit = fc::Circuit::named("window-2KiB");
    const std::string text = fc::sample_job_file(circuit);
    const auto file = grothkit::InputFile::from_memory(text, "sample");
    const auto key =
        grothkit::setup<fc::Curve>(backend, fc::matrices_of(circuit).expanded(), grothkit::Convention::bellman);

    // [filecoin]
    const fc::Job job = fc::read_job(file);
    fc::Prover prover{backend, fc::circuit_of(job), key};    // keeps the key for any number of jobs
    const std::vector<std::byte> proof = prover.prove(job);  // 192 bytes a partition, already verified

    const grothkit::Verifier<fc::Curve> verifier{key.verifying_key()};
    const bool valid = fc::verify(verifier, fc::statement_of(job), proof);
    // [filecoin]
    fmt::print("{}: {} bytes, {}\n", circuit.name(), proof.size(), valid ? "valid" : "invalid");
    return valid;
  });
}
