// The public stages, called as a prover of one's own would call them.

#include "support/backends.hpp"
#include "support/plans.hpp"
#include "support/remote.hpp"

using namespace grothkit;

namespace {

/// One circuit as each kind of input, with a key and the proof that `Prover` gives.
struct StageCase {
  using Fr = Bn254::Fr;

  explicit StageCase(Convention convention) : key(key_of(convention)) {
    circuit(packed);
    circuit(assignment);
    plain = packed.witness.unpack();
    expected = Prover{Cpu{}, key_of(original_of(convention)), {.keep_b_g1 = true}}.prove(plain, {blinding});
  }

  ProvingKey<Bn254> key_of(Convention convention) const {
    return setup<Bn254>(Cpu{}, record<Fr>(circuit), convention, {7, 13, 17, 19, 23});
  }

  test::BitsAndHashes circuit{26};
  ProvingKey<Bn254> key;
  Blinding<Fr> blinding = ClassicBlinding<Fr>{3, 4};
  WitnessOnly<Fr> packed;
  ProvingAssignment<Fr> assignment;
  std::vector<Fr> plain;
  Proof<Bn254> expected;
};

template <class B>
BackendFill<Bn254::Fr, B> fill_with(const std::vector<Bn254::Fr>& values, Repeats repeats = {}) {
  using Fr = Bn254::Fr;
  return {[&](const B& backend, SpanOf<B, Fr> wires) { backend.template upload_async<Fr>(values, wires); }, repeats};
}

}  // namespace

BACKEND_TEST_CASE(stages_by_hand, "the stages give the prover's proof for any input, form and plan", "[groth16]") {
  for (const Convention convention :
       {Convention::snarkjs, Convention::bellman, Convention::snarkjs_on_domain, Convention::bellman_on_domain}) {
    const StageCase one{convention};
    for (const KeyOptions& options : {KeyOptions{.keep_b_g1 = true}, KeyOptions{.keep_b_g1 = true, .copies = 2},
                                      KeyOptions{.keep_b_g1 = true, .streamed = true}}) {
      const PreparedKey<Bn254, B> key{backend, one.key, options};
      CAPTURE(convention, test::letters(key.plan()));
      const auto prove = [&](UploadedWitness<Bn254, B> witness) {
        const auto [b, a, l] = start_sums<KeyList::b_g2, KeyList::a, KeyList::l>(backend, key, witness);
        const auto [b_g1] = start_sums<KeyList::b_g1>(backend, key, witness);
        auto values = key.evaluate(backend, std::move(witness));
        key.qap().quotient(backend, values);
        const G1<Bn254> h = start_h_sum(backend, key, std::move(values)).get();
        return assemble(key.header(), {a.get(), l.get(), h, b.get(), b_g1.get()}, one.blinding);
      };
      CHECK(prove(key.upload(backend, one.plain)) == one.expected);
      CHECK(prove(key.upload(backend, one.packed.witness)) == one.expected);
      CHECK(prove(key.upload(backend, one.assignment)) == one.expected);
      CHECK(prove(key.upload(backend, fill_with<B>(one.plain))) == one.expected);
    }
  }
}

BACKEND_TEST_CASE(late_h, "a proof that waits for H last is the same, and is checked with it", "[groth16]") {
  const StageCase one{GENERATE(Convention::snarkjs, Convention::bellman_on_domain)};
  const Prover prover{backend, one.key, {.keep_b_g1 = true}};
  std::vector<UploadedWitness<Bn254, B>> witnesses;
  witnesses.push_back(prover.upload(one.plain));
  const auto started = prover.start(std::move(witnesses), true);
  const auto early = started.sums_before_h();
  const auto finish = [&](const LateSum<Bn254>& wait_for_h, bool verify) {
    return detail::finish_with_late_h(one.key.header(), prover.verifier(), early.first, wait_for_h,
                                      started.public_values(), {one.blinding, verify}, Workers{1}, nullptr);
  };
  CHECK(finish(early.second, true) == one.expected);
  CHECK(finish(early.second, false) == one.expected);
  CHECK_THROWS_AS(finish([&] { return early.second().doubled(); }, true), UnsatisfiedError);
  CHECK_THROWS_WITH(finish([]() -> G1<Bn254> { throw InputError("no sum"); }, true),
                    "no sum");  // and no word of the key
}

BACKEND_TEST_CASE(repeating_wires, "a witness gives the same proof whatever is said of its repeats", "[groth16]") {
  using Fr = Bn254::Fr;
  // From block 40 on the blocks are alike. Of a block's three wires, A and B each leave out one.
  const auto circuit = [](auto& cs) {
    for (unsigned block = 0; block < 400; ++block) {
      const Fr x = pow(Fr{7}, 90 + std::min(block, 40U));
      const Variable first = cs.allocate(x), second = cs.allocate(x + Fr::one());
      cs.enforce(first, second, cs.allocate(x * (x + Fr::one())));
    }
  };
  WitnessOnly<Fr> cs;
  circuit(cs);
  const std::vector<Fr> plain = cs.witness.unpack();
  const ProveOptions<Fr> fixed{Rerandomization<Fr>{3, 4}};
  for (const Convention convention : {Convention::snarkjs, Convention::bellman}) {
    const ProvingKey<Bn254> key = setup<Bn254>(Cpu{}, record<Fr>(circuit), convention);
    const Proof<Bn254> expected = Prover{Cpu{}, key}.prove(plain, fixed);
    for (const KeyOptions& options :
         {KeyOptions{}, KeyOptions{.copies = 2}, KeyOptions{.memory_budget = 384_KiB, .streamed = true}}) {
      const Prover prover{backend, key, options};
      REQUIRE((prover.key().plan().wire_chunk < plain.size()) == options.streamed);
      for (const Repeats repeats : {Repeats{121, 3}, {121, 6}, {0, 3}, {121, 5}, {5000, 3}, {9, ~std::size_t{0}}}) {
        CAPTURE(convention, options.streamed, repeats.first, repeats.period);
        std::vector<UploadedWitness<Bn254, B>> batch;
        batch.push_back(prover.key().upload(backend, fill_with<B>(plain, repeats)));
        const auto started = prover.start(std::move(batch));
        CHECK(prover.finish(started, 0, fixed) == expected);
      }
    }
  }
}

TEST_CASE("repeats among wires become repeats among a list's scalars", "[groth16]") {
  using Fr = Bn254::Fr;
  const WitnessView<Fr> wires{nullptr, 1000};
  Bitmap used;
  for (std::size_t wire = 0; wire < wires.size; ++wire) used.push_back(wire % 5 < 2);
  const Density<Cpu> density{Cpu{}, used};
  const auto found = [&](const Density<Cpu>* list, Repeats repeats, std::size_t low) {
    const Repeats own = detail::ListScalars<Fr, Cpu>{{&wires, 1}, list, {}, nullptr, repeats}.repeats_from(low);
    return std::pair{own.first, own.period};
  };
  using Pair = std::pair<std::size_t, std::size_t>;
  CHECK(found(nullptr, {100, 5}, 30) == Pair{70, 5});
  CHECK(found(nullptr, {100, 5}, 300) == Pair{0, 5});
  CHECK(found(&density, {100, 5}, 0) == Pair{52, 2});  // 52 of the first 128 wires are in the list
  CHECK(found(&density, {100, 20}, 0).second == 0);
  CHECK(found(&density, {}, 0).second == 0);
}

BACKEND_TEST_CASE(lists_as_arrays, "a resident key's lists give the same proof as arrays", "[groth16]") {
  using Fr = Bn254::Fr;
  const StageCase one{GENERATE(Convention::bellman, Convention::bellman_on_domain)};
  const PreparedKey<Bn254, B> key{backend, one.key, {.keep_b_g1 = true}};
  const auto prove = [&](const BufferOf<B, Fr>& witness, const std::optional<Densities<B>>& densities,
                         Evaluations<Fr, B> values) {
    if (!densities) throw Error("a bellman key has no densities");
    const auto in_b = densities->b.template select<Fr>(backend, witness);
    key.qap().quotient(backend, values);
    const ProofSums<Bn254> sums{msm(backend, key.a(), densities->a.template select<Fr>(backend, witness)),
                                msm(backend, key.l(), witness), msm(backend, key.h(), values.a),
                                msm(backend, key.b_g2(), in_b), msm(backend, key.b_g1(), in_b)};
    return assemble(key.header(), sums, one.blinding);
  };
  const auto resident = to_backend(backend, one.plain);
  CHECK(prove(resident, key.densities(), key.evaluate(backend, resident)) == one.expected);
  const auto uploaded = key.upload(backend, one.assignment);
  CHECK(prove(uploaded.witness, uploaded.densities, key.evaluations(backend, one.assignment)) == one.expected);
}

TEST_CASE("the stages refuse what the key was not prepared for", "[groth16]") {
  const StageCase one{Convention::snarkjs};
  const Cpu cpu;
  const Prover prover{cpu, one.key, {.batch = 2}};
  const PreparedKey<Bn254, Cpu>& key = prover.key();
  const auto batch_of = [&](std::size_t count, const auto& values) {
    std::vector<UploadedWitness<Bn254, Cpu>> batch;
    while (batch.size() < count) batch.push_back(key.upload(cpu, values));
    return batch;
  };
  CHECK_ERROR(InputError, "keep_b_g1", start_sums<KeyList::b_g1>(cpu, key, batch_of(1, one.plain)));
  CHECK_ERROR(InputError, "1 to 2 proofs, not 3", start_proofs(cpu, key, batch_of(3, one.plain)));
  CHECK_ERROR(InputError, "1 to 2 proofs, not 0", key.evaluate(cpu, batch_of(0, one.plain)));
  CHECK_ERROR(InputError, "1 to 2 proofs, not 0", start_h_sum(cpu, key, {}));
  CHECK_ERROR(InputError, "proved alone", key.evaluate(cpu, batch_of(2, one.assignment)));
  CHECK_ERROR(InputError, "has no device 1", prover.key(1).shard());
}

TEST_CASE("a list, a matrix and a witness allocate what they report", "[plan]") {
  using Fr = Bn254::Fr;
  using G = G1Group<Bn254>;
  const test::Remote backend;
  const auto taken_by = [&](auto make) {
    const auto part = make();
    return backend.meter().in_use;
  };
  const R1cs<Fr> r1cs = record<Fr>(test::BitsAndHashes{3});
  for (const bool streamed : {false, true}) {
    CAPTURE(streamed);
    const Placement placement = streamed ? Placement::streamed : Placement::resident;
    using List = detail::BaseList<G, test::Remote>;
    const auto make_list = [&] {
      return List{backend, 0, 100, placement, 1, [](std::size_t, std::span<Affine<G>>) {}};
    };
    const detail::MemoryNeed need = detail::list_need(placement, 100, sizeof(Affine<G>), 1);
    CHECK(taken_by(make_list) == need.kept);
    CHECK(taken_by([&] { return BackendMatrix<Fr, test::Remote>{backend, r1cs.a, streamed ? 64U : 0U}; }) ==
          detail::matrix_need(r1cs.a, streamed).kept);
    const List list = make_list();
    CHECK(taken_by([&] { return List::Reader{backend, list, 10}; }) == need.kept + 10 * need.per_item);
  }
  std::vector<Fr> values(1000, Fr{5});
  values[0] = Fr::one();
  const Witness<Fr> wide = Witness<Fr>::pack(values, 0);
  const std::size_t taken = taken_by(
      [&] { return detail::BackendWitness<Fr, test::Remote>{backend, wide.view(), wide.wide_count(), false}; });
  CHECK((values.size() * sizeof(Fr) < taken && taken <= detail::witness_bytes<Fr>(values.size())));
}

TEST_CASE("a backend with only the required members sets up and proves, within the plan", "[groth16]") {
  using Fr = Bn254::Fr;
  const test::BitsAndHashes circuit{130};  // enough wires for a plain witness to be packed
  const R1cs<Fr> r1cs = record<Fr>(circuit);
  WitnessOnly<Fr> cs;
  ProvingAssignment<Fr> assignment;
  circuit(cs);
  circuit(assignment);
  const Trapdoor<Fr> secret{7, 13, 17, 19, 23};
  const ProveOptions<Fr> fixed{.blinding = Rerandomization<Fr>{3, 4}};
  const Proof<Bn254> expected =
      Prover{Cpu{}, setup<Bn254>(Cpu{}, r1cs, Convention::bellman, secret)}.prove(cs.witness, fixed);
  const Convention convention = GENERATE(Convention::bellman, Convention::bellman_on_domain);
  const ProvingKey<Bn254> key = setup<Bn254>(test::Remote{}, r1cs, convention, secret);
  for (const std::size_t budget : {1_GiB, test::least_budget(key.header(), key.matrices())}) {
    CAPTURE(budget);
    const test::Remote backend;
    const Prover prover{backend, key, {.memory_budget = budget}};
    const MemoryPlan& plan = prover.key().plan();
    const std::size_t kept = backend.meter().in_use;
    CHECK(prover.prove(cs.witness.unpack(), fixed) == expected);
    CHECK(prover.prove(assignment, fixed) == expected);
    CHECK((kept <= plan.key_bytes && backend.meter().in_use == kept));
    // This backend's NTT tables are not in its buffers, so they leave no slack that could hide an excess.
    CHECK(backend.meter().peak + sizeof(Fr) * key.header().domain_size / 2 <= plan.backend_bytes);
  }
}
