#include <grothkit/circom/witness_generator.hpp>
#include <grothkit/io/io.hpp>
#include <string>
#include <vector>

#include "support/test.hpp"

namespace circom_test {

using namespace grothkit;
using Fr = Bn254::Fr;

InputFile text(std::string_view content) { return InputFile::from_memory(content, "text"); }

TEST_CASE("a generator gives circom's witness, on several threads and after a failure", "[circom]") {
  const WitnessGenerator generator{test::own_data("circom/multiplier.wasm")};
  CHECK(generator.wires() == 4);
  CHECK(generator.prime() == Fr::modulus);
  CHECK(!generator.has_native_field());
  CHECK(generator.wtns(test::own_data("bn254/multiplier/input.json")) ==
        test::read_file(test::own_data("bn254/multiplier/witness.wtns")));
  CHECK_ERROR(UnsatisfiedError, "an assertion failed in template Multiplier_0 line: 9",
              generator.wtns(text(R"({"a": 0, "b": 1})")));
  CHECK_ERROR(InputError, "bls12-381", generator.witness<Bls12_381::Fr>(text(R"({"a": 1, "b": 1})")));

  std::vector<std::vector<Fr>> witnesses(64);
  std::vector<std::string> logs(witnesses.size());
  Workers{4}.for_each(witnesses.size(), [&](std::size_t i) {
    witnesses[i] = generator.witness<Fr>(text(fmt::format(R"({{"a": {}, "b": 3}})", i + 1)),
                                         [&](std::string_view line) { logs[i] += line; });
  });
  for (std::size_t i = 0; i < witnesses.size(); ++i) {
    CHECK(witnesses[i] == std::vector<Fr>{1, 3 * (i + 1), i + 1, 3});
    CHECK(logs[i] == std::to_string(3 * (i + 1)));
  }
}

TEST_CASE("symbols name missing inputs and the signals of a constraint", "[circom]") {
  const InputFile symbols = text("1,1,0,main.c\n2,2,0,main.a\n3,-1,0,main.gone\n4,3,0,main.b\n");
  const WitnessGenerator generator{test::own_data("circom/multiplier.wasm"), {.symbols = symbols}};
  CHECK_ERROR(InputError, "it lacks \"b\"", generator.wtns(text(R"({"a": 1})")));

  const auto r1cs = read_r1cs<Fr>(test::own_data("bn254/multiplier/circuit.r1cs"));
  CHECK(describe_constraint(r1cs, 0, symbols) == "A has main.a; B has main.b; C has main.c");
  CHECK(describe_constraint(r1cs, 0, text("1,1,0,main.\x1b")) == "A has wire 2; B has wire 3; C has main.\\x1b");
  CHECK_ERROR(InputError, "no constraint 1", describe_constraint(r1cs, 1, symbols));
  CHECK_ERROR(InputError, "line 2", describe_constraint(r1cs, 0, text("1,1,0,main.c\n2,x,0,main.a")));
  CHECK_ERROR(UnsatisfiedError, "C has main.c", check_witness(r1cs, std::vector<Fr>{1, 7, 2, 3}, symbols, Workers{1}));
}

}  // namespace circom_test
