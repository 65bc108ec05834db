// Groth16 with pairings that come as one function: a user's own, and a BW6 curve's. The curves are tiny, so that they
// compile quickly.

#include <grothkit/curve/bw6.hpp>
#include <grothkit/io/bellman.hpp>
#include <stdexcept>

#include "support/backends.hpp"
#include "support/points.hpp"
#include "support/squares.hpp"

using namespace grothkit;

namespace toy {

struct Tate;

/// y^2 = x^3 + 1 has p + 1 = 12r points, and the embedding degree 2. Both fields are stored in 32 bits.
struct Supersingular {
  static constexpr std::string_view name = "supersingular";
  struct BaseSpec {
    static constexpr auto modulus = 535818251_big;
  };
  struct ScalarSpec {
    static constexpr auto modulus = 44651521_big;
    static constexpr unsigned generator = 7;
  };
  using Fq = PrimeField<BaseSpec>;
  using Fr = PrimeField<ScalarSpec>;
  using Pairing = Tate;
  static constexpr GroupSpec<Fq> g1{.b = 1, .x = 0x19276321, .y = 0x1531f2a1};
  static constexpr GroupSpec<QuadraticExtension<Fq, -1>> g2{
      .b = {1, 0}, .x = {0x3644675, 0x3863481}, .y = {0x1531f2a1, 0}};
};

/// The textbook's Tate pairing, with no more than `PairingFor` asks. It throws if it is given more than that promises.
struct Tate {
  using C = Supersingular;
  using Fq2 = QuadraticExtension<C::Fq, -1>;

  struct Value {
    Fq2 element;

    static Value one() { return {Fq2::one()}; }
    Value operator*(const Value& other) const { return {element * other.element}; }
    bool operator==(const Value&) const = default;
  };

  static Value product(std::span<const G1Affine<C>> p, std::span<const G2Affine<C>> q) {
    if (p.empty() || p.size() != q.size()) throw std::logic_error("a pairing was given no list of pairs");
    Fq2 f = Fq2::one();
    for (std::size_t i = 0; i < p.size(); ++i) {
      if (!is_usable(p[i]) || !is_usable(q[i])) throw std::logic_error("a pairing was given a bad point");
      f *= miller(p[i], q[i]);
    }
    return {pow(f, 12 * (C::Fq::modulus.limbs[0] - 1))};
  }

  template <class G>
  static bool is_usable(const Affine<G>& point) {
    return !point.is_infinity() && point.on_curve() && (Point<G>{point} * C::Fr::modulus).is_infinity();
  }

  static Fq2 miller(const G1Affine<C>& p, const G2Affine<C>& q) {
    Fq2 f = Fq2::one();
    G1Affine<C> t = p;
    const auto add = [&](const G1Affine<C> other) {
      if (t == -other) {
        f *= q.x - Fq2{t.x, 0};
        return;
      }
      const C::Fq slope = t == other ? t.x.square() * 3 / (t.y + t.y) : (t.y - other.y) / (t.x - other.x);
      const C::Fq x = slope.square() - t.x - other.x;
      f *= (q.y - Fq2{t.y, 0} - (q.x - Fq2{t.x, 0}) * slope) / (q.x - Fq2{x, 0});
      t = {x, slope * (t.x - x) - t.y};
    };
    for (unsigned bit = C::Fr::bits - 1; bit-- > 0;) {
      f = f.square();
      add(t);
      if (C::Fr::modulus.bit(bit)) add(p);
    }
    return f;
  }
};

/// Unlike BW6-761, it has a negative and even seed, a D twist, a xi that is not small, and the other trace modulo r.
struct Bw6 {
  static constexpr std::string_view name = "small bw6";
  struct BaseSpec {
    static constexpr auto modulus = 10878355908415999_big;
  };
  struct ScalarSpec {
    static constexpr auto modulus = 110881117_big;
  };
  using Fq = PrimeField<BaseSpec>;
  using Fr = PrimeField<ScalarSpec>;
  static constexpr Fq xi = 19;
  static constexpr Bw6Family family{.seed = 26, .negative = true, .twist = Twist::d};
  static constexpr GroupSpec<Fq> g1{.b = 3, .x = 0x10448e5ac41c29, .y = 0x25c2630fa0688};
  static constexpr GroupSpec<Fq> g2{.b = Fq{3} / xi, .x = 0x1e01ce8245dea1, .y = 0x1b15c7690fd6da};
};

/// Its "twist" is the curve itself.
struct Untwisted : Bw6 {
  static constexpr Fq xi = 1;
  static constexpr GroupSpec<Fq> g2 = g1;
};

struct Degenerate : Supersingular {
  struct Pairing {
    using Value = Tate::Value;
    static Value product(auto /*p*/, auto /*q*/) { return Value::one(); }
  };
};

/// The base field's prime in place of the order.
struct WrongOrder {
  static constexpr std::string_view name = "mistaken";
  using Fr = Supersingular::Fq;
  static constexpr auto g1 = Supersingular::g1;
};

/// Its generator of G2 was not multiplied by the cofactor.
struct WrongGenerator : Degenerate {
  static constexpr GroupSpec<Tate::Fq2> g2{.b = {1, 0}, .x = {2, 0}, .y = {3, 0}};
};

template <class C>
G1Affine<C> g1(const typename C::Fr& log) {
  return (G1<C>::generator() * log).to_affine();
}

template <class C>
G2Affine<C> g2(const typename C::Fr& log) {
  return (G2<C>::generator() * log).to_affine();
}

}  // namespace toy

GROTHKIT_INSTANTIATE_CPU(toy::Supersingular);

TEST_CASE("setup, prover and verifier work with a user's own pairing", "[curve]") {
  using C = toy::Supersingular;
  const Cpu backend;
  const test::Squares<C::Fr> circuit{3, 100};
  for (const Convention convention : {Convention::snarkjs, Convention::bellman}) {
    const Prover prover{backend, setup<C>(backend, record<C::Fr>(circuit), convention)};
    auto [proof, inputs] = prover.prove_circuit(circuit);
    CHECK(prover.verifier().verify(proof, inputs));
    inputs[1] += 1;
    CHECK_FALSE(prover.verifier().verify(proof, inputs));
    CHECK_THROWS_AS(prover.prove(circuit.wrong_witness()), UnsatisfiedError);
  }
}

TEMPLATE_TEST_CASE("a verifier needs only a product of pairings", "[curve]", toy::Supersingular, toy::Bw6) {
  using C = TestType;
  using Fr = typename C::Fr;
  const auto g1 = toy::g1<C>;
  const auto g2 = toy::g2<C>;
  auto random = test::generator();
  const Workers workers{GENERATE(1U, 3U)};

  // With the key's logarithms known, the verifying equation gives C for any A and B, infinity too.
  VerifyingKey<C> key{g1(2), g2(3), g2(5), g2(7), {g1(11), g1(13)}};
  const Verifier<C> verifier{key};
  std::vector<Fr> logs = test::random_elements<Fr>(30, random);
  logs[3] = logs[7] = 0;
  std::vector<Claim<C>> claims;
  for (std::size_t i = 0; i < logs.size(); i += 3) {
    const Fr c = (logs[i] * logs[i + 1] - 2 * 3 - (logs[i + 2] * 13 + 11) * 5) / Fr{7};
    claims.push_back({{g1(logs[i]), g2(logs[i + 1]), g1(c)}, {&logs[i + 2], 1}});
    CHECK(verifier.verify(claims.back().proof, claims.back().inputs, workers));
  }
  CHECK((verifier.verify_batch(claims, workers) && verifier.verify_batch({}, workers)));
  const std::vector<std::byte> bytes = to_bellman(claims[0].proof);
  CHECK(read_bellman_proof<C>(InputFile::from_memory(bytes, "proof")) == claims[0].proof);

  std::swap(claims[0].proof.c, claims[9].proof.c);  // equal weights would miss this
  CHECK_FALSE((verifier.verify(claims[0].proof, claims[0].inputs, workers) || verifier.verify_batch(claims, workers)));
  claims[5].proof.b = test::point_outside_subgroup<G2Group<C>>();
  CHECK_ERROR(InputError, "B of the proof is outside", verifier.verify(claims[5].proof, claims[5].inputs, workers));
  CHECK_ERROR(InputError, "B of proof 5 of the batch is outside", verifier.verify_batch(claims, workers));
  claims[0].proof.a = test::point_outside_subgroup<G1Group<C>>();
  CHECK_ERROR(InputError, "A of the proof is outside", verifier.verify(claims[0].proof, claims[0].inputs, workers));

  key.alpha = g1(7);
  CHECK(key.weakness() == "alpha = delta");
  key.alpha = g1(-3);
  CHECK(key.weakness() == "alpha = -beta");
}

TEST_CASE("a pairing that would accept every proof is refused", "[curve]") {
  using C = toy::Degenerate;
  const VerifyingKey<C> key{toy::g1<C>(2), toy::g2<C>(3), toy::g2<C>(5), toy::g2<C>(7), {toy::g1<C>(11)}};
  CHECK_ERROR(InputError, "is degenerate", Verifier<C>{key, KeyUse::development});
  using U = toy::Untwisted;
  CHECK_ERROR(InputError, "is a square or a cube", pairing<U>(G1Affine<U>::generator(), G2Affine<U>::generator()));
}

TEST_CASE("an order that is not the generator's is refused at every use", "[curve]") {
  using C = toy::WrongOrder;
  const Cpu backend;
  const std::vector bases{G1Affine<C>::generator()};
  const std::vector<C::Fr> scalars{-1};
  const char* const sentence = "the modulus of Fr is not the order of the generator of G1 on the curve mistaken";
  CHECK_ERROR(InputError, sentence, G1<C>::generator() * scalars[0]);
  CHECK_ERROR(InputError, sentence, msm(backend, bases, scalars));
  CHECK_ERROR(InputError, sentence, start_msm(backend, scalars, {}, bases));
  CHECK_ERROR(InputError, sentence, FixedBase{backend, bases[0], 1});
  CHECK_ERROR(InputError, sentence, in_subgroup(bases[0]));
  using W = toy::WrongGenerator;
  CHECK_ERROR(InputError, "generator of G2", PreparedG2<W>{G2Affine<W>::generator()});
}
