#include "support/backends.hpp"
#include "support/circuits.hpp"
#include "support/points.hpp"

using namespace grothkit;

namespace {

/// Proofs of x^2 = y for x = 0, 1, 2..., with y and an unused value public.
template <class C>
struct Squares {
  using Fr = typename C::Fr;
  Prover<C, Cpu> prover{
      Cpu{}, setup<C>(Cpu{}, test::Instance<Fr>{2, {1, 0, 0, 0}}.constrain({{3, 1}}, {{3, 1}}, {{1, 1}}).r1cs)};
  std::vector<std::vector<Fr>> inputs;
  std::vector<Claim<C>> claims;

  explicit Squares(std::size_t count) : inputs(count) {
    for (std::size_t x = 0; x < count; ++x) {
      inputs[x] = {x * x, 0};
      claims.push_back({prover.prove(std::vector<Fr>{1, x * x, 0, x}), inputs[x]});
    }
  }
};

}  // namespace

TEST_CASE("the verifier refuses malformed claims and keys", "[groth16]") {
  test::for_each_curve([]<class C>(C) {
    using Fr = typename C::Fr;
    using Fq = typename C::Fq;
    const Squares<C> squares{2};
    const Verifier<C>& verifier = squares.prover.verifier();
    const Proof<C> good = squares.claims[1].proof;
    const std::vector<Fr>& inputs = squares.inputs[1];
    for (const int way : {0, 1, 2}) {
      CAPTURE(way);
      const Workers workers{way == 0 ? 1U : 4U};
      const auto verify = [&](const Proof<C>& proof, const std::vector<Fr>& values) {
        return way < 2 ? verifier.verify(proof, values, workers)
                       : verifier.awaiting_c(proof.a, proof.b, values, workers)(proof.c);
      };
      REQUIRE(verify(good, inputs));
      CHECK_FALSE(verify(good, squares.inputs[0]));
      CHECK_FALSE(verify(good, std::vector<Fr>{1, 1}));
      CHECK_FALSE(verify({good.a, good.b, -good.c}, inputs));
      CHECK_FALSE(verify({}, inputs));

      CHECK_ERROR(InputError, "1 public values but the key expects 2", verify(good, std::vector<Fr>{1}));
      CHECK_ERROR(InputError, "3 public values", verify(good, std::vector<Fr>{1, 0, 0}));
      CHECK_ERROR(InputError, "public value 1 of the proof is not below",
                  verify(good, std::vector<Fr>{1, Fr::from_montgomery_unchecked(Fr::modulus)}));
      const Fq plus_p = Fq::from_montgomery_unchecked(good.a.x.montgomery() + Fq::modulus);
      CHECK_ERROR(InputError, "point A of the proof has a coordinate",
                  verify({{plus_p, good.a.y}, good.b, good.c}, inputs));
      CHECK_ERROR(InputError, "point C of the proof is not on the curve", verify({good.a, good.b, {1, 1}}, inputs));
      const auto stray = test::point_outside_subgroup<G2Group<C>>();
      CHECK_ERROR(InputError, "point B of the proof is outside", verify({good.a, stray, good.c}, inputs));
      if constexpr (Bls12Curve<C>) {
        // A component of the cofactor's order is invisible to the pairing, so only the subgroup check can refuse this.
        const G1<C> torsion = G1<C>{test::point_outside_subgroup<G1Group<C>>()} * Fr::modulus;
        CHECK_ERROR(InputError, "point C of the proof is outside",
                    verify({good.a, good.b, (torsion + good.c).to_affine()}, inputs));
      }
    }

    VerifyingKey<C> key = verifier.key();
    CHECK_FALSE(key.is_forgeable());
    key.delta = -key.gamma;
    CHECK(key.is_forgeable());
    key.delta = test::point_outside_subgroup<G2Group<C>>();
    CHECK_ERROR(InputError, "delta is outside", Verifier<C>{key});
    key.delta = {};
    CHECK_ERROR(InputError, "delta is the point at infinity", Verifier<C>{key});
  });
}

TEST_CASE("a batch holds only if every claim does", "[groth16]") {
  test::for_each_curve([]<class C>(C) {
    const Squares<C> squares{18};
    const Verifier<C>& verifier = squares.prover.verifier();
    const Workers workers{2};
    CHECK(verifier.verify_batch(squares.claims, workers));
    CHECK(verifier.verify_batch({}));

    auto claims = squares.claims;
    claims[17].inputs = squares.inputs[3];
    CHECK_FALSE(verifier.verify_batch(claims, workers));
    claims[17].inputs = {};
    CHECK_ERROR(InputError, "proof 17 of the batch", verifier.verify_batch(claims, workers));

    const auto stray = test::point_outside_subgroup<G2Group<C>>();
    claims = squares.claims;
    claims[5].proof.b = stray;
    CHECK_ERROR(InputError, "point B of proof 5 of the batch is outside", verifier.verify_batch(claims, workers));
    claims[5].proof.a = {};  // then no Miller loop runs over B
    CHECK_ERROR(InputError, "point B of proof 5 of the batch is outside", verifier.verify_batch(claims, workers));
    claims[5].proof = {};
    CHECK_FALSE(verifier.verify_batch(claims, workers));
    claims[4].proof.b.y = C::Fq2::one();
    CHECK_ERROR(InputError, "point B of proof 4 of the batch is not on", verifier.verify_batch(claims, workers));
    if constexpr (Bls12Curve<C>) {
      claims = squares.claims;
      const G1<C> torsion = G1<C>{test::point_outside_subgroup<G1Group<C>>()} * C::Fr::modulus;
      claims[9].proof.a = (torsion + claims[9].proof.a).to_affine();
      CHECK_ERROR(InputError, "point A of proof 9 of the batch is outside", verifier.verify_batch(claims, workers));
    }

    claims.clear();  // the same proofs many times, in several parts on one thread
    while (claims.size() < 300) claims.push_back(squares.claims[claims.size() % 18]);
    CHECK(verifier.verify_batch(claims));
    claims[299].proof.a = -claims[299].proof.a;
    CHECK_FALSE(verifier.verify_batch(claims));

    claims = squares.claims;  // two errors that cancel in an unweighted sum
    claims[1].proof.c = (G1<C>::generator() + claims[1].proof.c).to_affine();
    claims[2].proof.c = (-G1<C>::generator() + claims[2].proof.c).to_affine();
    CHECK_FALSE(verifier.verify_batch(claims, workers));
  });
}

TEST_CASE("a key under which a proof needs no witness is for development only", "[groth16]") {
  test::for_each_curve([]<class C>(C) {
    using Fr = typename C::Fr;
    const auto g1 = [](const Fr& log) { return (G1<C>::generator() * log).to_affine(); };
    const auto g2 = [](const Fr& log) { return (G2<C>::generator() * log).to_affine(); };
    const auto key_of = [&](int alpha, int beta, int gamma, int delta, int constant = 11, int first = 13,
                            int second = 17) {
      return VerifyingKey<C>{g1(alpha), g2(beta), g2(gamma), g2(delta), {g1(constant), g1(first), g1(second)}};
    };
    CHECK_NOTHROW(Verifier<C>{key_of(2, 3, 5, 7)});
    CHECK_NOTHROW(Verifier<C>{key_of(2, 3, 1, 7)});  // as after a ceremony of snarkjs or Zcash
    const std::pair<const char*, VerifyingKey<C>> weak[] = {{"gamma = delta", key_of(2, 3, 1, 1)},
                                                            {"gamma = -delta", key_of(2, 3, 5, -5)},
                                                            {"beta = gamma", key_of(1, 1, 1, 7)},
                                                            {"beta = -gamma", key_of(2, 5, -5, 7)},
                                                            {"beta = delta", key_of(2, 7, 5, 7)},
                                                            {"beta = -delta", key_of(2, -7, 5, 7)},
                                                            {"beta = 1", key_of(2, 1, 5, 7)},
                                                            {"delta = -1", key_of(2, 3, 5, -1)},
                                                            {"alpha = 1", key_of(1, 3, 1, 7)},
                                                            {"alpha = beta", key_of(3, 3, 5, 7)},
                                                            {"alpha = -gamma", key_of(-5, 3, 5, 7)},
                                                            {"alpha = delta", key_of(7, 3, 1, 7)},
                                                            {"IC[0] = 0", key_of(2, 3, 5, 7, 0)},
                                                            {"IC[2] = 0", key_of(2, 3, 5, 7, 11, 13, 0)},
                                                            {"IC[1] = -alpha", key_of(2, 3, 5, 7, 11, -2)},
                                                            {"IC[0] = IC[2]", key_of(2, 3, 5, 7, 11, 13, 11)}};
    for (const auto& named : weak) {
      CHECK_ERROR(ForgeableKeyError, fmt::format("has {},", named.first), Verifier<C>{named.second});
      CHECK_NOTHROW(Verifier<C>{named.second, KeyUse::development});
    }

    // Such a key proves, and a forgery from its public points alone passes only where development was asked for.
    const auto instance = test::Instance<Fr>{1, {1, 9, 3}}.constrain({{2, 1}}, {{2, 1}}, {{1, 1}});
    const Prover prover{Cpu{},
                        setup<C>(Cpu{}, instance.r1cs, {.tau = 2, .alpha = 3, .beta = 4, .gamma = 1, .delta = 1})};
    const VerifyingKey<C>& key = prover.key().header().verifying_key;
    const Verifier<C> development{key, KeyUse::development};
    CHECK(development.verify(prover.prove(instance.witness), std::vector<Fr>{9}));
    CHECK(development.verify({key.alpha, key.beta, -(G1<C>{key.ic[1]} * Fr{5} + key.ic[0]).to_affine()},
                             std::vector<Fr>{5}));
    for (int call = 0; call < 2; ++call) CHECK_ERROR(ForgeableKeyError, "gamma = delta", &prover.verifier());
  });
}

// The logarithms of all points are known here, so the one proof that holds follows from arithmetic on scalars.
TEST_CASE("a proof with many public values holds for exactly those", "[groth16]") {
  test::for_each_curve([]<class C>(C) {
    using Fr = typename C::Fr;
    auto random = test::generator();
    const auto g1 = [](const Fr& log) { return (G1<C>::generator() * log).to_affine(); };
    const auto g2 = [](const Fr& log) { return (G2<C>::generator() * log).to_affine(); };
    const Fr half = Fr{-1} / 2, edges[] = {0, 1, -1, 2, half, -half, pow(Fr{2}, 64), pow(Fr{2}, 64) - 1};
    for (const std::size_t count : {1U, 2U, 15U, 16U, 100U, 3000U}) {
      VerifyingKey<C> key{g1(2), g2(3), g2(5), g2(7), {}};
      for (G1<C> point = g1(11); key.ic.size() <= count; point += G1Affine<C>::generator())
        key.ic.push_back(point.to_affine());
      const Verifier<C> verifier{key, Workers{2}};
      for (const std::string_view shape : {"uniform", "small", "edges", "zeros"}) {
        CAPTURE(count, std::string{shape});
        std::vector<Fr> inputs(count);
        Fr sum = 11;
        for (std::size_t i = 0; i < count; ++i) {
          if (shape == "uniform") inputs[i] = Fr::random(random);
          if (shape == "small") inputs[i] = random() % 1024;
          if (shape == "edges") inputs[i] = edges[random() % std::size(edges)];
          sum += inputs[i] * Fr{12 + i};
        }
        const Proof<C> proof{g1(19), g2(23), g1((Fr{19 * 23 - 2 * 3} - sum * 5) / 7)};
        CHECK(verifier.verify(proof, inputs));
        CHECK(verifier.verify(proof, inputs, Workers{3}));
        CHECK(verifier.verify_batch(std::vector<Claim<C>>(2, {proof, inputs})));
        inputs[random() % count] += 1;
        CHECK_FALSE(verifier.verify(proof, inputs));
      }
    }
  });
}

TEST_CASE("a point outside the subgroup is found among many IC points", "[groth16]") {
  using C = Bls12_381;
  const G2Affine<C> two = G2Affine<C>::generator();
  VerifyingKey<C> key{G1Affine<C>::generator(), two, two, two};
  for (G1<C> point; key.ic.size() < detail::least_subgroup_batch; point += key.alpha)
    key.ic.push_back(point.to_affine());
  CHECK(detail::all_in_subgroup<G1Group<C>>(key.ic, Workers{2}));
  CHECK_NOTHROW(key.validate());
  // (0, 2) has order 3, the hardest to see, and the second fault cancels the first in a plain sum.
  const G1Affine<C> torsion{0, 2};
  key.ic.back() = (G1<C>{key.ic.back()} + torsion).to_affine();
  CHECK_ERROR(InputError, "IC[4095] is outside", key.validate(Workers{2}));
  key.ic[7] = (G1<C>{key.ic[7]} + -torsion).to_affine();
  CHECK_ERROR(InputError, "IC[7] is outside", key.validate());
  key.ic[9] = {1, 1};
  CHECK_ERROR(InputError, "IC[9] is not on the curve", key.validate());
}
