// bench pairing and bench verify, both on one thread.

#include <algorithm>
#include <grothkit/grothkit.hpp>

#include "dense_circuit.hpp"
#include "field_chain.hpp"
#include "harness.hpp"

namespace cli {

void bench_pairing(const BenchArguments& arguments) {
  using namespace grothkit;
  run_host_bench("pairing", arguments, [&]<class C>(const Bench& bench, const Cpu& /*backend*/, C) {
    constexpr unsigned repeats = 16, chain = 1 << 16;
    const Fq12<C> base = pairing<C>(G1Affine<C>::generator(), G2Affine<C>::generator());
    std::vector<double> multiplications;
    const auto times = bench.measure([&] {
      const auto a = C::Fr::random(), b = C::Fr::random();
      const auto p = (G1<C>::generator() * a).to_affine();
      const auto q = (G2<C>::generator() * b).to_affine();
      const auto factor = C::Fq::random();
      Fq12<C> product = Fq12<C>::one();
      typename C::Fq power;
      const double time = milliseconds_of([&] {
        for (unsigned i = 0; i < repeats; ++i) product *= pairing<C>(p, q);
      });
      const double chained = milliseconds_of([&] { power = multiply_chain(C::Fq::one(), factor, chain); });
      multiplications.push_back(time / repeats / (chained / chain));
      return Sample{time / repeats, product == pow(base, (a * b * repeats).to_int()) && power == pow(factor, chain)};
    });
    bench.report({{"curve", arguments.curve}}, times, {{"fq_multiplications", median_of(multiplications)}});
  });
}

void bench_verify(const BenchArguments& arguments) {
  using namespace grothkit;
  run_host_bench("verify", arguments, [&]<class C>(const Bench& bench, const Cpu& backend, C) {
    using Fr = typename C::Fr;
    const DenseCircuit<Fr> circuit{4};
    const auto r1cs = circuit.r1cs();
    const Prover<C, Cpu> prover{backend, KeyGenerator<C, Cpu>{backend, r1cs}};
    std::vector<std::array<Fr, 4>> witnesses(arguments.proofs);
    std::vector<Claim<C>> claims(arguments.proofs);
    backend.workers().for_each(claims.size(), [&](std::size_t i) {
      circuit.solve(Fr::random(), witnesses[i]);
      claims[i] = {prover.prove(witnesses[i], {.verify = false}), prover.public_values(witnesses[i])};
    });
    const Verifier<C>& verifier = prover.verifier();
    const auto holds = [&](const Claim<C>& claim) { return verifier.verify(claim.proof, claim.inputs); };
    std::vector<Claim<C>> spoilt = claims;
    spoilt.back().proof.c = -spoilt.back().proof.c;
    const bool refuses = !holds(spoilt.back()) && !verifier.verify_batch(spoilt);
    std::vector<double> singly, gains;
    const auto times = bench.measure([&] {
      bool each = false, all = false;
      singly.push_back(milliseconds_of([&] { each = std::ranges::all_of(claims, holds); }));
      const double time = milliseconds_of([&] { all = verifier.verify_batch(claims); });
      gains.push_back(singly.back() / time);
      return Sample{time, each && all && refuses};
    });
    bench.report({{"curve", arguments.curve}, {"proofs", claims.size()}}, times,
                 {{"one_by_one_ms", median_of(singly)}, {"gain", median_of(gains)}});
  });
}

}  // namespace cli
