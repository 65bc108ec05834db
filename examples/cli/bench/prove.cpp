#include <grothkit/grothkit.hpp>

#include "dense_circuit.hpp"
#include "harness.hpp"

namespace cli {
namespace {

using namespace grothkit;

template <class F>
std::vector<F> witness_memory(const Cpu& /*backend*/, std::size_t size) {
  return std::vector<F>(size);
}

#if GROTHKIT_CLI_CUDA
template <class F>
PinnedVector<F> witness_memory(const Cuda& /*backend*/, std::size_t size) {
  return PinnedVector<F>(size, PinnedPool{size * sizeof(F) + 1_MiB});
}
#endif

template <class C, class B>
void time_proof(const Bench& bench, const B& backend, unsigned log_size) {
  using Fr = typename C::Fr;
  const std::size_t size = Qap<Fr>{std::size_t{1} << log_size}.domain().size();  // refuses a size too large, up front
  const DenseCircuit<Fr> circuit{size};
  const Prover<C, B> prover = [&] {
    const ScopedTimer timer{backend.timeline(), "setup"};
    const R1cs<Fr> r1cs = [&] {
      const ScopedTimer stage{backend.timeline(), "build circuit"};
      return circuit.r1cs();
    }();
    return Prover{backend, KeyGenerator<C, B>{backend, r1cs}};
  }();
  auto witness = witness_memory<Fr>(backend, size);
  SecureRandom random;
  const auto times = bench.measure([&] {
    {
      const ScopedTimer timer{backend.timeline(), "make witness"};
      circuit.solve(Fr::random(random), witness);
    }
    Proof<C> proof;
    const double time = milliseconds_of([&] { proof = prover.prove(witness); });  // its own check is part of the time
    const ScopedTimer timer{backend.timeline(), "check proof"};
    return Sample{time, prover.verifier().verify(proof, prover.public_values(witness))};
  });
  bench.report(
      {{"curve", bench.arguments().curve}, {"circuit", bench.arguments().circuit}, {"log_size", std::size_t{log_size}}},
      times);
}

}  // namespace

void bench_prove(const BenchArguments& arguments) {
  run_bench("prove", arguments, [&]<class C>(const Bench& bench, const auto& backend, C) {
    for (const unsigned log_size : arguments.log_sizes) time_proof<C>(bench, backend, log_size);
  });
}

}  // namespace cli
