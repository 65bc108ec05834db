// A proof over BW6-761 about a point of BLS12-377. A coordinate is one wire, so a doubling takes four constraints.

#include <fmt/format.h>

#include <cstdio>
#include <exception>
#include <grothkit/grothkit.hpp>

#include "bw6_761.hpp"

using namespace grothkit;
using Curve = Bw6_761;
using Fr = Curve::Fr;

/// "I know a point that this public one is the double of."
struct Half {
  G1Affine<Bls12_377> point{};

  template <ConstraintSystem CS>
  void operator()(CS& cs) const {
    const Fr tangent = point.x.square() * 3 / (point.y + point.y), twice_x = tangent.square() - point.x - point.x;
    const Variable x = cs.allocate(point.x), y = cs.allocate(point.y), xx = cs.allocate(point.x.square());
    const Variable slope = cs.allocate(tangent);
    const Variable out_x = cs.allocate_input(twice_x),
                   out_y = cs.allocate_input(tangent * (point.x - twice_x) - point.y);
    cs.enforce(x, x, xx);
    cs.enforce(slope, y + y, xx + xx + xx);
    cs.enforce(slope, slope, out_x + x + x);
    cs.enforce(slope, x - out_x, out_y + y);
  }
};

int main() try {
  const Cpu backend;
  const Prover prover{backend, setup<Curve>(backend, record<Fr>(Half{}))};
  const G1<Bls12_377> secret = G1<Bls12_377>::generator() * Bls12_377::Fr::random();
  const Proof<Curve> proof = prover.prove_circuit(Half{secret.to_affine()}).proof;

  const G1Affine<Bls12_377> twice = secret.doubled().to_affine();
  const Fr right[] = {twice.x, twice.y}, wrong[] = {twice.x, -twice.y};
  const bool valid = prover.verifier().verify(proof, right);
  fmt::print("{}: half of a point of {}: {}\n", Curve::name, Bls12_377::name, valid ? "valid" : "invalid");
  return valid && !prover.verifier().verify(proof, wrong) ? 0 : 1;
} catch (const std::exception& error) {
  (void)std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
