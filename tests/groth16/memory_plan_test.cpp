#include <grothkit/cuda/tuning.hpp>
#include <set>

#include "support/backends.hpp"
#include "support/plans.hpp"

using namespace grothkit;

namespace {

/// The bytes that the backend's buffers have peaked at, where it can tell.
template <class B>
std::size_t peak_of(const B& backend) {
  if constexpr (requires { backend.memory(); }) return backend.memory().peak;
  return 0;
}

}  // namespace

BACKEND_TEST_CASE(every_plan, "every memory plan gives the same proof, within its budget", "[plan]") {
  using C = Bn254;
  const test::BitsAndHashes circuit{26};
  const R1cs<C::Fr> r1cs = record<C::Fr>(circuit);
  ProvingAssignment<C::Fr> assignment;
  WitnessOnly<C::Fr> packed;
  circuit(assignment);
  circuit(packed);
  const ProveOptions<C::Fr> fixed{.blinding = ClassicBlinding<C::Fr>{3, 4}};
  for (const Convention convention : {Convention::snarkjs, Convention::bellman}) {
    const ProvingKey<C> key = setup<C>(backend, r1cs, convention);
    const Proof<C> expected = Prover{Cpu{}, key, {.keep_b_g1 = true}}.prove(packed.witness.unpack(), fixed);
    std::set<std::string> seen;
    const auto check = [&](const KeyOptions& options, const MemoryPlan& plan) {
      CAPTURE(test::letters(plan), plan.wire_chunk, plan.h_chunk, plan.matrix_chunk, plan.backend_bytes);
      const B fresh;
      const Prover prover{fresh, key, options};
      CHECK(prover.prove(packed.witness, fixed) == expected);
      CHECK(prover.prove(packed.witness.unpack(), fixed) == expected);
      CHECK(prover.prove(assignment, fixed) == expected);
      CHECK((peak_of(fresh) <= plan.backend_bytes && plan.backend_bytes <= options.memory_budget));
    };
    // Budgets fall until none fits, and the tightest of each placement is tried.
    KeyOptions options{.keep_b_g1 = true, .memory_budget = 8_MiB, .copies = 2};
    MemoryPlan plan = plan_memory(key.header(), key.matrices(), options);
    for (bool fits = true; fits;) {
      KeyOptions tighter = options;
      *tighter.memory_budget -= 1_KiB;
      MemoryPlan next;
      fits = test::error_of<ResourceError>([&] {
               return next = plan_memory(key.header(), key.matrices(), tighter);
             }).empty();
      if ((!fits || test::letters(next) != test::letters(plan)) && seen.insert(test::letters(plan)).second)
        check(options, plan);
      options = tighter;
      plan = next;
    }
    for (const char* placement : {"pppppr", "rrrrrr", "rsrrsr", "ssrssr", "ssssss"}) CHECK(seen.contains(placement));
    const B fresh;
    CHECK_ERROR(ResourceError, "but the memory budget is " + format_bytes(*options.memory_budget),
                Prover{fresh, key, options});
    CHECK_ERROR(ResourceError, "needs at least", Prover{fresh, key, options});
    CHECK(peak_of(fresh) == 0);
  }
}

BACKEND_TEST_CASE(proof_batches, "proofs in batches, and the sums of shards, give the same proofs", "[plan]") {
  using C = Bn254;
  const R1cs<C::Fr> r1cs = record<C::Fr>(test::BitsAndHashes{26});
  std::vector<WitnessOnly<C::Fr>> systems(5);
  for (std::uint32_t i = 0; i < systems.size(); ++i) test::BitsAndHashes{26, i}(systems[i]);
  const std::vector<C::Fr> plain = systems[1].witness.unpack();
  const ProveOptions<C::Fr> fixed{.blinding = ClassicBlinding<C::Fr>{3, 4}};
  for (const Convention convention : {Convention::snarkjs, Convention::bellman}) {
    const ProvingKey<C> key = setup<C>(backend, r1cs, convention);
    const B fresh;
    const Prover alone{Cpu{}, key, {.keep_b_g1 = true}};
    const Prover prover{fresh, key, {.keep_b_g1 = true, .batch = 3}};
    REQUIRE(prover.key().plan().batch == 3);
    std::vector<UploadedWitness<C, B>> uploaded;
    uploaded.reserve(systems.size());
    for (std::size_t i = 0; i < systems.size(); ++i)
      uploaded.push_back(i == 1 ? prover.upload(plain) : prover.upload(systems[i].witness));
    const auto started = prover.start(std::move(uploaded), true);
    for (std::size_t i = 0; i < systems.size(); ++i)
      CHECK(prover.finish(started, i, fixed) == alone.prove(systems[i].witness, fixed));
    CHECK(peak_of(fresh) <= prover.key().plan().backend_bytes);
    CHECK_ERROR(InputError, "has no sum 5", prover.finish(started, 5));
    std::vector<UploadedWitness<C, B>> not_classic;
    not_classic.push_back(prover.upload(plain));
    CHECK_ERROR(InputError, "start with classic = true",
                prover.finish(prover.start(std::exchange(not_classic, {})), 0, fixed));

    ProofSums<C> sums;
    for (Shard shard{0, 3}; shard.index < shard.count; ++shard.index) {
      std::pair<std::size_t, std::size_t> progress;
      const Prover part{backend,
                        key,
                        {.keep_b_g1 = true, .copies = shard.index == 1 ? 2U : 1U, .shard = shard},
                        {.on_progress = [&](std::size_t done, std::size_t all) { progress = {done, all}; }}};
      CHECK((progress.first == progress.second && progress.first > r1cs.wires / 3 &&
             progress.first < 2 * r1cs.wires + 1000));
      std::vector<UploadedWitness<C, B>> one;
      one.push_back(part.upload(systems[0].witness));
      sums += part.start(std::move(one), true).sums();
      CHECK_ERROR(InputError, "gives only sums", part.prove(plain));
    }
    CHECK(assemble(key.header(), sums, ClassicBlinding<C::Fr>{3, 4}) == alone.prove(systems[0].witness, fixed));
  }
}

TEST_CASE("a Filecoin-sized key has a plan for a large card and for a small one", "[plan]") {
  const KeyHeader<Bls12_381> key{.verifying_key = {.ic = std::vector<G1Affine<Bls12_381>>(328)},
                                 .wires = 130'000'000,
                                 .domain_size = std::size_t{1} << 27,
                                 .convention = Convention::bellman,
                                 .a_count = 129'600'000,
                                 .b_count = 33'000'000};
  CHECK(test::letters(plan_memory(key, {}, {.memory_budget = 78_GiB})) == "rarrra");
  const MemoryPlan small = plan_memory(key, {}, {.memory_budget = 15_GiB});
  CHECK(test::letters(small) == "sasssa");
  CHECK(small.host_bytes == 96 * (std::size_t{129'600'000} + 130'000'000 + (1 << 27)) + std::size_t{192} * 33'000'000);
}

TEST_CASE("a budget is refused only if no plan fits, and the refusal names the least", "[plan]") {
  using C = Bn254;
  // Streaming gains nothing on the first's lists, nor on the second's matrices.
  for (const test::SparseInB circuit : {test::SparseInB{3}, test::SparseInB{8000, true}, test::SparseInB{1000}}) {
    CAPTURE(circuit.wires);
    const R1cs<C::Fr> r1cs = record<C::Fr>(circuit);
    const KeyGenerator<C, Cpu> key{Cpu{}, r1cs, Convention::bellman};
    const auto plan_for = [&](std::size_t budget) {
      return plan_memory(key.header(), r1cs, {.memory_budget = budget});
    };
    const std::size_t least = test::least_budget(key.header(), r1cs);
    CHECK_ERROR(ResourceError, fmt::format("({} bytes), but", least), plan_for(least - 1));
    CHECK(plan_for(least).backend_bytes == least);
    CHECK((plan_for(least).matrices == Placement::streamed) == (circuit.wires == 1000));
    for (std::size_t budget = least; budget < 4 * least; budget += least / 64) {
      const MemoryPlan plan = plan_for(budget), tight = plan_for(plan.least_bytes);
      CHECK((plan.backend_bytes <= budget && tight.backend_bytes == plan.least_bytes));
      CHECK((test::letters(tight) == test::letters(plan) && tight.wire_chunk == plan.wire_chunk &&
             tight.h_chunk == plan.h_chunk));
    }
  }
}

TEST_CASE("a plan charges only the copies that are stored", "[plan]") {
  using C = Bn254;
  const KeyHeader<C> large{.verifying_key = {.ic = std::vector<G1Affine<C>>(1)},
                           .wires = 1 << 24,
                           .domain_size = 1 << 24,
                           .a_count = 1 << 24,
                           .b_count = 1 << 24};
  const MemoryPlan capped = plan_memory(large, {}, {.copies = 32}, msm_costs(CudaTuning{}));
  CHECK((capped.copies == 12 && capped.key_bytes == plan_memory(large, {}, {.copies = 12}).key_bytes));
  CHECK(plan_memory(large, {}, {.memory_budget = capped.least_bytes, .copies = 32}, msm_costs(CudaTuning{})).copies ==
        12);

  const Cpu cpu;
  const ProvingKey<C> key = setup<C>(cpu, record<C::Fr>(test::SparseInB{200}), Convention::bellman);
  std::size_t more = 0;
  for (const KeyList list : {KeyList::a, KeyList::b_g2, KeyList::l, KeyList::h}) {
    const std::vector<G1Affine<C>> bases(key.header().padded_size_of(list));
    more += (PreparedBases{cpu, bases, {.copies = 31}}.copies() - 1) * bases.size() *
            (list == KeyList::b_g2 ? sizeof(G2Affine<C>) : sizeof(G1Affine<C>));
  }
  CHECK(Prover{cpu, key, {.copies = 31}}.key().plan().key_bytes == Prover{cpu, key}.key().plan().key_bytes + more);
}
