// The verifier on proofs that others made: Rust's of the reference jobs, and real ones from public repositories.

#include "support/backends.hpp"
#include "support/filecoin.hpp"

using namespace grothkit;
namespace fc = grothkit::filecoin;

TEST_CASE("Rust's proofs verify, and only for their own statements", "[filecoin]") {
  const fc::ParameterFolder keys{test::own_data("filecoin/proofs"), fc::Accept::test_parameters_too};
  for (const std::string& name : std::initializer_list<std::string>{
           "porep-2KiB", "porep-2KiB-v1", "porep-2KiB-synthetic", "update-2KiB", "winning-2KiB", "window-2KiB",
           "window-2KiB-v1", "window-2KiB-short", "window-2KiB-v1-second-short"}) {
    CAPTURE(name);
    fc::Statement statement = fc::statement_of(test::reference_job(name));
    const fc::Circuit circuit = fc::circuit_of(statement);
    const Verifier<fc::Curve> verifier{keys.verifying_key(circuit)};
    const std::string proof = test::read_file(test::own_data("filecoin/proofs/" + name + ".proof"));
    CHECK(fc::verify(verifier, statement, test::bytes_in(proof)));
    CHECK_ERROR(InputError, "192 bytes, not 384", fc::verify(verifier, statement, test::bytes_in(proof + proof)));
    if (auto* seal = std::get_if<fc::SealStatement>(&statement)) seal->miner += 1;
    if (auto* post = std::get_if<fc::PostStatement>(&statement)) post->randomness += 1;
    if (auto* update = std::get_if<fc::UpdateStatement>(&statement)) update->comm_d_new += 1;
    CHECK(!fc::verify(verifier, statement, test::bytes_in(proof)));
    CHECK_ERROR(fc::TestParametersError, "not the network's key",
                fc::ParameterFolder{test::own_data("filecoin/proofs")}.verifying_key(circuit));
  }
}

TEST_CASE("a WinningPoSt verifies under the network's own key", "[filecoin][shared]") {
  const auto data = test::shared_data();
  if (!data) return;
  const auto folder = *data / "filecoin/Reiers-lantern";
  const auto vector = nlohmann::json::parse(test::read_file(folder / "winningpost_2kib_vector.json"));
  const auto element = [&](const char* field) {
    const std::string bytes = test::from_hex(vector[field]);
    fc::Fr::Int number;
    std::memcpy(&number.limbs, &bytes[bytes.size() - 32], 32);
    return fc::Fr{number};
  };
  const fc::PostStatement statement{0, element("randomness_hex"), 0, {{7, element("sealed_cid_bytes_hex")}}};
  const test::ScratchFolder cache;
  const fc::ParameterFolder keys{cache / "."};
  std::filesystem::copy(folder / "winning_2kib.vk", keys.verifying_key_path(statement.circuit()));
  const auto key = keys.verifying_key(statement.circuit());
  CHECK(fc::verify(Verifier<fc::Curve>{key}, statement, test::bytes_in(test::from_hex(vector["proof_bytes_hex"]))));
  CHECK(!fc::is_network_key(fc::Circuit::named("winning-8MiB"), key));

  const auto published =
      nlohmann::json::parse(test::read_file(*data / "filecoin/filecoin-project-rust-fil-proofs/parameters.json"));
  for (const fc::Circuit circuit : fc::Circuit::all())
    CHECK(published.at(fc::parameter_name(circuit) + ".vk")["digest"].get<std::string>() ==
          std::string{fc::detail::published_key(circuit).digest});
}

// The file has counts, a key, and then each partition's proof and big-endian public values. It does not give the seed.
TEST_CASE("a real 32 GiB sector's proofs verify, with the parents that our graph gives", "[filecoin][shared]") {
  const auto data = test::shared_data();
  if (!data) return;
  const std::string file = test::read_file(*data / "filecoin/filecoin-project-fil-blst/seal32_x10.prf");
  constexpr std::size_t count = 327, each = fc::proof_bytes + 32 * count;
  const std::size_t start = file.size() - 10 * each;
  const auto part = [&](std::size_t first, std::size_t size) {
    return InputFile::from_memory(std::string_view{file}.substr(first, size), "part");
  };
  const Verifier<fc::Curve> verifier{read_bellman_verifying_key<fc::Curve>(part(16, start - 16))};
  const fc::detail::Graph graph{fc::Circuit::named("porep-32GiB"), 3};
  for (std::size_t first = start; first < file.size(); first += each) {
    std::vector<fc::Fr> values;
    for (std::size_t i = 0; i < count; ++i) {
      fc::Fr::Int number;
      std::reverse_copy(&file[first + 192 + 32 * i], &file[first + 224 + 32 * i],
                        reinterpret_cast<char*>(number.limbs));
      values.emplace_back(number);
    }
    for (std::size_t i = 3; i < count; i += 18)
      std::ranges::copy(graph.parents(values[i].to_int().limbs[0]), &values[i + 1]);
    CHECK(verifier.verify(read_bellman_proof<fc::Curve>(part(first, fc::proof_bytes)), values));
  }
}

TEST_CASE("synthetic challenges are those of Rust's own test", "[filecoin][shared]") {
  const auto data = test::shared_data();
  if (!data) return;
  const auto vector = nlohmann::json::parse(
      test::read_file(*data / "filecoin/filecoin-project-rust-fil-proofs/synthetic-challenges.json"));
  fc::Bytes32 seed{};
  seed.fill(1);
  for (std::uint32_t i = 0; i < 10; ++i)
    CHECK(fc::detail::synthetic_challenge(55, 101, seed, 1024, 21, i) == vector["selected"][i]);
}
