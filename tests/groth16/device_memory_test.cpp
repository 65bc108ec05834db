#include <grothkit/cuda/tuning.hpp>

#include "support/backends.hpp"
#include "support/circuits.hpp"
#include "support/faults.hpp"
#include "support/plans.hpp"

using namespace grothkit;

TEST_CASE("the circuit for failing allocations has the plans that they need", "[plan]") {
  const ProvingKey<Bn254> key = setup<Bn254>(Cpu{}, record<Bn254::Fr>(test::TwoSteps{}), Convention::bellman);
  const MemoryPlan tight =
      plan_memory(key.header(), key.matrices(), {.memory_budget = test::least_budget(key.header(), key.matrices())});
  CHECK((test::letters(tight) == "sassss" && detail::ceil_div(key.header().wires, tight.wire_chunk) == 2));
  const MemoryPlan roomy = plan_memory(key.header(), key.matrices(), {.memory_budget = 1_GiB, .copies = 2, .batch = 2},
                                       msm_costs(CudaTuning{}));
  CHECK((test::letters(roomy) == "papppr" && roomy.batch == 2));
  CHECK_NOTHROW(Prover{Cpu{}, key}.prove_circuit(test::TwoSteps{}));
}

#if GROTHKIT_TEST_CUDA
TEST_CASE("any one allocation may fail, and nothing leaks", "[plan][gpu]") {
  test::on_gpu([](const Cuda& backend) {
    using C = Bn254;
    const test::TwoSteps circuit;
    const ProvingKey<C> key = setup<C>(backend, record<C::Fr>(circuit), Convention::bellman);
    const auto at_rest = [&] {
      backend.release_memory();
      return std::pair{backend.memory().in_use, test::pinned_blocks()};
    };
    // Fails each allocation of `work` in turn, and returns how many it has.
    const auto fail_each = [&](auto work, auto afterwards) {
      const auto before = at_rest();
      for (std::size_t spared = 0;; ++spared) {
        test::fail_allocation_after(spared);
        const std::string error = test::error_of<ResourceError>(work);
        const bool failed = test::stop_failing();
        CAPTURE(spared, error);
        REQUIRE(error.empty() != failed);
        if (!failed) return spared;
        REQUIRE((at_rest() == before));
        afterwards();
        (void)at_rest();
      }
    };
    for (const std::size_t budget : {1_GiB, test::least_budget(key.header(), key.matrices())}) {
      CAPTURE(budget);
      const auto prepare = [&] { return Prover{backend, key, {.memory_budget = budget}}; };
      CHECK(fail_each(prepare, [] {}) > 10);
      const Prover prover = prepare();
      const auto prove = [&] { return prover.prove_circuit(circuit); };
      CHECK(fail_each(prove, prove) > 30);
    }

    const auto prepare = [&] { return Prover{backend, key, {.memory_budget = 1_GiB, .copies = 2, .batch = 2}}; };
    CHECK(fail_each(prepare, [] {}) > 10);
    const Prover prover = prepare();
    WitnessOnly<C::Fr> packed;
    ProvingAssignment<C::Fr> assignment;
    circuit(packed);
    circuit(assignment);
    const std::vector<C::Fr> plain = packed.witness.unpack();
    const auto prove_batch = [&] {
      std::vector<UploadedWitness<C, Cuda>> uploaded;
      uploaded.push_back(prover.upload(packed.witness));
      uploaded.push_back(prover.upload(plain));
      const auto started = prover.start(std::move(uploaded));
      return std::pair{prover.finish(started, 0), prover.finish(started, 1)};
    };
    CHECK(fail_each(prove_batch, prove_batch) > 30);
    const auto prove_assignment = [&] { return prover.prove(assignment); };
    CHECK(fail_each(prove_assignment, prove_assignment) > 30);
  });
}

/// `round(prover, witness, i)` makes one proof.
template <class Round>
static void check_flat_over_200(const Cuda& backend, Round round) {
  auto random = test::generator();
  const auto instance = test::random_instance<Bn254::Fr>(1 << 16, random);
  {
    const Prover prover{backend, setup<Bn254>(backend, instance.r1cs)};
    // The driver's pool has been seen to take one more 32 MiB piece just after the first wait, with no more in use. So
    // the warm-up has waits, as the measured proofs do.
    for (int wait = 0; wait < 4; ++wait) {
      for (int i = 0; i < 4; ++i) round(prover, instance.witness, i);
      backend.synchronize();
    }
    const DeviceMemory warm = backend.memory();
    std::string changes;  // tells one late step from steady growth
    std::size_t held = warm.held;
    for (int i = 0; i < 200; ++i) {
      round(prover, instance.witness, i);
      if (i % 25 == 24) backend.synchronize();
      const std::size_t now = backend.memory().held;
      if (std::exchange(held, now) != now) changes += fmt::format("{} at proof {}; ", now, i);
    }
    CAPTURE(changes);
    CHECK(warm.in_use > 16_MiB);
    CHECK(backend.memory().in_use == warm.in_use);
    CHECK(backend.memory().held == warm.held);
  }
  backend.synchronize();
  CHECK(backend.memory().held == 0);
}

TEST_CASE("device memory is flat over 200 proofs, and is returned", "[plan][gpu]") {
  test::on_gpu([](const Cuda&) {
    for (const std::string_view way : {"whole", "in stages", "each in turn"}) {
      CAPTURE(way);
      check_flat_over_200(Cuda{}, [&](const auto& prover, const auto& witness, int i) {
        if (way == "whole" || (way == "each in turn" && i % 2 == 0)) return prover.prove(witness);
        std::vector<UploadedWitness<Bn254, Cuda>> uploaded;
        uploaded.push_back(prover.upload(witness));
        return prover.finish(prover.start(std::move(uploaded)));
      });
    }
  });
}
#endif
