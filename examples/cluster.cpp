// Two ways to use several ranks: one proof sharded over all of them, and a job's partitions spread over them.
// Usage: mpirun -n 3 cluster [cpu|cuda]. Give each rank its own card, as with `srun --gpus-per-task=1`.

#include <grothkit/cluster/mpi.hpp>
#include <grothkit/cluster/sharded.hpp>

#include "hash_chain.hpp"
#include "pick_backend.hpp"

using namespace grothkit;
using Curve = Bn254;
using Fr = Curve::Fr;
using Circuit = HashChain<Fr>;

/// Each rank holds the whole key and proves every n-th partition. All get the proofs, in order.
template <BasicBackend B>
std::vector<Proof<Curve>> spread(const B& device, const Ranks& ranks, const ProvingKey<Curve>& key, std::size_t count) {
  const auto by_rank = ranks.gather([&] {
    const Prover prover{device, key};
    std::vector<Proof<Curve>> own;
    for (std::size_t i = ranks.index(); i < count; i += ranks.size())
      own.push_back(prover.prove_circuit(Circuit{i}).proof);
    return own;
  });
  std::vector<Proof<Curve>> proofs(count);
  for (std::size_t i = 0; i < count; ++i) proofs[i] = by_rank[i % ranks.size()][i / ranks.size()];
  return proofs;
}

template <BasicBackend B>
bool run_ranks(const B& device) {
  const Ranks ranks = mpi_ranks();
  // In real use every rank opens the same file. Here they all make the same key, from the first rank's trapdoor.
  const auto trapdoor = ranks.gather([] { return std::vector{Trapdoor<Fr>::random()}; })[0][0];
  const ProvingKey<Curve> key = setup<Curve>(device, record<Fr>(Circuit{}), trapdoor);

  const Prover prover{Sharded{device, ranks}, key};  // each rank loads its share of the bases
  const auto [proof, inputs] = prover.prove_circuit(Circuit{7});

  bool valid = prover.verifier().verify(proof, inputs);
  const std::vector<Proof<Curve>> partitions = spread(device, ranks, key, 10);
  for (std::size_t i = 0; i < partitions.size(); ++i) {
    WitnessOnly<Fr> cs;
    Circuit{i}(cs);
    valid &= prover.verifier().verify(partitions[i], cs.witness.public_values());
  }
  if (ranks.index() == 0)
    fmt::print("one sharded proof and 10 partitions on {} ranks: {}\n", ranks.size(), valid ? "valid" : "invalid");
  return valid;
}

int main(int argc, char** argv) {
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  const int status = run_example(argc, argv, [](const auto& device) { return run_ranks(device); });
  // After an error outside the calls of `Ranks`, the others would wait for this rank.
  if (status != 0) MPI_Abort(MPI_COMM_WORLD, status);
  MPI_Finalize();
  return status;
}
