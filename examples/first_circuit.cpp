// A first circuit: "I know an x with x^3 + x + 5 = 35".

#include "pick_backend.hpp"

using namespace grothkit;
using Curve = Bn254;
using Fr = Curve::Fr;

struct Cube {
  Fr secret;

  template <ConstraintSystem CS>
  void operator()(CS& cs) const {
    const Variable x = cs.allocate(secret, "x");
    const Variable square = cs.allocate(secret * secret, "square");
    const Variable out = cs.allocate_input(secret * secret * secret + secret + 5, "out");
    cs.enforce(x, x, square, "squaring");
    cs.enforce(square, x, out - x - 5, "the equation");
  }
};

int main(int argc, char** argv) {
  return run_example(argc, argv, [](const auto& backend) {
    Checker<Fr> checker;
    synthesize(checker, Cube{3});
    checker.check();  // throws, with the path of the first constraint that fails

    const Prover prover{backend, setup<Curve>(backend, record<Fr>(Cube{}))};
    const auto [proof, inputs] = prover.prove_circuit(Cube{3});
    const bool valid = prover.verifier().verify(proof, inputs);

    fmt::print("x^3 + x + 5 = {}: {}\n", inputs[0].to_string(), valid ? "valid" : "invalid");
    return valid && inputs[0] == Fr{35} && checker.unconstrained().empty();
  });
}
