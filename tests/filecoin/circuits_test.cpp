// The circuits against the Rust implementation's counts and fingerprints. A matrix's fingerprint is the sum of
// M[row][wire] y^row x^wire. Here the backend's own product computes it, from the rows as a prover stores them.

#include <cstdlib>
#include <numeric>

#include "support/backends.hpp"
#include "support/filecoin.hpp"

using namespace grothkit;
namespace fc = grothkit::filecoin;

namespace {

using fc::Fr;

constexpr std::size_t small_circuit = std::size_t{1} << 22;

HostBuffer<Fr> powers_of_x(const Workers& workers, std::size_t count) {
  const Fr x{std::uint64_t{0x9e3779b97f4a7c15}};
  HostBuffer<Fr> powers{count};
  workers.for_ranges(count, 65536, [&](std::size_t i, std::size_t end) {
    for (Fr power = pow(x, i); i < end; power *= x) powers[i++] = power;
  });
  return powers;
}

Fr weigh_rows(const Workers& workers, std::span<const Fr> rows) {
  const Fr y{std::uint64_t{0xc2b2ae3d27d4eb4f}};
  std::vector<Fr> parts(rows.size() / 65536 + 1);
  workers.for_ranges(rows.size(), 65536, [&](std::size_t first, std::size_t end) {
    Fr sum;
    while (end > first) sum = sum * y + rows[--end];
    parts[first / 65536] = sum * pow(y, first);
  });
  return std::accumulate(parts.begin(), parts.end(), Fr{});
}

/// Unless `whole`, only the longest prefix that the reference has within the stored rows is fingerprinted.
void check_circuit(const nlohmann::json& reference, bool whole) {
  const Cpu backend;
  const fc::Circuit circuit = fc::Circuit::named(reference["circuit"].get<std::string>());
  CAPTURE(circuit.name());
  const RepeatedR1cs<Fr> r1cs = fc::matrices_of(circuit, backend.workers());
  const R1cs<Fr>& stored = r1cs.stored;
  r1cs.validate();
  const std::size_t inputs = stored.public_count + 1;
  CHECK(fc::parameter_name(circuit) == reference["parameters"].get<std::string>());
  REQUIRE(r1cs.constraints() == reference["constraints"]);
  REQUIRE(inputs == reference["inputs"]);
  REQUIRE(stored.wires - inputs == reference["aux"]);

  nlohmann::json expected{{"rows", r1cs.constraints()}, {"fingerprints", reference["fingerprints"]}};
  for (const auto& prefix : reference["prefixes"]) {
    if (!whole && prefix["rows"] <= stored.constraints()) expected = prefix;
  }
  const HostBuffer<Fr> powers = powers_of_x(
      backend.workers(), whole ? stored.wires : std::max({stored.a.columns(), stored.b.columns(), stored.c.columns()}));
  HostBuffer<Fr> rows{whole ? r1cs.constraints() : stored.constraints()};
  const SparseMatrix<Fr>* const matrices[] = {&stored.a, &stored.b, &stored.c};
  for (std::size_t side = 0; side < 3; ++side) {
    CAPTURE(side);
    const SparseMatrix<Fr>& matrix = *matrices[side];
    const BackendMatrix<Fr, Cpu> product{backend, matrix, 0, whole ? std::optional{r1cs.repetition} : std::nullopt};
    product.multiply(backend, {powers.data(), powers.size()}, rows);
    CHECK((weigh_rows(backend.workers(), rows.span().first(expected["rows"])) ==
           test::decimal(expected["fingerprints"][side])));
    std::size_t terms = 0;
    r1cs.repetition.for_each_run(matrix.rows(),
                                 [&](std::size_t from, std::size_t count, std::size_t, const WireShift&) {
                                   terms += matrix.offsets()[from + count] - matrix.offsets()[from];
                                 });
    CHECK(terms == reference["nonzero"][side]);
    if (side == 2 || !whole) continue;
    const Bitmap used = used_wires(matrix, r1cs.repetition, stored.wires, backend.workers());
    std::size_t used_inputs = 0;
    for (std::size_t wire = 0; wire < inputs; ++wire) used_inputs += used[wire] ? 1U : 0U;
    CHECK(used.count() - used_inputs == reference[side == 0 ? "aux_in_a" : "aux_in_b"]);
    if (side == 1) CHECK(used_inputs == reference["inputs_in_b"]);
  }
}

}  // namespace

TEST_CASE("the small circuits are Rust's, and the large ones have its counts and first rows", "[filecoin_circuits]") {
  const auto references = test::json_lines(test::own_data("filecoin/circuits.jsonl"));
  REQUIRE(references.size() == fc::Circuit::all().size());
  for (const auto& reference : references) check_circuit(reference, reference["constraints"] <= small_circuit);
}

TEST_CASE("all twenty circuits are Rust's, whole", "[filecoin_whole]") {
  if (std::getenv("GROTHKIT_TEST_WHOLE") == nullptr)
    return test::skip("this takes minutes and 10 GiB; set GROTHKIT_TEST_WHOLE=1");
  for (const auto& reference : test::json_lines(test::own_data("filecoin/circuits.jsonl")))
    check_circuit(reference, true);
}

TEST_CASE("Poseidon gives neptune's digests", "[filecoin][shared]") {
  const auto folder = test::shared_data();
  if (!folder) return;
  std::size_t checked = 0;
  for (const auto& vector :
       nlohmann::json::parse(test::read_file(*folder / "filecoin/lurk-lab-neptune/poseidon.json"))) {
    const std::vector<Fr> inputs = test::decimals(vector["preimage"]);
    if (inputs.size() != 2 && inputs.size() != 8 && inputs.size() != 11) continue;
    CHECK((fc::Poseidon::of_arity(inputs.size())(inputs) == test::decimal(vector["digest"])));
    ++checked;
  }
  CHECK(checked == 3);
}
