#include <fmt/format.h>

#include <cstring>
#include <grothkit/core/error.hpp>
#include <vector>

#include "parsers.hpp"
#include "support/test.hpp"

namespace {

struct SampleFile {
  const char *parser, *name;
};

constexpr SampleFile samples[] = {{"r1cs", "bn254/multiplier/circuit.r1cs"},
                                  {"wtns", "bn254/multiplier/witness.wtns"},
                                  {"zkey", "bn254/multiplier/circuit.zkey"},
                                  {"ptau", "bn254/power2.ptau"},
                                  {"record", "bn254/multiplier/circuit.zkey"},
                                  {"compiled", "formats/compiled-circuit-1.gkcc"},
                                  {"prepared", "formats/prepared-key-1.gkey"},
                                  {"prepared", "formats/partial-key-1.partial"},
                                  {"bellman", "bellman/multiplier.params"},
                                  {"bellman", "bellman/multiplier.vk"},
                                  {"bellman", "bellman/multiplier.proof"},
                                  {"json", "bn254/multiplier/proof.json"},
                                  {"json", "bn254/multiplier/public.json"},
                                  {"json", "bls12-381/multiplier/verification_key.json"},
                                  {"circom", "circom/multiplier.wasm"},
                                  {"circom", "bn254/domain_edge/input.json"},
                                  {"filecoin", "filecoin/jobs/window-2KiB-short.json"}};

/// Empty if it is refused, which must name the file. The bytes get a block of their own, whose ends the sanitizer
/// guards.
std::optional<std::string> read(const SampleFile& sample, const std::string& text) {
  const std::vector<char> bytes(text.begin(), text.end());
  try {
    return fuzz::meaning(sample.parser, {bytes.data(), bytes.size()});
  } catch (const grothkit::InputError& error) {
    CAPTURE(error.what());
    REQUIRE(std::string_view{error.what()}.starts_with("sample: "));
    return std::nullopt;
  }
}

}  // namespace

TEST_CASE("a file cut at any offset is refused, unless what is left is a whole file", "[damage]") {
  const std::string bellman_key = test::read_file(test::own_data("bellman/multiplier.vk"));
  for (const SampleFile& sample : samples) {
    const std::string whole = test::read_file(test::own_data(sample.name));
    const auto expected = read(sample, whole);
    REQUIRE(expected);
    for (std::size_t size = 0; size < whole.size(); ++size) {
      CAPTURE(sample.name, size);
      const std::string part = whole.substr(0, size);  // bellman's parameters begin with their verifying key
      const auto found = read(sample, part);
      REQUIRE((!found || found == expected || part == bellman_key));
    }
  }
}

TEST_CASE("a file with changed bytes is refused, or gives values in range", "[damage]") {
  auto random = test::generator();
  for (const SampleFile& sample : samples) {
    const std::string whole = test::read_file(test::own_data(sample.name));
    const auto expected = read(sample, whole);
    std::size_t refused = 0;
    for (int round = 0; round < 400; ++round) {
      std::string changed = whole;
      // Counts and sizes lie mostly at the front, and go wrong at their extremes.
      const std::size_t at = random() % (round % 2 == 0 ? whole.size() : std::min<std::size_t>(whole.size(), 128));
      const std::uint64_t words[] = {0, 1, 0x7fffffff, 0x80000000, ~std::uint64_t{0}, random()};
      const std::uint64_t word = words[random() % std::size(words)];
      const std::size_t count = std::min(std::size_t{1} << random() % 4, whole.size() - at);
      std::memcpy(&changed[at], &word, count);
      CAPTURE(sample.name, at, word, count);
      const auto found = read(sample, changed);
      refused += found ? 0U : 1U;
      if (found && whole.starts_with("gk")) REQUIRE(found == expected);  // our own files have checksums
    }
    CHECK(refused > 40);
  }
}

TEST_CASE("a Filecoin vanilla proof with any byte changed is refused, or is another proof", "[damage]") {
  const SampleFile sample{"filecoin", "filecoin/window-2KiB.bincode"};
  const std::string whole = test::read_file(test::own_data(sample.name));
  const auto expected = read(sample, whole);
  REQUIRE(expected);
  std::size_t refused = 0;
  for (std::size_t at = 0; at < 700; ++at) {  // through the first path
    std::string changed = whole;
    changed[at] = static_cast<char>(changed[at] ^ 0x80);
    const auto found = read(sample, changed);
    REQUIRE(found != expected);
    refused += found ? 0U : 1U;
  }
  CHECK(refused > 60);
}

TEST_CASE("a file whose checksums fit its damage is refused, or gives values in range", "[damage]") {
  const SampleFile sample = GENERATE(SampleFile{"compiled", "formats/compiled-circuit-1.gkcc"},
                                     SampleFile{"prepared", "formats/prepared-key-1.gkey"});
  const std::string whole = test::read_file(test::own_data(sample.name));
  REQUIRE(fuzz::with_right_checksums(whole) == whole);
  const auto expected = read(sample, whole);
  std::size_t refused = 0, other_circuits = 0;
  for (std::size_t at = 0; at < whole.size(); ++at) {
    for (const int flip : {0x01, 0x80, 0xff}) {
      CAPTURE(at, flip);
      std::string changed = whole;
      changed[at] = static_cast<char>(changed[at] ^ flip);
      const auto found = read(sample, fuzz::with_right_checksums(changed));
      refused += found ? 0U : 1U;
      other_circuits += found && found != expected ? 1U : 0U;
    }
  }
  CHECK(refused > 0);
  CHECK(other_circuits > 0);  // the damage did get past the checksums
}

TEST_CASE("a size is its number times its unit, and any other text is refused", "[damage]") {
  const SampleFile sample{"size", ""};
  auto random = test::generator();
  for (int round = 0; round < 2000; ++round) {
    const std::uint64_t quarters = random() % 100000, unit = random() % 4;
    std::string text = fmt::format("{}.{:02}{}iB", quarters / 4, quarters % 4 * 25, "KMGT"[unit]);
    CAPTURE(text);
    REQUIRE(read(sample, text) == std::to_string(quarters << (8 + 10 * unit)));
    REQUIRE(read(sample, text + "\r\n") == read(sample, text));
    const std::size_t at = 1 + random() % text.size();
    const char stray = "-+ex,\n"[random() % 7];  // the string's final zero too
    const bool space_beside_unit = stray == '\n' && (at == text.size() - 3 || at == text.size());
    CAPTURE(at, static_cast<int>(stray));
    REQUIRE(read(sample, std::string{text}.insert(at, 1, stray)) ==
            (space_beside_unit ? read(sample, text) : std::nullopt));
  }
}
