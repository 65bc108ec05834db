// Files as users hand them to the command.

#include <algorithm>
#include <grothkit/io/io.hpp>

#include "support/sections.hpp"
#include "support/shell.hpp"

using namespace grothkit;

namespace {

std::string with_argument(std::vector<std::string> words, std::size_t place, const std::string& word) {
  words.at(place) = word;
  std::string line;
  for (const std::string& one : words) line += one + ' ';
  return line;
}

/// Keys sorted and so out of snarkjs's order, one extra, numbers in hexadecimal, CRLF, and UTF-16 with its mark.
std::string from_powershell(const std::string& clean) {
  nlohmann::json flat = nlohmann::json::parse(clean).flatten();
  for (auto& value : flat) {
    const auto number = value.is_string() ? BigInt<4>::parse(value.get<std::string>()) : std::nullopt;
    if (number)
      value = fmt::format("0x{:x}{:016X}{:016x}{:016x}", number->limbs[3], number->limbs[2], number->limbs[1],
                          number->limbs[0]);
  }
  nlohmann::json document = flat.unflatten();
  if (document.is_object()) document["a note"] = {{"weight", 0.5}, {"by", nullptr}};
  std::string text = "\xff\xfe";
  for (const char c : document.dump(2) + '\n')
    text += c == '\n' ? std::string{'\r', '\0', c, '\0'} : std::string{c, '\0'};
  return text;
}

}  // namespace

TEST_CASE("every input names what it found in place of its file", "[cli]") {
  const test::Shell shell;
  using namespace std::string_literals;
  const std::pair<std::string, const char*> impostors[] = {
      {"", "an empty file"},
      {"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "a Git LFS pointer"},
      {"\n<!DOCTYPE html><title>404</title>", "an HTML or XML page"},
      {"\x1f\x8b\x08\0"s + std::string(188, '\xa0'), "a gzip file"},
      {"```json\n[]\n```", "a Markdown code block"},
      {"// the proof\n{}", "text that starts with a comment"},
      {"ptau\1\0\0\0"s, "a .ptau powers-of-tau file"}};
  const struct {
    std::vector<std::string> words;
    std::vector<const char*> expected;
  } commands[] = {
      {{"prove", "circuit.zkey", "witness.wtns", "p.json", "in.json"}, {"a .zkey proving key", "a .wtns witness"}},
      {{"verify", "verification_key.json", "public.json", "proof.json"}, {"JSON text", "a JSON list", "a JSON proof"}},
      {{"check", "circuit.r1cs", "witness.wtns"}, {"an .r1cs circuit", "a .wtns witness"}},
      {{"setup", "circuit.r1cs", "k.zkey"}, {"an .r1cs circuit"}},
      {{"export-vk", "circuit.zkey", "vk.json"}, {"a .zkey proving key"}},
      {{"export-calldata", "public.json", "proof.json"}, {"a JSON list", "JSON text"}}};
  for (const auto& command : commands) {
    for (std::size_t i = 0; i < command.expected.size(); ++i) {
      const std::string arguments = with_argument(command.words, i + 1, "bad");
      for (const auto& impostor : impostors) {
        shell.write("bad", impostor.first);
        shell.refuses(arguments, 2, "but found "s + impostor.second);
      }
      shell.refuses(arguments, 2, "bad: expected "s + command.expected[i]);
    }
  }
}

TEST_CASE("swapped arguments and files of another curve are named", "[cli]") {
  const test::Shell shell;
  for (const char* name : {"proof.json", "circuit.r1cs", "witness.wtns"})
    shell.write(fmt::format("other-{}", name), test::read_file(test::own_data("bls12-381/domain_edge") / name));
  shell.refuses("check witness.wtns circuit.r1cs", 2, "but found a .wtns witness");
  shell.refuses("setup circuit.zkey circuit.r1cs", 2, "but found a .zkey proving key");
  shell.refuses("verify proof.json public.json verification_key.json", 2, "verifying key but found a JSON proof");
  shell.refuses("verify public.json verification_key.json proof.json", 2, "a JSON verifying key but found a JSON list");
  shell.refuses("export-calldata proof.json public.json", 2, "a JSON proof but found a JSON list");
  shell.refuses("verify verification_key.json public.json other-proof.json", 2, "\"bls12381\" but bn254 is needed");
  std::string unnamed = shell.read("other-proof.json");
  shell.write("unnamed.json", unnamed.replace(unnamed.find("curve"), 5, "extra"));
  shell.refuses("verify verification_key.json public.json unnamed.json", 2, "\"bls12-381\" but bn254 is needed");
  shell.refuses("check circuit.r1cs other-witness.wtns", 2, "field of bls12-381 but bn254 is needed");
  shell.refuses("prove circuit.zkey witness.wtns p.json in.json --r1cs other-circuit.r1cs", 2,
                "field of bls12-381 but bn254 is needed");
}

TEST_CASE("rearranged files under odd names give the same results", "[cli]") {
  const test::Shell shell;
  for (const char* kind : {"circuit.r1cs", "circuit.zkey", "witness.wtns"}) {
    test::Sections sections{shell.read(kind)};
    sections[4000] = "from a later tool";
    std::ranges::reverse(sections.list);
    shell.write(fmt::format("回路 {}", kind), sections.file() + "and a trailer");
  }
  for (const char* name : {"verification_key.json", "public.json", "proof.json"})
    shell.write(fmt::format("مفتاح {}", name), from_powershell(shell.read(name)));
  REQUIRE(shell.run("prove 回路*.zkey 回路*.wtns p.json in.json --r1cs 回路*.r1cs").status == 0);
  CHECK(shell.read("in.json") == shell.read("public.json"));
  CHECK(shell.run("verify *' 'verification_key.json *' 'public.json p.json").out == "valid\n");
  CHECK(shell.run("verify verification_key.json public.json *' 'proof.json").out == "valid\n");
  CHECK_CONTAINS(shell.run("export-calldata *' 'public.json *' 'proof.json").out,
                 "0x" + shell.run("export-calldata public.json proof.json").out.substr(4));
}

TEST_CASE("limits on a file hold before it is read", "[cli]") {
  const test::Shell shell;
  shell.write("large.json", "[");
  shell.refuses("verify verification_key.json large.json proof.json", 2, "JSON files may have 256",
                "truncate -s 1T large.json &&");
  std::string many = "[0";
  for (int i = 0; i < 1 << 23; ++i) many += ",0";
  shell.write("many.json", many + "]");
  shell.refuses("verify verification_key.json many.json proof.json", 2, "more than 8388608 values");
  shell.write("sections.wtns", shell.read("witness.wtns").replace(8, 4, test::bytes_of(1025U)));
  shell.refuses("info sections.wtns", 2, "1025 sections; the limit is 1024");
}

TEST_CASE("the files of other and older tools verify, and fail with a public value changed", "[cli]") {
  const test::Shell shell{"bn254/multiplier"};
  const std::string zeros(300, '\0'), key = shell.read("verification_key.json"), proof = shell.read("proof.json");
  const auto as_older_tools = [](const std::string& text) {
    nlohmann::json document = nlohmann::json::parse(text);
    document["protocol"] = "groth";
    document.erase("curve");
    if (document.contains("vk_alpha_1")) document["vk_alfa_1"] = document["vk_alpha_1"];
    document.erase("vk_alpha_1");
    return document.dump();
  };
  shell.write("padded-key", key + zeros);
  shell.write("padded-proof", proof + zeros);
  shell.write("old-key", as_older_tools(key));
  shell.write("old-proof", as_older_tools(proof));
  for (const std::string& values : std::initializer_list<std::string>{"[\"33\"]", "[\"34\"]"}) {
    const int status = values == "[\"33\"]" ? 0 : 1;
    shell.write("values", values);
    shell.write("padded-values", values + zeros);
    shell.write("full", fmt::format(R"({{"proof": {}, "publicSignals": {}}})", proof, values));
    shell.write("served", fmt::format(R"({{"id": "7", "public": {}, "proof": {}}})", values, proof));
    const auto check = [&](const std::string& files, const std::string& before = "") {
      CAPTURE(files, values);
      const test::Outcome outcome = shell.run("verify " + files, before);
      CHECK((outcome.status == status && outcome.out.starts_with(status == 0 ? "valid" : "invalid")));
    };
    for (const char* files :
         {"padded-key padded-values padded-proof", "old-key values old-proof", "circuit.zkey values proof.json",
          "verification_key.json full full", "old-key served served", "circuit.zkey public.json full",
          "circuit.zkey full proof.json"}) {
      check(files);
      CHECK_CONTAINS(shell.run_program("verifier", files).err, (status == 0 ? "Valid proof" : "Invalid proof"));
    }
    check("verification_key.json full");
    check("verification_key.json /dev/stdin", "cat served |");
    const std::string calldata = shell.run("export-calldata values proof.json").out;
    CHECK((calldata.size() > 500 && shell.run("export-calldata served").out == calldata));
  }
  CHECK_CONTAINS(shell.run("info full").out, "public values: 1");
  CHECK_CONTAINS(shell.run("info old-key").out, "bn254");
  shell.refuses("verify verification_key.json proof.json", 2, "name two files");
}

TEST_CASE("the circuits of older compilers set up and prove", "[cli]") {
  const test::Shell shell{"bn254/multiplier"};
  const std::string r1cs = shell.read("circuit.r1cs");
  test::Sections no_labels{r1cs}, short_labels{r1cs};
  std::erase_if(no_labels.list, [](const auto& section) { return section.first == 3; });
  short_labels[3].clear();
  for (std::uint32_t label = 0; label < 4; ++label) short_labels[3] += test::bytes_of(label);
  shell.write("changed.json", "[\"34\"]");
  for (const std::string& bytes :
       {std::string{r1cs}.replace(8, 4, test::bytes_of(5U)), no_labels.file(), short_labels.file()}) {
    shell.write("older.r1cs", bytes);
    CHECK(shell.run("check older.r1cs witness.wtns").status == 0);
    REQUIRE(shell.run("setup older.r1cs key --force --backend cpu").status == 0);
    REQUIRE(shell.run("prove key witness.wtns p.json in.json --r1cs older.r1cs").status == 0);
    CHECK(shell.run("verify key public.json p.json").out == "valid\n");
    CHECK(shell.run("verify key changed.json p.json").status == 1);
    shell.write("older.r1cs", bytes.substr(0, bytes.size() - 1));
    shell.refuses("check older.r1cs witness.wtns", 2, "truncated");
  }
}
