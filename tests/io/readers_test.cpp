#include <algorithm>
#include <grothkit/grothkit.hpp>
#include <grothkit/io/io.hpp>
#include <regex>

#include "support/points.hpp"
#include "support/sections.hpp"
#include "support/test.hpp"

using namespace grothkit;
using test::patched;

namespace {

std::string sample(const std::string& name) { return test::read_file(test::own_data("bn254/" + name)); }
InputFile in_memory(const std::string& bytes) { return InputFile::from_memory(bytes, "sample"); }

void load_r1cs(const std::string& bytes) { read_r1cs<Bn254::Fr>(in_memory(bytes)); }
void load_wtns(const std::string& bytes) { read_wtns<Bn254::Fr>(in_memory(bytes)); }
void load_zkey(const std::string& bytes) { ProvingKey<Bn254>{open_zkey<Bn254>(in_memory(bytes)), Workers{1}}; }

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

}  // namespace

TEST_CASE("values, indices and counts out of range are named", "[io]") {
  const std::string r1cs = sample("multiplier/circuit.r1cs"), wtns = sample("multiplier/witness.wtns");
  const std::string zkey = sample("multiplier/circuit.zkey");
  CHECK_ERROR(InputError, "value 2 is not below", load_wtns(patched(wtns, 2, 64, Bn254::Fr::modulus)));
  CHECK_ERROR(InputError, "declares 4000000000 values", load_wtns(patched(wtns, 1, 36, 4000000000U)));
  CHECK_ERROR(InputError, "field of bn254 but bls12-381", read_wtns<Bls12_381::Fr>(in_memory(wtns)));
  CHECK_ERROR(InputError, "expected a .wtns witness but found an .r1cs", load_wtns(r1cs));

  CHECK_ERROR(InputError, "uses wire 4 but there are 4", load_r1cs(patched(r1cs, 2, 4, 4U)));
  CHECK_ERROR(InputError, "coefficient of constraint 0", load_r1cs(patched(r1cs, 2, 8, Bn254::Fr::modulus)));
  CHECK_ERROR(InputError, "declares 99999 terms", load_r1cs(patched(r1cs, 2, 0, 99999U)));
  CHECK_ERROR(InputError, "declares 4000000000 wires", load_r1cs(patched(r1cs, 1, 36, 4000000000U)));
  CHECK_ERROR(InputError, "declares 4000000000 constraints", load_r1cs(patched(r1cs, 1, 60, 4000000000U)));
  CHECK_ERROR(InputError, "declares 0 constraints but", load_r1cs(patched(r1cs, 1, 60, 0U)));
  CHECK_ERROR(InputError, "custom gates", load_r1cs(patched(r1cs, 5, 0, 1U)));

  CHECK_ERROR(InputError, "matrix 2 of 2", load_zkey(patched(zkey, 4, 4, 2U)));
  CHECK_ERROR(InputError, "row 4 of 4", load_zkey(patched(zkey, 4, 8, 4U)));
  CHECK_ERROR(InputError, "wire 4 of 4", load_zkey(patched(zkey, 4, 12, 4U)));
  CHECK_ERROR(InputError, "not a power of two", load_zkey(patched(zkey, 2, 80, 3U)));
  CHECK_ERROR(InputError, "declares 1073741824 points", load_zkey(patched(zkey, 2, 80, 1U << 30)));
  CHECK_ERROR(InputError, "point alpha is not on the curve", load_zkey(patched(zkey, 2, 84, 1U)));
  CHECK_ERROR(InputError, "list H has a coordinate", load_zkey(patched(zkey, 9, 0, Bn254::Fq::modulus)));

  test::Sections twice{zkey};
  twice.list.emplace_back(9, twice[9]);
  CHECK_ERROR(InputError, "H section (number 9) is repeated", load_zkey(twice.file()));
}

TEST_CASE("a key point outside the subgroup is caught on request, or else by the proof's check", "[io]") {
  const std::string zkey =
      patched(sample("multiplier/circuit.zkey"), 7, 0, test::point_outside_subgroup<G2Group<Bn254>>());
  const auto key = open_zkey<Bn254>(in_memory(zkey));
  CHECK_ERROR(InputError, "point 0 of the key's list B in G2 is outside",
              Prover{Cpu{}, key, {.check_subgroups = true}});
  CHECK_ERROR(InputError, "the proving key is damaged", Prover{Cpu{}, key}.prove(std::vector<Bn254::Fr>{1, 33, 3, 11}));
}

TEST_CASE("sections and coefficients may come in any order", "[io]") {
  test::Sections zkey{sample("domain_edge/circuit.zkey")};
  std::string backward = zkey[4].substr(0, 4);
  for (std::size_t end = zkey[4].size(); end > 4; end -= 44) backward += zkey[4].substr(end - 44, 44);
  zkey[4] = backward;
  zkey[77] = "unknown";
  std::reverse(zkey.list.begin(), zkey.list.end());
  const std::string bytes = zkey.file();
  CHECK_NOTHROW(Prover{Cpu{}, open_zkey<Bn254>(in_memory(bytes))}.prove(
      read_wtns<Bn254::Fr>(test::own_data("bn254/domain_edge/witness.wtns"))));
}

TEST_CASE("JSON reads the same however it was saved", "[io]") {
  const std::string clean = sample("multiplier/proof.json");
  std::string little = "\xff\xfe", big = "\xfe\xff";
  for (const char c : clean) {
    little += {c, '\0'};
    big += {'\0', c};
  }
  // A first member whose name has a character of two bytes in UTF-8, one of three, and a surrogate pair.
  const std::string member{"\"\0\xe9\0\xac\x20\x3d\xd8\x00\xde\"\0:\0[\0]\0,\0", 20};
  const std::string with_accents = little.substr(0, 4) + member + little.substr(4);
  const std::string bare_numbers = std::regex_replace(clean, std::regex{"\"([0-9]+)\""}, "$1");
  for (const std::string& text : {"\xef\xbb\xbf" + clean, replaced(clean, "\n", "\r\n"), little, big, little.substr(2),
                                  big.substr(2), with_accents, bare_numbers, replaced(clean, "bn128", "ALT_BN128"),
                                  replaced(clean, "\"curve\"", "\"extra\""), replaced(clean, "\"1\"", "\"0x01\"")}) {
    CAPTURE(text);
    CHECK(to_json(read_proof_json<Bn254>(in_memory(text))) == clean);
  }
  for (const char* name : {"bn254", "BN-254", "bn256", "altbn128", "alt_bn254"})
    CHECK(to_json(read_proof_json<Bn254>(in_memory(replaced(clean, "bn128", name)))) == clean);
  const std::string huge(400, '9'), extras = fmt::format(R"({{"a\\": {0}, "\" {0} ": [-{0},{0}],)", huge);
  CHECK(to_json(read_proof_json<Bn254>(in_memory(extras + clean.substr(1)))) == clean);
  CHECK(read_public_json<Bn254::Fr>(in_memory("null")).empty());
  CHECK(read_public_json<Bn254::Fr>(in_memory("[18446744073709551617]")) == std::vector{pow(Bn254::Fr{2}, 64) + 1});

  const Proof<Bn254> infinite{.a = G1Affine<Bn254>::generator()};
  const std::string jacobian = R"({"pi_a": [4, 16, 2], "pi_b": [[0, 0], [1, 0], [0, 0]], "pi_c": [0, 1, 0]})";
  CHECK(read_proof_json<Bn254>(in_memory(jacobian)) == infinite);
  CHECK(read_proof_json<Bn254>(in_memory(to_json(infinite))) == infinite);
}

TEST_CASE("JSON that is wrong says where", "[io]") {
  const auto values = [](const std::string& text) { return read_public_json<Bn254::Fr>(in_memory(text)); };
  CHECK_ERROR(InputError, "public value 1 is not below", values("[0, " + Bn254::Fr::modulus.to_string() + "]"));
  for (const std::size_t digits : {308U, 309U, 4932U})
    CHECK_ERROR(InputError, "public value 0 is not below", values("[" + std::string(digits, '9') + "]"));
  CHECK_ERROR(InputError, "the limit is 4,932 digits", values("[" + std::string(100000, '9') + "]"));
  CHECK_ERROR(InputError, "starts as UTF-16", values({"\xff\xfe[\0\0\xd8]\0", 8}));  // half of a surrogate pair
  for (const char* text : {"[-1]", "[1.0]", "[1e3]", "[\"\"]", "[\"12 \"]"})
    CHECK_ERROR(InputError, "must be a whole number", values(text));
  CHECK_ERROR(InputError, "must be a number but is array", values("[[1]]"));
  CHECK_ERROR(InputError, "line 2", values("[1,\n]"));
  CHECK_ERROR(InputError, "nested more than 64", values(std::string(100000, '[')));
  CHECK_ERROR(InputError, "appears twice", values(R"({"a": 1, "a": 2})"));
  CHECK_ERROR(InputError, "found a JSON proof", values(sample("multiplier/proof.json")));
  CHECK_ERROR(InputError, "an empty file", values(""));
  CHECK_ERROR(InputError, "Git LFS", values("version https://git-lfs.github.com/spec/v1\n"));
  CHECK_ERROR(InputError, "HTML", values("<!DOCTYPE html>"));
  CHECK_ERROR(InputError, "\"bn128\" but bls12-381",
              read_proof_json<Bls12_381>(test::own_data("bn254/multiplier/proof.json")));
  const std::string miscounted =
      replaced(sample("multiplier/verification_key.json"), "\"nPublic\": 1", "\"nPublic\": 2");
  CHECK_ERROR(InputError, "nPublic does not agree with IC", read_verifying_key_json<Bn254>(in_memory(miscounted)));
  const std::string fractional =
      replaced(sample("multiplier/verification_key.json"), "\"nPublic\": 1", "\"nPublic\": 1.5");
  CHECK_ERROR(InputError, "nPublic must be a whole number", read_verifying_key_json<Bn254>(in_memory(fractional)));
}

TEST_CASE("errors about JSON quote nothing from it", "[io]") {
  // Each has the secret 7319 or hunter where a message would quote it.
  const std::string proof = sample("multiplier/proof.json"), key = sample("multiplier/verification_key.json");
  const std::string texts[] = {R"({"secret": 7319x})",
                               R"({"secret": "hunter)",
                               R"({"secret": hunter})",
                               "{\"secret\": \"hunter\x01\"}",
                               R"({"hunter": 1, "hunter": 2})",
                               R"({"protocol": "hunter"})",
                               R"(["-7319"])",
                               "[7319.5]",
                               "[7319e999]",
                               R"(["hunter"])",
                               "hunter: 7319",
                               "7319",
                               replaced(proof, "bn128", "hunter"),
                               replaced(proof, "\"1\"", "\"hunter\""),
                               replaced(key, "\"nPublic\": 1", "\"nPublic\": 7319"),
                               replaced(key, "\"nPublic\": 1", "\"nPublic\": \"hunter\"")};
  for (const std::string& text : texts) {
    const InputFile file = in_memory(text);
    const std::string errors[] = {
        test::error_of<InputError>([&] { return read_public_json<Bn254::Fr>(file); }),
        test::error_of<InputError>([&] { return read_proof_json<Bn254>(file); }),
        test::error_of<InputError>([&] { return read_verifying_key_json<Bn254>(file); }),
        test::error_of<InputError>([&] { visit_curve_of<Bls12_381>(file, [](Bls12_381) {}); })};
    for (const std::string& error : errors) {
      CAPTURE(text, error);
      CHECK((!error.empty() && error.find("7319") == std::string::npos && error.find("hunter") == std::string::npos));
    }
  }
  CHECK_ERROR(InputError, "line 2, column 4", json_kind(in_memory("[1,\n 2 x]")));
  CHECK_ERROR(InputError, "it ends too early", json_kind(in_memory("[1,\n 2")));
}

TEST_CASE("JSON that could be read in two ways is refused", "[io]") {
  const std::string proof = sample("multiplier/proof.json"), key = sample("multiplier/verification_key.json");
  const auto values = [&](const std::string& members) {
    const std::string text = "{\"proof\": " + proof + ", " + members + "}";
    return read_public_json<Bn254::Fr>(in_memory(text));
  };
  CHECK(values(R"("public": [33], "publicSignals": ["33"])") == std::vector<Bn254::Fr>{33});
  CHECK_ERROR(InputError, "differ", values(R"("public": [33], "publicSignals": [34])"));
  CHECK_ERROR(InputError, "public must be a list", values(R"("public": {"a": 33})"));
  CHECK_ERROR(InputError, "differ",
              read_verifying_key_json<Bn254>(in_memory(R"({"vk_alfa_1": [1, 2, 1],)" + key.substr(1))));
  CHECK_ERROR(InputError, "zero byte", json_kind(in_memory(std::string{"[33]\0[34]", 9})));
}

TEST_CASE("a circuit without labels cannot claim more wires than its size allows", "[io]") {
  test::Sections sections{sample("multiplier/circuit.r1cs")};
  std::erase_if(sections.list, [](const auto& section) { return section.first == 3; });
  const std::string bare = sections.file();
  CHECK(read_r1cs<Bn254::Fr>(in_memory(patched(bare, 1, 36, 1000U))).wires == 1000);
  CHECK_ERROR(InputError, "declares 4000000000 wires", load_r1cs(patched(bare, 1, 36, 4000000000U)));
  sections[3] = std::string(12, '\0');
  CHECK_ERROR(InputError, "declares 4 wires", load_r1cs(sections.file()));
}

TEST_CASE("a circuit that is cut short is refused, whatever it declares", "[io]") {
  std::string r1cs = sample("multiplier/circuit.r1cs");
  const std::size_t labels = 12 + test::Sections{r1cs}[3].size();  // the last section, and the only one not needed
  r1cs.replace(8, 4, test::bytes_of(5U));
  for (std::size_t size = 0; size <= r1cs.size(); ++size) {
    CAPTURE(size);
    const bool whole = size == r1cs.size() || size == r1cs.size() - labels;
    REQUIRE(test::error_of<InputError>([&] { load_r1cs(r1cs.substr(0, size)); }).empty() == whole);
  }
}

TEST_CASE("the subgroup of IC points is left to the verifier, in every format", "[io]") {
  using C = Bls12_381;
  const auto path = test::own_data("bls12-381/multiplier/circuit.zkey");
  const auto stray = test::point_outside_subgroup<G1Group<C>>();
  auto key = BellmanVerifyingKey<C>::of(open_zkey<C>(path).header());
  key.ic[1] = stray;
  const std::vector<std::byte> bytes = to_bellman(key);
  for (const std::string& text : {to_json(key), std::string{reinterpret_cast<const char*>(bytes.data()), bytes.size()},
                                  patched(test::read_file(path), 3, sizeof stray, stray)}) {
    const VerifyingKey<C> read = read_verifying_key<C>(in_memory(text));
    CHECK_ERROR(InputError, "IC[1] is outside", Verifier<C>{read, KeyUse::development});
  }
}
