// One circuit, proved on a curve of our own and on a shipped one.

#include "../pick_backend.hpp"
#include "compiled.hpp"

using namespace grothkit;

/// "I know two factors of this number, each below 2^32."
struct Factors {
  std::uint32_t p = 0, q = 0;

  template <ConstraintSystem CS>
  void operator()(CS& cs) const {
    const auto first = gadgets::Word<CS>::allocate(cs, p), second = gadgets::Word<CS>::allocate(cs, q);
    cs.enforce(first, second, cs.allocate_input(std::uint64_t{p} * q));
  }
};

template <PairingCurve C, BasicBackend B>
bool prove_on(const B& backend) {
  const Prover prover{backend, setup<C>(backend, record<typename C::Fr>(Factors{}))};
  auto [proof, inputs] = prover.prove_circuit(Factors{641, 6700417});
  const bool valid = prover.verifier().verify(proof, inputs);
  fmt::print("{}: factors of {}: {}\n", C::name, inputs[0].to_string(), valid ? "valid" : "invalid");
  inputs[0] += 1;
  return valid && !prover.verifier().verify(proof, inputs);
}

int main(int argc, char** argv) {
  return run_example(argc, argv,
                     [](const auto& backend) { return prove_on<Bls12_377>(backend) && prove_on<Bn254>(backend); });
}
