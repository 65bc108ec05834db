// Keys on the domain. The answer is always the original key's proof, whose quotient shares no formula with theirs.

#include "support/backends.hpp"
#include "support/circuits.hpp"

using namespace grothkit;

namespace {

template <KeySource Source>
std::vector<G1Affine<typename Source::CurveType>> points_of(const Source& key, KeyList list) {
  std::vector<G1Affine<typename Source::CurveType>> points(key.header().size_of(list));
  key.read(Workers{1}, list, 0, std::span{points});
  return points;
}

/// Rows (x + 2)(y - 5) = z + 7 and the like, so that all three matrices have constants.
template <class F>
test::Instance<F> with_constants() {
  return test::Instance<F>{1, {1, 3, 11, 23, 4}}
      .constrain({{1, 1}, {0, 2}}, {{2, 1}, {0, -5}}, {{3, 1}, {0, 7}})
      .constrain({{0, 1}, {0, 1}}, {{1, -1}, {2, 1}}, {{4, 4}})
      .constrain({{4, 1}}, {{0, 3}}, {{2, 1}, {0, 1}});
}

}  // namespace

BACKEND_TEST_CASE(on_domain_proofs, "a key on the domain gives its original's proofs", "[groth16]") {
  test::for_each_curve([&]<class C>(C) {
    using Fr = typename C::Fr;
    using Instance = test::Instance<Fr>;
    auto random = test::generator();
    std::vector<Instance> instances{Instance{0, {1}}, Instance{2, {1, 3, 9}}.constrain({{1, 1}}, {{1, 1}}, {{2, 1}}),
                                    Instance{1, {1, 8, 3, 5}}.constrain({}, {}, {{1, 1}, {2, -1}, {3, -1}}),
                                    with_constants<Fr>()};
    for (const std::size_t size : {2U, 4U, 64U}) {
      // A last row uses every wire, as a bellman key needs, and makes the domain twice as large.
      Instance& instance = instances.emplace_back(test::random_instance<Fr>(size, random));
      typename Instance::Terms all;
      for (std::size_t wire = 0; wire < instance.witness.size(); ++wire) all.emplace_back(wire, Fr::random(random));
      instance.constrain(all, {}, {});
    }
    for (const Instance& instance : instances) {
      for (const Convention convention : {Convention::snarkjs, Convention::bellman}) {
        CAPTURE(instance.r1cs.constraints(), convention);
        const auto secret = Trapdoor<Fr>::random(random);
        const ProvingKey<C> original = setup<C>(backend, instance.r1cs, convention, secret);
        const KeyOnDomain moved{backend, original, instance.r1cs};
        const ProvingKey<C> direct = setup<C>(backend, instance.r1cs, on_domain(convention), secret);
        CHECK(direct.verifying_key() == original.verifying_key());
        for (const KeyList list : {KeyList::l, KeyList::h}) CHECK(points_of(moved, list) == points_of(direct, list));

        const KeyOptions options{.keep_b_g1 = true};
        const Prover plain{backend, original, options}, from_circuit{backend, moved, options},
            from_matrices{backend, direct, options};
        for (const Blinding<Fr>& blinding :
             {Blinding<Fr>{Rerandomization<Fr>{3, 4}}, Blinding<Fr>{ClassicBlinding<Fr>{5, 6}}}) {
          const Proof<C> expected = plain.prove(instance.witness, {blinding});
          CHECK(from_circuit.prove(instance.witness, {blinding}) == expected);
          CHECK(from_matrices.prove(instance.witness, {blinding}) == expected);
        }
      }
    }
  });
}

BACKEND_TEST_CASE(on_domain_zeros, "a row with only its constants has a zero scalar, in a batch too", "[groth16]") {
  using Fr = Bn254::Fr;
  auto random = test::generator();
  std::vector<Fr> bits[2] = {{1}, {1}};
  for (std::vector<Fr>& witness : bits) {
    while (witness.size() < 41) witness.emplace_back(random() % 2);
  }
  test::Instance<Fr> instance{0, bits[0]};
  for (std::size_t wire = 1; wire < 41; ++wire) instance.constrain({{0, 1}, {wire, -1}}, {{wire, 1}}, {});
  const Prover prover{backend, setup<Bn254>(backend, instance.r1cs, Convention::snarkjs_on_domain), {.batch = 2}};
  const auto both = [&] {
    std::vector<UploadedWitness<Bn254, B>> batch;
    for (const std::vector<Fr>& witness : bits) batch.push_back(prover.upload(witness));
    return batch;
  };
  auto values = prover.key().evaluate(backend, both());
  prover.key().qap().quotient(backend, values);
  const std::vector<Fr> scalars = to_host(backend, values.a);
  REQUIRE(scalars.size() == 128);
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    CAPTURE(i);
    CHECK(scalars[i].is_zero() == (i % 64 >= 40 || bits[i / 64][i % 64 + 1].is_zero()));
  }
  const auto started = prover.start(both());
  for (const std::size_t member : {0U, 1U}) CHECK(prover.verifier().verify(prover.finish(started, member), {}));
  bits[0][7] = 2;
  CHECK_ERROR(UnsatisfiedError, "does not verify", prover.prove(bits[0]));
}

TEST_CASE("moving a key goes on from any step, and notices work that went wrong", "[groth16]") {
  using Fr = Bn254::Fr;
  const Cpu cpu;
  const auto instance = with_constants<Fr>();
  const ProvingKey<Bn254> key = setup<Bn254>(cpu, instance.r1cs);
  std::vector<PartialKey<Bn254>> saved;
  std::vector<std::size_t> progress;
  const KeyOnDomain whole{cpu,
                          key,
                          instance.r1cs,
                          {[&](const PartialKey<Bn254>& so_far) { saved.push_back(so_far); },
                           [&](std::size_t done, std::size_t all) { progress.push_back(1000 * done / all); }}};
  REQUIRE(saved.size() == PartialKey<Bn254>::steps);
  CHECK((std::ranges::is_sorted(progress) && progress.back() == 1000));
  for (const PartialKey<Bn254>& from : saved) {
    CAPTURE(from.steps_done);
    unsigned steps = from.steps_done;
    const KeyOnDomain resumed{cpu, key, instance.r1cs, {[&](const PartialKey<Bn254>&) { ++steps; }}, from};
    CHECK(steps == from.steps);
    for (const KeyList list : {KeyList::l, KeyList::h}) CHECK(points_of(resumed, list) == points_of(whole, list));
    for (const auto list : {&PartialKey<Bn254>::h, &PartialKey<Bn254>::l}) {
      PartialKey<Bn254> wrong = from;
      (wrong.*list)[2] = G1Affine<Bn254>::generator();
      CHECK_ERROR(InputError, "does not agree", KeyOnDomain{cpu, key, instance.r1cs, {}, wrong});
    }
  }
  CHECK_ERROR(InputError, "not of this key's size", KeyOnDomain{cpu, key, instance.r1cs, {}, {.steps_done = 1}});
  CHECK_ERROR(InputError, "prepared already", KeyOnDomain<KeyOnDomain<ProvingKey<Bn254>>>{cpu, whole, instance.r1cs});

  const auto other = test::Instance<Fr>{1, instance.witness}
                         .constrain({{1, 1}, {0, 2}}, {{2, 1}, {0, -5}}, {})
                         .constrain({{0, 3}}, {{1, -1}, {2, 1}}, {})
                         .constrain({{4, 1}}, {{0, 3}}, {});
  CHECK_ERROR(InputError, "they differ in constraint 1", KeyOnDomain{cpu, key, other.r1cs});
}

TEST_CASE("the columns of a matrix of points add up the same in chunks of any size", "[groth16]") {
  using Fr = Bn254::Fr;
  const Cpu cpu;
  auto random = test::generator();
  const SparseMatrix<Fr> matrix = test::random_instance<Fr>(256, random).r1cs.a;
  const std::vector<Fr> logarithms = test::random_elements<Fr>(matrix.rows(), random);
  std::vector<Fr> totals(matrix.columns());
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    for (const MatrixTerm& term : matrix.row(row)) totals[term.wire] += logarithms[row] * matrix.coefficient(term);
  }
  totals[0] = Fr{};
  const FixedBase<G1Group<Bn254>, Cpu> generator{cpu, G1Affine<Bn254>::generator(), 512};
  for (const std::size_t chunk : {1U, 37U, 100000U}) {
    std::vector<G1Affine<Bn254>> sums(totals.size());
    detail::PointLists<G1Group<Bn254>, Cpu>{cpu, {}, chunk}.add_columns(sums, matrix, generator.multiply(logarithms));
    CHECK(sums == to_host(cpu, generator.multiply(totals)));
  }
}
