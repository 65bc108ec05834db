#include <thread>

#include "support/backends.hpp"
#include "support/circuits.hpp"

using namespace grothkit;

namespace {

/// A key whose H points are negated. They are still in the group, so only a proof's check can notice.
struct KeyWithWrongH : ProvingKey<Bn254> {
  template <Group G>
  void read(const Workers& workers, KeyList list, std::size_t offset, std::span<Affine<G>> out) const {
    ProvingKey<Bn254>::read(workers, list, offset, out);
    for (Affine<G>& point : out) point = list == KeyList::h ? -point : point;
  }
};

/// The CPU with memory of its own, as a device has, which adds up the scalars that are in it when it is freed.
struct WatchedMemory : Cpu {
  static inline std::size_t freed = 0;
  static inline Bn254::Fr left_behind;

  template <class T>
  struct Span : std::span<T> {
    explicit Span(std::span<T> values) : std::span<T>(values) {}
    template <std::same_as<std::remove_const_t<T>> U>
    Span(Span<U> values) : std::span<T>(values) {}  // NOLINT(google-explicit-constructor)
  };

  template <class T>
  struct Buffer : std::vector<T> {
    using std::vector<T>::vector;
    Buffer(Buffer&&) noexcept = default;
    Buffer& operator=(Buffer&&) noexcept = default;
    ~Buffer() {
      if constexpr (Prime<T>) {
        freed += this->size();
        for (const T& value : *this) left_behind += value;
      }
    }
    operator Span<T>() { return Span<T>{{this->data(), this->size()}}; }  // NOLINT(google-explicit-constructor)
    operator Span<const T>() const {                                      // NOLINT(google-explicit-constructor)
      return Span<const T>{{this->data(), this->size()}};
    }  // NOLINT(google-explicit-constructor)
  };

  template <class T>
  struct Stream {
    Stream(const Cpu& /*backend*/, std::size_t /*capacity*/) {}
    static Span<const T> next(std::span<const T> chunk) { return Span<const T>{chunk}; }
  };

  template <class T>
  Buffer<T> allocate(std::size_t size) const {
    return Buffer<T>(size);
  }
};

}  // namespace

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

TEST_CASE("a damaged key is not blamed on a witness that satisfies its circuit", "[groth16]") {
  using Fr = Bn254::Fr;
  int runs = 0;
  const auto square = [](int root, int claimed) {
    return [=](auto& cs) {
      const Variable x = cs.allocate(root);
      cs.enforce(x, x, cs.allocate_input(claimed));
    };
  };
  const R1cs<Fr> r1cs = record<Fr>(square(3, 9));
  const Prover prover{Cpu{}, KeyWithWrongH{setup<Bn254>(Cpu{}, r1cs)}};
  const std::vector<Fr> right{1, 9, 3}, wrong{1, 9, 4};
  CHECK_ERROR(UnsatisfiedError, "or the key is damaged", prover.prove(right));
  CHECK_ERROR(InputError, "the key is damaged", explain_failed_proof(r1cs, right));
  CHECK_ERROR(UnsatisfiedError, "constraint 0 of 1", explain_failed_proof(r1cs, wrong));
  CHECK_ERROR(InputError, "the key is damaged", prover.prove_circuit(square(3, 9)));
  CHECK_ERROR(UnsatisfiedError, "constraint 0 of 1", prover.prove_circuit(square(4, 9)));
  // The second run of this circuit is right, which says nothing about the first.
  CHECK_ERROR(UnsatisfiedError, "either the witness",
              prover.prove_circuit([&](auto& cs) { square(2 + runs++, 9)(cs); }));
}

TEST_CASE("a setup leaves no secret in the backend's memory", "[groth16]") {
  const auto instance = test::Instance<Bn254::Fr>{1, {1, 33, 3, 11}}.constrain({{2, 1}}, {{3, 1}}, {{1, 1}});
  const WatchedMemory backend;
  for (const Convention convention :
       {Convention::snarkjs, Convention::bellman, Convention::snarkjs_on_domain, Convention::bellman_on_domain}) {
    const auto left_by_a_setup = [&] {
      WatchedMemory::freed = 0;
      WatchedMemory::left_behind = 0;
      CHECK_NOTHROW(Prover{Cpu{}, setup<Bn254>(backend, instance.r1cs, convention)}.prove(instance.witness));
      CHECK(WatchedMemory::freed > instance.r1cs.wires);
      return WatchedMemory::left_behind;
    };
    // A key on the domain also takes transforms of the circuit's constants, which are the same for every trapdoor.
    const Bn254::Fr expected = is_on_domain(convention) ? left_by_a_setup() : 0;
    CHECK(left_by_a_setup() == expected);
  }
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
