#include <set>

#include "../../examples/porep/porep.hpp"
#include "support/backends.hpp"
#include "support/circuits.hpp"
#include "support/faults.hpp"

using namespace grothkit;

namespace {

/// Mostly bits, with wires that A and B leave out, rows of many terms, and an input after the aux values.
struct BitsAndHashes {
  std::size_t words = 0;
  std::uint32_t seed = 0x12345678;

  template <ConstraintSystem CS>
  void operator()(CS& cs) const {
    auto x = gadgets::Word<CS>::allocate(cs, seed), y = gadgets::Word<CS>::allocate(cs, 0x9abcdef1);
    for (std::size_t i = 0; i < words; ++i) x = std::exchange(y, add(cs, y, bit_xor(cs, x, y.rotated_left(5))));
    make_public(cs, poseidon(cs, std::array{gadgets::Number<CS>{y}}));
  }
};

std::string letters(const MemoryPlan& plan) {
  std::string text;
  for (const KeyList list : {KeyList::a, KeyList::b_g1, KeyList::b_g2, KeyList::l, KeyList::h})
    text += name_of(plan.of(list))[0];
  return text + name_of(plan.matrices)[0];
}

/// The bytes that the backend's buffers have peaked at, where it can tell.
template <class B>
std::size_t peak_of(const B& backend) {
  if constexpr (requires { backend.memory(); }) return backend.memory().peak;
  return 0;
}

}  // namespace

BACKEND_TEST_CASE(every_plan, "every memory plan gives the same proof, within its budget", "[plan]") {
  using C = Bn254;
  const BitsAndHashes circuit{26};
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
      CAPTURE(letters(plan), plan.wire_chunk, plan.h_chunk, plan.matrix_chunk, plan.backend_bytes);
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
      if ((!fits || letters(next) != letters(plan)) && seen.insert(letters(plan)).second) check(options, plan);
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
  const R1cs<C::Fr> r1cs = record<C::Fr>(BitsAndHashes{26});
  std::vector<WitnessOnly<C::Fr>> systems(5);
  for (std::uint32_t i = 0; i < systems.size(); ++i) BitsAndHashes{26, i}(systems[i]);
  const std::vector<C::Fr> plain = systems[1].witness.unpack();
  const ProveOptions<C::Fr> fixed{.blinding = ClassicBlinding<C::Fr>{3, 4}};
  for (const Convention convention : {Convention::snarkjs, Convention::bellman}) {
    const ProvingKey<C> key = setup<C>(backend, r1cs, convention);
    const B fresh;
    const Prover alone{Cpu{}, key, {.keep_b_g1 = true}};
    const Prover prover{fresh, key, {.keep_b_g1 = true, .batch = 3}};
    REQUIRE(prover.key().plan().batch == 3);
    std::vector<UploadedWitness<C, B>> uploaded;
    for (std::size_t i = 0; i < systems.size(); ++i)
      uploaded.push_back(i == 1 ? prover.upload(plain) : prover.upload(systems[i].witness));
    const auto started = prover.start(std::move(uploaded), true);
    for (std::size_t i = 0; i < systems.size(); ++i)
      CHECK(prover.finish(started, i, fixed) == alone.prove(systems[i].witness, fixed));
    CHECK(peak_of(fresh) <= prover.key().plan().backend_bytes);
    CHECK_ERROR(InputError, "has no sum 5", prover.finish(started, 5));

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
  CHECK(letters(plan_memory(key, {}, {.memory_budget = 78_GiB})) == "rarrra");
  const MemoryPlan small = plan_memory(key, {}, {.memory_budget = 15_GiB});
  CHECK(letters(small) == "sasssa");
  CHECK(small.host_bytes == 96 * (std::size_t{129'600'000} + 130'000'000 + (1 << 27)) + std::size_t{192} * 33'000'000);
}

BACKEND_TEST_CASE(packing_on_the_way, "a plain witness of bits proves as its packed form does", "[plan]") {
  using Fr = Bn254::Fr;
  WitnessOnly<Fr> cs;
  BitsAndHashes{130}(cs);
  const std::vector<Fr> plain = cs.witness.unpack();
  const Witness<Fr> packed = Witness<Fr>::pack(plain, 1, Workers{3});
  CHECK((packed.unpack() == plain && packed.wide_count() == cs.witness.wide_count() &&
         packed.bytes() < plain.size() * 2));
  const Prover prover{backend, setup<Bn254>(backend, record<Fr>(BitsAndHashes{130}))};
  const ProveOptions<Fr> fixed{.blinding = Rerandomization<Fr>{3, 4}};
  CHECK(prover.prove(plain, fixed) == prover.prove(packed, fixed));
  CHECK_ERROR(InputError, "constant 1", Witness<Fr>::pack(std::vector<Fr>{2, 1}, 0));
  CHECK_ERROR(InputError, "cannot hold the constant and 2", Witness<Fr>::pack(std::vector<Fr>{1, 1}, 2));
}

// Filecoin's has 99.7% of its wires in A and 25.4% in B, and 2.4, 1.0 and 2.2 terms a row.
TEST_CASE("the porep circuit is satisfied and has Filecoin's shape", "[plan]") {
  using Fr = Bls12_381::Fr;
  const Workers workers{2};
  Recorder<Fr> recorder;
  Porep{20, 1, workers}(recorder);
  const R1cs<Fr> r1cs = recorder.r1cs(workers);
  WitnessOnly<Fr> other;
  Porep{20, 2, workers}(other);
  CHECK_NOTHROW(check_witness(r1cs, recorder.witness(), workers));
  CHECK_NOTHROW(check_witness(r1cs, other.witness, workers));
  CHECK(other.witness.public_values().back() != recorder.witness().public_values().back());

  const auto share = [](std::size_t part, std::size_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  };
  const std::size_t rows = r1cs.constraints();
  CHECK(std::abs(share(rows, 1 << 20) - 0.97) < 0.002);
  CHECK(std::abs(share(other.witness.wide_count(), r1cs.wires) - 0.01) < 0.005);
  CHECK(share(used_wires(r1cs.a, r1cs.wires, workers).count(), r1cs.wires) > 0.947);
  CHECK(std::abs(share(used_wires(r1cs.b, r1cs.wires, workers).count(), r1cs.wires) - 0.254) < 0.05);
  CHECK(share(r1cs.a.terms().size(), rows) >= 2.4);
  CHECK(share(r1cs.b.terms().size(), rows) >= 1.0);
  CHECK(share(r1cs.c.terms().size(), rows) >= 2.2);
  std::size_t padding = 0;
  for (std::size_t row = 0; row < rows; ++row) padding += r1cs.a.row(row).empty() || r1cs.b.row(row).empty() ? 1U : 0U;
  CHECK(padding == 0);
}

#if GROTHKIT_TEST_CUDA
TEST_CASE("any one allocation may fail, and nothing leaks", "[plan][gpu]") {
  test::on_gpu([](const Cuda& backend) {
    // Two steps of the smallest size, since every step has dozens of allocations.
    const auto circuit = []<class CS>(CS& cs) {
      const auto x = gadgets::Word<CS>::allocate(cs, 0x12345678);
      make_public(cs, add(cs, x, x.rotated_left(3)));
    };
    const R1cs<Bn254::Fr> r1cs = record<Bn254::Fr>(circuit);
    const ProvingKey<Bn254> key = setup<Bn254>(backend, r1cs, Convention::bellman);
    std::size_t least = 64_KiB;
    while (!test::error_of<ResourceError>([&] {
              return plan_memory(key.header(), key.matrices(), {.memory_budget = least});
            }).empty())
      least += 256;
    for (const std::size_t budget : {1_GiB, least}) {
      const auto at_rest = [&] {
        backend.release_memory();
        return std::pair{backend.memory().in_use, test::pinned_blocks()};
      };
      // Fails each allocation of `work` in turn, and returns how many it has.
      const auto fail_each = [&](auto work, auto afterwards) {
        const auto before = at_rest();
        for (std::size_t spared = 0;; ++spared) {
          test::fail_allocation_after(spared);
          const std::string error = test::error_of<Error>(work);
          if (!test::stop_failing()) return spared;
          CAPTURE(budget, spared);
          REQUIRE_FALSE(error.empty());
          REQUIRE((at_rest() == before));
          afterwards();
          (void)at_rest();
        }
      };
      CHECK((plan_memory(key.header(), key.matrices(), {.memory_budget = budget}).host_bytes != 0) ==
            (budget == least));
      const auto prepare = [&] { return Prover{backend, key, {.memory_budget = budget}}; };
      CHECK(fail_each(prepare, [] {}) > 10);
      const Prover prover = prepare();
      const auto prove = [&] { return prover.prove_circuit(circuit); };
      CHECK(fail_each(prove, prove) > 30);
    }
  });
}

TEST_CASE("device memory is flat over 200 proofs, and is returned", "[plan][gpu]") {
  test::on_gpu([](const Cuda& backend) {
    auto random = test::generator();
    const auto instance = test::random_instance<Bn254::Fr>(1 << 16, random);
    {
      const Prover prover{backend, setup<Bn254>(backend, instance.r1cs)};
      for (int i = 0; i < 3; ++i) prover.prove(instance.witness);
      const DeviceMemory warm = backend.memory();
      for (int i = 0; i < 200; ++i) prover.prove(instance.witness);
      CHECK((backend.memory().in_use == warm.in_use && backend.memory().held == warm.held && warm.in_use > 16_MiB));
    }
    backend.synchronize();
    CHECK(backend.memory().held == 0);
  });
}
#endif
