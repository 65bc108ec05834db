#include <set>

#include "support/backends.hpp"

using namespace grothkit;

namespace {

using Scalar = Bn254::Fr;

/// A head that squares a secret, then `steps` blocks that each multiply a new wire by it and publish the product. The
/// last block is cut short of its second row.
struct Products {
  std::size_t steps = 0;

  template <ConstraintSystem CS>
  void operator()(CS& cs) const {
    const Variable secret = cs.allocate(3), square = cs.allocate(9);
    cs.enforce(secret, secret, square);
    for (std::size_t i = 0; i < steps; ++i) {
      const Variable factor = cs.allocate(i + 2), product = cs.allocate_input(9 * (i + 2));
      cs.enforce(factor, square, product);
      if (i + 1 < steps) cs.enforce(5 * factor + product, Variable::one(), 14 * factor);
    }
  }
};

RepeatedR1cs<Scalar> repeated(const R1cs<Scalar>& whole, std::uint32_t steps) {
  RepeatedR1cs<Scalar> result{{whole.wires, whole.public_count}, {1, whole.constraints(), {1, steps, 1, steps + 3, 1}}};
  result.stored.a.append_rows(whole.a, 0, 3, WireShift{});
  result.stored.b.append_rows(whole.b, 0, 3, WireShift{});
  result.stored.c.append_rows(whole.c, 0, 3, WireShift{});
  return result;
}

}  // namespace

BACKEND_TEST_CASE(repeated_rows, "a repeated circuit gives the proof of the whole one, however it is unrolled",
                  "[r1cs]") {
  const Products circuit{70};
  const R1cs<Scalar> whole = record<Scalar>(circuit);
  const ProvingKey<Bn254> key = setup<Bn254>(backend, whole, Convention::bellman);
  const ProveOptions<Scalar> fixed{.blinding = Rerandomization<Scalar>{5, 7}};
  const Proof<Bn254> expected = Prover{backend, key}.prove_circuit(circuit, fixed).proof;
  std::vector<Scalar> wires(whole.wires);
  for (std::size_t i = 0; i < wires.size(); ++i) wires[i] = i;
  const auto witness = to_backend(backend, wires);
  for (const std::size_t periods : {1U, 3U, 69U, 200U}) {
    const RepeatedR1cs<Scalar> r1cs = repeated(whole, 70).unrolled(periods);
    CHECK(Prover{backend, with_circuit(key, r1cs)}.prove_circuit(circuit, fixed).proof == expected);
    const R1cs<Scalar> again = r1cs.expanded();
    auto out = to_backend(backend, std::vector<Scalar>(whole.constraints() + 2, 7));
    BackendMatrix<Scalar, B>{backend, r1cs.stored.a, 4, r1cs.repetition}.multiply(backend,
                                                                                  {witness.data(), wires.size()}, out);
    const std::vector<Scalar> streamed = to_host(backend, out);
    for (std::size_t row = 0; row < streamed.size(); ++row) {
      REQUIRE((streamed[row] == view(whole.a).row_times(row, wires)));
      REQUIRE((view(again.c).row_times(row, wires) == view(whole.c).row_times(row, wires)));
    }
  }
}

TEST_CASE("a repeated circuit that leaves its wires is refused", "[r1cs]") {
  RepeatedR1cs<Scalar> r1cs = repeated(record<Scalar>(Products{70}), 70);
  r1cs.validate();
  r1cs.repetition.rows += 2;
  CHECK_ERROR(InputError, "period 70 of a repeated circuit goes beyond", r1cs.validate());
  r1cs.repetition.first_row = 3;
  CHECK_ERROR(InputError, "cannot repeat", r1cs.validate());
}

TEST_CASE("a repeated matrix uses the wires that its periods reach", "[r1cs]") {
  auto random = test::generator();
  const auto below = [&](std::size_t bound) { return static_cast<std::uint32_t>(random() % bound); };
  for (int round = 0; round < 300; ++round) {
    // The near wires may lie among the far ones, and the last period may be short.
    const std::size_t head = below(3), period = 1 + below(40), rows = head + period + below(5 * period);
    const WireShift shift{below(200), below(150), below(70), below(300), below(200)};
    std::vector<std::uint32_t> stored(head + period);
    SparseMatrix<Scalar> matrix;
    for (std::uint32_t& wire : stored) {
      matrix.add_term(wire = below(500), 3);
      matrix.end_row();
    }
    std::set<std::size_t> expected;
    for (std::size_t row = 0; row < rows; ++row) {
      const std::size_t turn = row < head ? 0 : (row - head) / period, wire = stored[row - turn * period];
      const bool near = wire >= shift.near_first && wire < shift.near_first + shift.near_count;
      expected.insert(wire + turn * (near ? shift.near_step : wire >= shift.far_first ? shift.far_step : 0));
    }
    const Bitmap used = used_wires(matrix, {head, rows, shift}, *expected.rbegin() + 1, Workers{1});
    REQUIRE(used.count() == expected.size());
    for (const std::size_t wire : expected) REQUIRE(used[wire]);
  }
}
