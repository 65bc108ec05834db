#include <grothkit/cuda/detail/wire_split.hpp>
#include <grothkit/cuda/tuning.hpp>
#include <grothkit/io/wtns.hpp>
#include <map>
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

/// Two steps of the smallest size, since on a GPU every step has dozens of allocations. The long rows make streaming
/// all of the key the smallest plan.
struct TwoSteps {
  template <ConstraintSystem CS>
  void operator()(CS& cs) const {
    using Fr = typename CS::Field;
    typename CS::Combination sum;
    sum.add(Fr::one(), cs.allocate_input(Fr{7}));
    for (unsigned i = 0; i < 66; ++i) {
      const Variable bit = cs.allocate(Fr{i % 2});
      cs.enforce(bit, bit, bit);
      sum.add(Fr::one(), bit);
    }
    for (unsigned i = 0; i < 56; ++i) cs.enforce(sum, Variable::one(), sum);
  }
};

/// One wire in 100 is wide, but none near the end. Each has a row, in B for one in 4, or else they share one row of A.
struct SparseInB {
  unsigned wires = 0;
  bool long_row = false;

  template <ConstraintSystem CS>
  void operator()(CS& cs) const {
    using Fr = typename CS::Field;
    typename CS::Combination sum;
    sum.add(Fr::one(), cs.allocate_input(Fr{7}));
    for (unsigned i = 0; i < wires; ++i) {
      const Variable wire = cs.allocate(Fr{i % 100 == 0 && i < wires / 8 * 7 ? i + 2 : i % 3 % 2});
      if (long_row) {
        sum.add(Fr::one(), wire);
      } else if (i % 4 == 0) {
        cs.enforce(Variable::one(), wire, wire);
      } else {
        cs.enforce(wire, Variable::one(), wire);
      }
    }
    if (long_row) cs.enforce(sum, Variable::one(), sum);
  }
};

/// Splits sums with a device's own code, on the host, and records the room that each split asks for.
struct SplittingCpu : Cpu {
  template <Prime F, Group... G>
  friend auto start_split_msm(const SplittingCpu& backend, GatherJob<F> wires, std::size_t skipped,
                              std::size_t most_wide, const MsmOptions& options, std::span<const Affine<G>>... bases) {
    using Kind = typename detail::WireSplit<F>::Kind;
    ((*backend.rooms)[G::index].push_back(most_wide), ...);
    const std::size_t size = std::max({bases.size()...}) / options.copies;
    F value;
    std::uint32_t base = 0, entry = 0;
    wires.out = &value;
    const detail::WireSplit<F> split{wires, skipped, size, options.copies, &base, &entry};
    std::vector<F> ones(size), wide(size);
    std::size_t found = 0;
    for (std::size_t i = 0; i < wires.count; ++i) {
      const Kind kind = split.kind(i);
      split.write(i, kind, 0);
      if (kind == Kind::one) ones.at(entry / 2 / options.copies) = F::one();
      if (kind == Kind::wide) wide.at(base) = value;
      found += kind == Kind::wide ? 1U : 0U;
    }
    CHECK(found <= most_wide);
    return std::pair{grothkit::start_msm(backend, ones, options, bases...),
                     grothkit::start_msm(backend, wide, options, bases...)};
  }

  using Rooms = std::map<unsigned, std::vector<std::size_t>>;  // by group
  std::shared_ptr<Rooms> rooms = std::make_shared<Rooms>();
};

/// The budget that a refusal asks for.
template <class C, class Matrices>
std::size_t least_budget(const KeyHeader<C>& key, const Matrices& matrices) {
  const std::string error =
      test::error_of<ResourceError>([&] { return plan_memory(key, matrices, {.memory_budget = 1}); });
  return std::stoull(error.substr(error.find('(') + 1));
}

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
  CHECK(letters(plan_memory(key, {}, {.memory_budget = 78_GiB})) == "rarrra");
  const MemoryPlan small = plan_memory(key, {}, {.memory_budget = 15_GiB});
  CHECK(letters(small) == "sasssa");
  CHECK(small.host_bytes == 96 * (std::size_t{129'600'000} + 130'000'000 + (1 << 27)) + std::size_t{192} * 33'000'000);
}

TEST_CASE("a budget is refused only if no plan fits, and the refusal names the least", "[plan]") {
  using C = Bn254;
  // Streaming gains nothing on the first's lists, nor on the second's matrices.
  for (const SparseInB circuit : {SparseInB{3}, SparseInB{8000, true}, SparseInB{1000}}) {
    CAPTURE(circuit.wires);
    const R1cs<C::Fr> r1cs = record<C::Fr>(circuit);
    const KeyGenerator<C, Cpu> key{Cpu{}, r1cs, Convention::bellman};
    const auto plan_for = [&](std::size_t budget) {
      return plan_memory(key.header(), r1cs, {.memory_budget = budget});
    };
    const std::size_t least = least_budget(key.header(), r1cs);
    CHECK_ERROR(ResourceError, fmt::format("({} bytes), but", least), plan_for(least - 1));
    CHECK(plan_for(least).backend_bytes == least);
    CHECK((plan_for(least).matrices == Placement::streamed) == (circuit.wires == 1000));
    for (std::size_t budget = least; budget < 4 * least; budget += least / 64) {
      const MemoryPlan plan = plan_for(budget), tight = plan_for(plan.least_bytes);
      CHECK((plan.backend_bytes <= budget && tight.backend_bytes == plan.least_bytes));
      CHECK((letters(tight) == letters(plan) && tight.wire_chunk == plan.wire_chunk && tight.h_chunk == plan.h_chunk));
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
  const ProvingKey<C> key = setup<C>(cpu, record<C::Fr>(SparseInB{200}), Convention::bellman);
  std::size_t more = 0;
  for (const KeyList list : {KeyList::a, KeyList::b_g2, KeyList::l, KeyList::h}) {
    const std::vector<G1Affine<C>> bases(key.header().padded_size_of(list));
    more += (PreparedBases{cpu, bases, {.copies = 31}}.copies() - 1) * bases.size() *
            (list == KeyList::b_g2 ? sizeof(G2Affine<C>) : sizeof(G1Affine<C>));
  }
  CHECK(Prover{cpu, key, {.copies = 31}}.key().plan().key_bytes == Prover{cpu, key}.key().plan().key_bytes + more);
}

TEST_CASE("the count of wide values in a range of wires is a bound, and a close one", "[plan]") {
  using Fr = Bn254::Fr;
  auto random = test::generator();
  for (const std::size_t size : {0U, 1U, 64U, 1000U, 200'000U}) {
    Witness<Fr> pushed;
    for (std::size_t i = 0; i < size % 67; ++i) pushed.push_input(Fr{5});
    for (std::size_t i = 0; i < size; ++i) pushed.push(Fr{i < size - size / 4 && random() % 8 == 0 ? 5U : 1U});
    for (const Witness<Fr>& witness : {pushed, Witness<Fr>::pack(pushed.unpack(), size % 67)}) {
      const detail::WideCounts counts{witness.view(), witness.wide_count()};
      std::vector<std::size_t> before{0};
      for (std::size_t wire = 0; wire < witness.size(); ++wire)
        before.push_back(before.back() + (witness.view().is_bit(wire) ? 0U : 1U));
      CHECK(counts.most_in(0, witness.size()) == before.back());
      for (int i = 0; i < 1000; ++i) {
        const std::size_t first = random() % witness.size(), end = first + 1 + random() % (witness.size() - first);
        const std::size_t exact = before[end] - before[first], bound = counts.most_in(first, end);
        REQUIRE((exact <= bound && bound <= exact + 128));
      }
    }
  }
}

TEST_CASE("a tight plan splits every step of a packed witness's sums", "[plan]") {
  using C = Bn254;
  const SparseInB circuit{4000};
  WitnessOnly<C::Fr> cs;
  circuit(cs);
  const SplittingCpu backend;
  const ProvingKey<C> key = setup<C>(Cpu{}, record<C::Fr>(circuit), Convention::bellman);
  const Prover prover{backend, key, {.memory_budget = least_budget(key.header(), key.matrices())}};
  const std::size_t step = prover.key().plan().wire_chunk, steps = detail::ceil_div(key.header().wires, step);
  REQUIRE(cs.witness.wide_count() > step / 4 / 3);  // more than a step of B could take
  const ProveOptions<C::Fr> fixed{.blinding = Rerandomization<C::Fr>{3, 4}};
  CHECK(prover.prove(cs.witness, fixed) == prover.prove(cs.witness.unpack(), fixed));
  CHECK(((*backend.rooms)[2].size() == steps && (*backend.rooms)[1].size() == 2 * steps));
  CHECK(std::ranges::max((*backend.rooms)[1]) <= step / 100 + 5);
}

TEST_CASE("a witness of mostly -1 is not packed", "[plan]") {
  using Fr = Bn254::Fr;
  const test::ScratchFolder folder;
  for (const Fr& value : {Fr::one(), -Fr::one()}) {
    std::vector<Fr> values(5000, value);
    values[0] = Fr::one();
    OutputFile file{folder / "wtns"};
    write_wtns(file, values);
    file.commit();
    CHECK(is_mostly_bits_wtns<Fr>(folder / "wtns") == (value == Fr::one()));
    CHECK(detail::estimate_wide_scalars(Cpu{}, values) < 50);
  }
}

TEST_CASE("the circuit for failing allocations has the plans that they need", "[plan]") {
  const ProvingKey<Bn254> key = setup<Bn254>(Cpu{}, record<Bn254::Fr>(TwoSteps{}), Convention::bellman);
  const MemoryPlan tight =
      plan_memory(key.header(), key.matrices(), {.memory_budget = least_budget(key.header(), key.matrices())});
  CHECK((letters(tight) == "sassss" && detail::ceil_div(key.header().wires, tight.wire_chunk) == 2));
  const MemoryPlan roomy = plan_memory(key.header(), key.matrices(), {.memory_budget = 1_GiB, .copies = 2, .batch = 2},
                                       msm_costs(CudaTuning{}));
  CHECK((letters(roomy) == "papppr" && roomy.batch == 2));
  CHECK_NOTHROW(Prover{Cpu{}, key}.prove_circuit(TwoSteps{}));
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
    using C = Bn254;
    const TwoSteps circuit;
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
        const std::string error = test::error_of<Error>(work);
        const bool failed = test::stop_failing();
        CAPTURE(spared, error);
        REQUIRE(error.empty() != failed);
        if (!failed) return spared;
        REQUIRE((at_rest() == before));
        afterwards();
        (void)at_rest();
      }
    };
    for (const std::size_t budget : {1_GiB, least_budget(key.header(), key.matrices())}) {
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

template <class Prove>
static void check_flat_over_200(const Cuda& backend, Prove prove) {
  auto random = test::generator();
  const auto instance = test::random_instance<Bn254::Fr>(1 << 16, random);
  {
    const Prover prover{backend, setup<Bn254>(backend, instance.r1cs)};
    const auto memory_after = [&](int proofs) {
      for (int i = 0; i < proofs; ++i) prove(prover, instance.witness);
      backend.synchronize();
      return backend.memory();
    };
    const DeviceMemory warm = memory_after(3), halfway = memory_after(100), last = memory_after(100);
    CAPTURE(halfway.in_use, halfway.held);
    CHECK(warm.in_use > 16_MiB);
    CHECK(last.in_use == warm.in_use);
    CHECK(last.held == warm.held);
  }
  backend.synchronize();
  CHECK(backend.memory().held == 0);
}

TEST_CASE("device memory is flat over 200 proofs, and is returned", "[plan][gpu]") {
  test::on_gpu([](const Cuda& backend) {
    check_flat_over_200(backend, [](const auto& prover, const auto& witness) { prover.prove(witness); });
  });
}

TEST_CASE("device memory is flat over 200 proofs in stages, and is returned", "[plan][gpu]") {
  test::on_gpu([](const Cuda& backend) {
    check_flat_over_200(backend, [](const auto& prover, const auto& witness) {
      std::vector<UploadedWitness<Bn254, Cuda>> uploaded;
      uploaded.push_back(prover.upload(witness));
      prover.finish(prover.start(std::move(uploaded)));
    });
  });
}
#endif
