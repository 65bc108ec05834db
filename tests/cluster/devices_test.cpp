#include <boost/asio/use_future.hpp>
#include <grothkit/cluster/sharded.hpp>
#include <grothkit/pipeline/engine.hpp>

#include "support/backends.hpp"
#include "support/squares.hpp"

using namespace grothkit;

// On a GPU, the devices are backends of their own on one card.
BACKEND_TEST_CASE(sharded_devices, "a proof sharded over devices equals the unsharded one", "[cluster]") {
  using Fr = Bn254::Fr;
  const test::Squares<Fr> circuit{3, 500};
  const ProveOptions<Fr> fixed{.blinding = ClassicBlinding<Fr>{3, 4}};
  ProvingAssignment<Fr> assignment;
  circuit(assignment);
  for (const Convention convention : {Convention::snarkjs, Convention::bellman, Convention::bellman_on_domain}) {
    const ProvingKey<Bn254> key = setup<Bn254>(backend, record<Fr>(circuit), convention);
    const Proof<Bn254> expected = Prover{backend, key, {.keep_b_g1 = true}}.prove(circuit.witness(), fixed);
    for (const auto& [count, budget] : {std::pair{1U, 1_GiB}, {2U, 1_GiB}, {3U, 1_GiB}, {2U, 170_KiB}}) {
      CAPTURE(convention, count, budget);
      const Prover prover{Sharded{std::vector<B>(count)}, key, {.keep_b_g1 = true, .memory_budget = budget}};
      CHECK((prover.key().plan().host_bytes != 0) == (budget != 1_GiB));
      if (budget == 1_GiB) CHECK(prover.key(count - 1).h().size() == (512 + count - 1) / count);
      CHECK(prover.prove(circuit.witness(), fixed) == expected);
      CHECK(prover.prove(assignment, fixed) == expected);
      CHECK(prover.prove_circuit(circuit, fixed).proof == expected);
      CHECK_ERROR(UnsatisfiedError, "does not satisfy", prover.prove(circuit.wrong_witness()));
    }
  }
  const test::Squares<Fr> tiny{3, 1};  // more shards than points
  CHECK(Prover{Sharded{std::vector<B>(5)}, setup<Bn254>(backend, record<Fr>(tiny))}
            .prove_circuit(tiny)
            .public_values[1] == Fr{9});
  CHECK_ERROR(InputError, "at least one device", Sharded{std::vector<B>{}});
}

BACKEND_TEST_CASE(engine_devices, "an engine proves on two devices, side by side or sharded", "[cluster]") {
  using Fr = Bn254::Fr;
  const ProvingKey<Bn254> source = setup<Bn254>(backend, record<Fr>(test::Squares<Fr>{0, 100}));
  const Verifier<Bn254> verifier{source.verifying_key()};
  const auto check = [&](auto&& engine) {
    const auto key = engine.add_key("squares", source, {.keep = true});
    std::vector<ProofInput<Fr>> group;
    group.reserve(24);
    for (int x = 0; x < 24; ++x) group.emplace_back(test::Squares<Fr>{x, 100}.witness());
    const auto proofs = engine.async_prove(key, std::move(group), boost::asio::use_future).get();
    for (std::size_t x = 0; x < 24; ++x)
      CHECK(verifier.verify(proofs.at(x).proof, std::vector<Fr>{x, pow(Fr{x}, BigInt<2>{{0, 1ULL << 36}})}));
    for (const EngineStatus::Device& device : engine.status().devices) CHECK(device.proofs >= 4);
  };
  const EngineOptions options{.batch_size = 4, .device_budget = 1_GiB};
  check(Engine{std::vector<B>(2), options});
  check(Engine{Sharded{std::vector<B>(2)}, options});
}
