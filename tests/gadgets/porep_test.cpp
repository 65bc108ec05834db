#include "../../examples/porep/porep.hpp"

#include <grothkit/grothkit.hpp>

#include "support/test.hpp"

using namespace grothkit;

// Filecoin's has 99.7% of its wires in A and 25.4% in B, and 2.4, 1.0 and 2.2 terms a row.
TEST_CASE("the porep circuit is satisfied and has Filecoin's shape", "[gadgets]") {
  using Fr = Bls12_381::Fr;
  const Workers workers{2};
  Recorder<Fr> recorder;
  Porep{20, 1, workers}(recorder);
  const R1cs<Fr> r1cs = recorder.r1cs(workers);
  WitnessOnly<Fr> other;
  Porep{20, 2, workers}(other);
  CHECK_NOTHROW(check_witness(r1cs, recorder.witness(), workers));
  CHECK_NOTHROW(check_witness(r1cs, other.witness, workers));
  CHECK(other.witness.public_values().back() != recorder.witness().public_values().back());

  const auto share = [](std::size_t part, std::size_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  };
  const std::size_t rows = r1cs.constraints();
  CHECK(std::abs(share(rows, 1 << 20) - 0.97) < 0.002);
  CHECK(std::abs(share(other.witness.wide_count(), r1cs.wires) - 0.01) < 0.005);
  CHECK(share(used_wires(r1cs.a, r1cs.wires, workers).count(), r1cs.wires) > 0.947);
  CHECK(std::abs(share(used_wires(r1cs.b, r1cs.wires, workers).count(), r1cs.wires) - 0.254) < 0.05);
  CHECK(share(r1cs.a.terms().size(), rows) >= 2.4);
  CHECK(share(r1cs.b.terms().size(), rows) >= 1.0);
  CHECK(share(r1cs.c.terms().size(), rows) >= 2.2);
  std::size_t padding = 0;
  for (std::size_t row = 0; row < rows; ++row) padding += r1cs.a.row(row).empty() || r1cs.b.row(row).empty() ? 1U : 0U;
  CHECK(padding == 0);
}
