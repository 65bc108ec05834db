#include <stdexcept>

#include "support/backends.hpp"

using namespace grothkit;

namespace {

using Scalar = Bn254::Fr;

/// Inputs after aux values, terms that cancel, and sides of every kind.
struct Mixed {
  Scalar secret = 3;

  template <ConstraintSystem CS>
  void operator()(CS& cs) const {
    const Variable one = Variable::one(), x = cs.allocate(secret, "x"), w = cs.allocate(11, "w");
    const Variable y = cs.allocate_input(secret * secret, "y");
    cs.enforce(x + 0 * w, x + w - w, y, "square");
    const auto scope = cs.scope({"part", 2});
    typename CS::Combination sum = 2 * y - one;
    sum += w;
    cs.enforce(y + 1, 5, [&] { return 5 * (sum - y - w + 2); }, "linear");
  }
};

template <class Values>
std::vector<Scalar> list(const Values& values) {
  return {values.begin(), values.end()};
}

std::string pattern(const Bitmap& bits) {
  std::string text;
  for (std::size_t i = 0; i < bits.size(); ++i) text += bits[i] ? '1' : '0';
  return text;
}

}  // namespace

TEMPLATE_TEST_CASE("repeated variables add up and zero terms vanish", "[r1cs]", RecycledStorage, HeapStorage,
                   InlineStorage<2>) {
  using Sum = LinearCombination<Scalar, TestType>;
  using Terms = std::vector<Term<Scalar>>;
  const Variable one = Variable::one(), x = Variable::aux(4), y = Variable::input(9);
  CHECK((Sum{x + 2 * y - one}.terms() == Terms{{one, -1}, {y, 2}, {x, 1}}));
  CHECK((Sum{x + 0 * y}.terms() == Terms{{x, 1}}));
  CHECK((Sum{x + y - y + x * 100 - 7}.terms() == Terms{{one, -7}, {x, 101}}));
  CHECK(Sum{-(x - y) * Scalar{3} + 3 * x - 3 * y}.terms().empty());
  Sum sum = x + y + 1;
  sum += sum;
  Sum copy = sum;
  copy = (5 - copy * 3 + x).normalize();
  CHECK((copy.terms() == Terms{{one, -1}, {y, -6}, {x, -5}}));
  sum -= sum;
  CHECK(sum == Sum{});
}

TEST_CASE("an assignment has the values and densities of its circuit", "[r1cs]") {
  ProvingAssignment<Scalar> cs;
  cs.reserve({.constraints = 2, .inputs = 2, .aux = 2});
  const Scalar* const memory = cs.a.data();
  for (int pass = 0; pass < 2; ++pass, cs.clear()) {
    Mixed{}(cs);
    CHECK((cs.inputs == std::vector<Scalar>{1, 9} && cs.aux == std::vector<Scalar>{3, 11}));
    CHECK((cs.a == std::vector<Scalar>{3, 10} && cs.b == std::vector<Scalar>{3, 5} &&
           cs.c == std::vector<Scalar>{9, 50}));
    CHECK(pattern(cs.a_aux_density) + ' ' + pattern(cs.b_input_density) + ' ' + pattern(cs.b_aux_density) ==
          "10 10 10");
    CHECK(cs.a.data() == memory);
  }
  CHECK_ERROR(InputError, "aux variable 0 does not exist", cs.enforce(Variable::aux(0), 1, 1));
}

TEST_CASE("a value that was read stays good while the assignment grows", "[r1cs]") {
  using CS = ProvingAssignment<Scalar>;
  CS cs;
  const Variable x = cs.allocate(7);
  STATIC_REQUIRE(std::is_same_v<decltype(cs.value(x)), Scalar>);
  for (int i = 0; i < 100; ++i) REQUIRE(gadgets::Number<CS>::allocate(cs, cs.aux[0]).value() == Scalar{7});
  const gadgets::Number<CS> number{cs, x};
  cs.enforce(number - x, 2 * x + number, number + CS::Combination{x - number});
  CHECK((cs.a[0] == Scalar{0} && cs.b[0] == Scalar{21} && cs.c[0] == Scalar{7}));
}

TEST_CASE("the recorder puts inputs first and merges terms", "[r1cs]") {
  const R1cs<Scalar> r1cs = record<Scalar>(Mixed{});
  const auto row = [](const SparseMatrix<Scalar>& matrix, std::size_t index) {
    std::string text;
    for (const MatrixTerm& term : matrix.row(index))
      text += fmt::format("{}*w{} ", matrix.coefficient(term).to_string(), term.wire);
    return text;
  };
  CHECK((r1cs.wires == 4 && r1cs.public_count == 1 && r1cs.constraints() == 2));
  CHECK(row(r1cs.a, 0) + row(r1cs.b, 0) + row(r1cs.c, 0) == "1*w2 1*w2 1*w1 ");
  CHECK(row(r1cs.a, 1) + row(r1cs.b, 1) + row(r1cs.c, 1) == "1*w0 1*w1 5*w0 5*w0 5*w1 ");
}

TEST_CASE("the witness-only system builds no constraints", "[r1cs]") {
  WitnessOnly<Scalar> cs;
  Mixed{}(cs);
  cs.enforce([]() -> Variable { throw std::logic_error("a side was built"); }, 0, 0);
  CHECK((cs.witness.unpack() == std::vector<Scalar>{1, 9, 3, 11}));
  STATIC_REQUIRE(sizeof(WitnessOnly<Scalar>::Combination) == 1);
}

TEST_CASE("the checker names what fails, what is unused and what each scope costs", "[r1cs]") {
  Checker<Scalar> cs;
  Mixed{}(cs);
  CHECK_NOTHROW(cs.check());
  {
    const auto outer = cs.scope("outer");
    const auto inner = cs.scope({"inner\n", 7});
    cs.enforce(2, 2, 4);
    cs.enforce(2, 2, 5, "wrong");
    cs.enforce(2, 2, 6, "wrong too");
    cs.allocate_input(0, "spare");
  }
  CHECK_ERROR(UnsatisfiedError, "constraint 3 of 5 (counting from 0): outer/inner\\x0a[7]/wrong", cs.check());
  const auto unused = cs.unconstrained();
  REQUIRE(unused.size() == 2);
  CHECK((unused[0].path == "outer/inner\\x0a[7]/spare" && unused[1].path == "w" &&
         unused[1].variable == Variable::aux(1)));
  CHECK((cs.constraint_counts() ==
         std::vector<ScopeCount>{{"", 5}, {"part[2]", 1}, {"outer", 3}, {"outer/inner\\x0a[7]", 3}}));
}

TEST_CASE("sub-circuits made in parallel equal those made in order", "[r1cs]") {
  const auto part = [](auto& cs, std::size_t i) {
    using CS = std::remove_reference_t<decltype(cs)>;
    Mixed{i + 2}(cs);
    return gadgets::Bits<CS, 61>::allocate(cs, 0x9e3779b97f4a7c15 * i);
  };
  const auto in_order = [&](auto& cs) {
    std::vector<decltype(part(cs, 0))> bits(5);
    for (std::size_t i = 0; i < 5; ++i) bits[i] = part(cs, i);
    bit_xor(cs, bits[1], bits[4]);
  };
  const auto in_parallel = [&](auto& cs) {
    std::vector<decltype(part(cs, 0))> bits(5);
    const auto maps = synthesize_parallel(cs, Workers{3}, 5, [&](auto& sub, std::size_t i) { bits[i] = part(sub, i); });
    bit_xor(cs, bits[1].mapped(maps[1]), bits[4].mapped(maps[4]));
  };
  ProvingAssignment<Scalar> expected, merged;
  in_order(expected);
  in_parallel(merged);
  CHECK((merged.inputs == expected.inputs && merged.aux == expected.aux));
  CHECK((merged.a == expected.a && merged.b == expected.b && merged.c == expected.c));
  CHECK((merged.a_aux_density == expected.a_aux_density && merged.b_aux_density == expected.b_aux_density &&
         merged.b_input_density == expected.b_input_density));

  std::vector<Scalar> wires = list(expected.inputs);
  wires.insert(wires.end(), expected.aux.begin(), expected.aux.end());
  WitnessOnly<Scalar> values;
  in_parallel(values);
  CHECK((values.witness.unpack() == wires && values.size().constraints == expected.a.size()));
  const R1cs<Scalar> r1cs = record<Scalar>(in_parallel);
  for (std::size_t row = 0; row < expected.a.size(); ++row)
    REQUIRE(view(r1cs.c).row_times(row, wires.data()) == expected.c[row]);
  Checker<Scalar> checker;
  in_parallel(checker);
  CHECK((!checker.first_unsatisfied() && checker.constraints() == expected.a.size()));
}

BACKEND_TEST_CASE(every_route, "an assignment and a witness with matrices give one proof", "[r1cs]") {
  const auto circuit = [](auto& cs) {
    Mixed{}(cs);
    cs.enforce(0, 0, cs.allocate(11) - Variable::aux(1));
    gadgets::unpack(cs, 77, 70);
  };
  const R1cs<Scalar> r1cs = record<Scalar>(circuit);
  ProvingAssignment<Scalar> assignment;
  WitnessOnly<Scalar> values;
  circuit(assignment);
  circuit(values);
  for (const Convention convention : {Convention::snarkjs, Convention::bellman}) {
    const Prover prover{backend, setup<Bn254>(backend, r1cs, convention), {.keep_b_g1 = true}};
    for (const Blinding<Scalar>& blinding :
         {Blinding<Scalar>{Rerandomization<Scalar>{5, 6}}, Blinding<Scalar>{ClassicBlinding<Scalar>{7, 8}}}) {
      const Proof<Bn254> proof = prover.prove(assignment, {blinding});
      CHECK(prover.verifier().verify(proof, std::vector<Scalar>{9}));
      CHECK(prover.prove(values.witness, {blinding}) == proof);
      CHECK(prover.prove(values.witness.unpack(), {blinding}) == proof);
      CHECK(prover.prove_circuit(circuit, {blinding}).proof == proof);
    }
  }
}

BACKEND_TEST_CASE(bad_circuits, "a circuit that throws or has another shape leaves the prover usable", "[r1cs]") {
  const auto cube = [](auto& cs, int x, bool swapped = false) {
    const Variable base = cs.allocate(x), square = cs.allocate(9);
    cs.enforce(base, base, square);
    cs.enforce(swapped ? base : square, swapped ? square : base, cs.allocate_input(27));
  };
  const R1cs<Scalar> r1cs = record<Scalar>([&](auto& cs) { cube(cs, 3); });
  for (const Convention convention : {Convention::snarkjs, Convention::bellman}) {
    const Prover prover{backend, setup<Bn254>(backend, r1cs, convention)};
    const auto prove_assignment = [&](auto circuit) {
      ProvingAssignment<Scalar> cs;
      circuit(cs);
      return prover.prove(cs);
    };
    const auto wider = [&](auto& cs) { cube(cs, 3), cs.allocate(0); };
    const auto longer = [&](auto& cs) { cube(cs, 3), cs.enforce(0, 0, 0); };
    CHECK_ERROR(SynthesisError, "the circuit threw: no sector",
                prover.prove_circuit([](auto&) { throw std::runtime_error("no sector"); }));
    CHECK_ERROR(InputError, "has 5 wires and 1 public values but the key was made for 4 and 1",
                prover.prove_circuit(wider));
    CHECK_ERROR(InputError, "a domain of 8 rows", prover.prove_circuit(longer));
    CHECK_ERROR(InputError, "has 1 constraints but the key was made for 2", prover.prove_circuit([](auto& cs) {
      cs.enforce(cs.allocate(3), cs.allocate(3), cs.allocate_input(9));
    }));
    CHECK_ERROR(InputError, "has 5 wires", prove_assignment(wider));
    CHECK_ERROR(InputError, "a domain of 8 rows but the key was made for 4", prove_assignment(longer));
    CHECK_ERROR(InputError, "the key was made for", prove_assignment([&](auto& cs) { cube(cs, 3, true); }));
    CHECK_ERROR(UnsatisfiedError, "constraint 1 of 2", prove_assignment([&](auto& cs) { cube(cs, -3); }));
    CHECK_ERROR(InputError, "they must agree", prove_assignment([&](auto& cs) { cube(cs, 3), cs.b.pop_back(); }));
    CHECK((prover.prove_circuit([&](auto& cs) { cube(cs, 3); }).public_values == std::vector<Scalar>{27}));
  }
}

#if GROTHKIT_TEST_CUDA
TEST_CASE("an assignment in pinned memory proves", "[r1cs][gpu]") {
  test::on_gpu([](const Cuda& backend) {
    const Prover prover{backend, setup<Bn254>(backend, record<Scalar>(Mixed{}))};
    ProvingAssignment<Scalar, PinnedAllocator<Scalar>> cs{PinnedPool{64_MiB}};
    for (int secret = 2; secret < 5; ++secret, cs.clear()) {
      synthesize_parallel(cs, backend.workers(), 1, [&](auto& part, std::size_t) { Mixed{secret}(part); });
      CHECK(prover.verifier().verify(prover.prove(cs), std::vector<Scalar>{secret * secret}));
    }
  });
}
#endif
