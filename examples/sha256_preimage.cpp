// "I know a message with this SHA-256 digest", from gadgets.
// Usage: sha256_preimage [cpu|cuda [FOLDER]]. With a folder, it also exports the circuit for snarkjs.

#include <filesystem>
#include <grothkit/io/r1cs.hpp>
#include <grothkit/io/wtns.hpp>
#include <span>
#include <string_view>
#include <vector>

#include "pick_backend.hpp"

using namespace grothkit;
using Curve = Bn254;
using Fr = Curve::Fr;

struct Preimage {
  std::string_view message;

  template <ConstraintSystem CS>
  void operator()(CS& cs) const {
    std::vector<gadgets::Byte<CS>> bytes;
    for (const char c : message) bytes.push_back(gadgets::Byte<CS>::allocate(cs, static_cast<unsigned char>(c)));
    const auto digest = gadgets::sha256(cs, bytes);
    // A digest does not fit one field element, so each half is a public value.
    make_public(cs, pack(cs, std::array{digest[3], digest[2], digest[1], digest[0]}));
    make_public(cs, pack(cs, std::array{digest[7], digest[6], digest[5], digest[4]}));
  }
};

static void export_to(const std::filesystem::path& folder, const Preimage& circuit) {
  Recorder<Fr> recorder;
  synthesize(recorder, circuit);
  OutputFile r1cs{folder / "circuit.r1cs"}, wtns{folder / "witness.wtns"};
  write_r1cs(r1cs, recorder.r1cs());
  write_wtns(wtns, recorder.witness().unpack());
  OutputFile::commit_together({r1cs, wtns});
}

int main(int argc, char** argv) {
  return run_example(argc, argv, [&](const auto& backend) {
    if (argc > 2) export_to(argv[2], Preimage{"abc"});
    const R1cs<Fr> r1cs = record<Fr>(Preimage{"???"});  // the key depends on the message's length alone
    const Prover prover{backend, setup<Curve>(backend, r1cs)};
    const auto [proof, inputs] = prover.prove_circuit(Preimage{"abc"});

    std::string digest;
    for (const Fr& half : inputs)
      digest += fmt::format("{:016x}{:016x}", half.to_int().limbs[1], half.to_int().limbs[0]);
    fmt::print("{} constraints prove a preimage of {}\n", r1cs.constraints(), digest);
    return prover.verifier().verify(proof, inputs) &&
           digest == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
  });
}
