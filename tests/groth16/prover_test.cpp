#include <thread>

#include "support/backends.hpp"
#include "support/circuits.hpp"

using namespace grothkit;

BACKEND_TEST_CASE(degenerate_circuits, "circuits that lack a part still prove", "[groth16]") {
  test::for_each_curve([&]<class C>(C) {
    using Instance = test::Instance<typename C::Fr>;
    const std::pair<const char*, Instance> instances[] = {
        {"nothing but the constant", Instance{0, {1}}},
        {"no public values", Instance{0, {1, 3, 9}}.constrain({{1, 1}}, {{1, 1}}, {{2, 1}})},
        {"no private values", Instance{2, {1, 3, 9}}.constrain({{1, 1}}, {{1, 1}}, {{2, 1}})},
        {"no constraints", Instance{1, {1, 5, 6}}},
        {"only linear constraints", Instance{1, {1, 8, 3, 5}}.constrain({}, {}, {{1, 1}, {2, -1}, {3, -1}})},
        {"a witness of zeros", Instance{1, {1, 0, 0}}.constrain({{2, 1}}, {{2, 1}}, {{1, 1}})}};
    for (const auto& named : instances) {
      CAPTURE(named.first);
      const Instance& instance = named.second;
      const Prover prover{backend, setup<C>(backend, instance.r1cs)};
      const Proof<C> proof = prover.prove(instance.witness, {.verify = false});
      const auto inputs = prover.public_values(instance.witness);
      CHECK(prover.verifier().verify(proof, inputs));
      if (inputs.empty()) continue;
      std::vector changed(inputs.begin(), inputs.end());
      changed.back() += 1;
      CHECK_FALSE(prover.verifier().verify(proof, changed));
    }
  });
}

// For x * y = z, the key's polynomials are single Lagrange polynomials, so A and B can be written down.
BACKEND_TEST_CASE(by_hand, "a proof equals the one worked out from the trapdoor", "[groth16]") {
  using C = Bn254;
  using Fr = C::Fr;
  const auto instance = test::Instance<Fr>{0, {1, 3, 11, 33}}.constrain({{1, 1}}, {{2, 1}}, {{3, 1}});
  const Trapdoor<Fr> secret{.tau = 7, .alpha = 13, .beta = 17, .gamma = 19, .delta = 23};
  const Prover prover{backend, setup<C>(backend, instance.r1cs, secret), {.keep_b_g1 = true}};
  const Fr row0 = 4, row1 = -3;  // (1 + tau) / 2 and (1 - tau) / 2 on the domain {1, -1}
  const Fr a = secret.alpha + row0 * 3 + row1, b = secret.beta + row0 * 11;
  const auto expected = [&](const Fr& log_a, const Fr& log_b) {
    const Fr log_c = (log_a * log_b - secret.alpha * secret.beta - secret.beta * row1) / secret.delta;
    return Proof<C>{(G1<C>::generator() * log_a).to_affine(), (G2<C>::generator() * log_b).to_affine(),
                    (G1<C>::generator() * log_c).to_affine()};
  };
  CHECK(prover.prove(instance.witness, {.blinding = ClassicBlinding<Fr>{.rho = 5, .sigma = 9}}) ==
        expected(a + secret.delta * 5, b + secret.delta * 9));
  CHECK(prover.prove(instance.witness, {.blinding = Rerandomization<Fr>{.t = 5, .u = 9}}) ==
        expected(a / 5, (b + secret.delta * 9) * 5));
}

BACKEND_TEST_CASE(fresh_blinding, "default proofs differ in all three points, from any thread", "[groth16]") {
  auto random = test::generator();
  const auto instance = test::random_instance<Bn254::Fr>(256, random);
  const Prover prover{backend, KeyGenerator<Bn254, B>{backend, instance.r1cs}};
  std::vector<Proof<Bn254>> proofs(8);
  Workers{4}.for_each(proofs.size(), [&](std::size_t i) { proofs[i] = prover.prove(instance.witness); });
  for (std::size_t i = 0; i < proofs.size(); ++i) {
    CHECK(prover.verifier().verify(proofs[i], prover.public_values(instance.witness)));
    for (std::size_t j = 0; j < i; ++j)
      CHECK((proofs[i].a != proofs[j].a && proofs[i].b != proofs[j].b && proofs[i].c != proofs[j].c));
  }
}

BACKEND_TEST_CASE(bad_requests, "a bad request is an error and leaves the prover usable", "[groth16]") {
  using Fr = Bn254::Fr;
  auto random = test::generator();
  auto instance = test::random_instance<Fr>(32, random);
  const Prover prover{backend, setup<Bn254>(backend, instance.r1cs), {.check_subgroups = true}};
  std::vector<Fr> wrong = instance.witness;
  wrong.back() += 1;
  CHECK_ERROR(UnsatisfiedError, "does not satisfy", prover.prove(wrong));
  CHECK_ERROR(UnsatisfiedError, "constraint 29 of 30", check_witness(instance.r1cs, wrong));
  CHECK_FALSE(prover.verifier().verify(prover.prove(wrong, {.verify = false}), prover.public_values(wrong)));
  wrong[0] = 2;
  CHECK_ERROR(InputError, "constant 1", prover.prove(wrong));
  CHECK_ERROR(InputError, "has 0 values but the proving key has 34", prover.prove({}));
  CHECK_ERROR(InputError, "keep_b_g1", prover.prove(instance.witness, {.blinding = ClassicBlinding<Fr>{}}));
  CHECK_ERROR(InputError, "must not be zero", prover.prove(instance.witness, {.blinding = Rerandomization<Fr>{}}));
  CHECK_NOTHROW(prover.prove(instance.witness));

  CHECK_ERROR(InputError, "not zero", setup<Bn254>(backend, instance.r1cs, {7, 1, 1, 1, 0}));
  CHECK_ERROR(InputError, "root of unity", setup<Bn254>(backend, instance.r1cs, {-1, 2, 3, 4, 5}));
  instance.r1cs.wires = 20;
  CHECK_ERROR(InputError, "there are 20 wires", setup<Bn254>(backend, instance.r1cs));
}

TEST_CASE("CPU and GPU keys and proofs are equal, for domains from 2 to 2^20", "[groth16][gpu]") {
  test::on_gpu([](const auto& gpu) {
    test::for_each_curve([&]<class C>(C) {
      using Fr = typename C::Fr;
      auto random = test::generator();
      const Cpu cpu;
      for (std::size_t size = 2; size <= 1 << 20; size *= 2) {
        CAPTURE(size);
        const auto instance = test::random_instance<Fr>(size, random);
        const auto secret = Trapdoor<Fr>::random(random);
        const ProvingKey<C> key = setup<C>(gpu, instance.r1cs, secret);
        REQUIRE(key.header().domain_size == size);
        const Prover on_gpu{gpu, key, {.keep_b_g1 = true}};
        const Prover on_cpu{cpu, size <= 4096 ? setup<C>(cpu, instance.r1cs, secret) : key, {.keep_b_g1 = true}};
        for (const Blinding<Fr>& blinding :
             {Blinding<Fr>{Rerandomization<Fr>{Fr::random(random), Fr::random(random)}},
              Blinding<Fr>{ClassicBlinding<Fr>{Fr::random(random), Fr::random(random)}}}) {
          // Coordinates are fully reduced, so equal points are equal bytes.
          CHECK(on_gpu.prove(instance.witness, {blinding}) == on_cpu.prove(instance.witness, {blinding}));
        }
      }
    });
  });
}
