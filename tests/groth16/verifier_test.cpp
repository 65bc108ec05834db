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
    for (const Workers& workers : {Workers{1}, Workers{4}}) {
      const auto verify = [&](const Proof<C>& proof, const std::vector<Fr>& values) {
        return verifier.verify(proof, values, workers);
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
