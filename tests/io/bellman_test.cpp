#include <grothkit/io/io.hpp>

#include "support/backends.hpp"
#include "support/circuits.hpp"
#include "support/points.hpp"
#include "support/shell.hpp"

using namespace grothkit;

namespace {

using Bls = Bls12_381;

template <class Bytes>
std::string as_text(const Bytes& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::span<const std::byte> as_bytes(std::string_view text) { return std::as_bytes(std::span{text}); }

std::string from_hex(const std::string& hex) {
  std::string bytes;
  for (std::size_t i = 0; i + 1 < hex.size(); i += 2)
    bytes += static_cast<char>(std::stoi(hex.substr(i, 2), nullptr, 16));
  return bytes;
}

template <class Source>
std::string parameters_of(const Source& source) {
  const test::ScratchFolder folder;
  OutputFile file{folder / "key"};
  write_bellman_parameters(file, source);
  file.commit();
  return test::read_file(folder / "key");
}

template <PointEncoding Encoding, class G>
void check_multiples(const std::filesystem::path& path) {
  const std::string all = test::read_file(path);
  const std::size_t size = encoded_size<G>(Encoding);
  REQUIRE(all.size() == 1000 * size);
  Point<G> multiple;
  for (std::size_t at = 0; at < all.size(); at += size, multiple += Affine<G>::generator()) {
    REQUIRE(as_text(encode_point<Encoding>(multiple.to_affine())) == all.substr(at, size));
    REQUIRE(decode_point<Encoding, G>(as_bytes(all).subspan(at, size)) == multiple.to_affine());
  }
}

template <class G>
void check_encodings(const std::filesystem::path& folder) {
  check_multiples<PointEncoding::compressed, G>(folder /
                                                fmt::format("g{}_compressed_valid_test_vectors.dat", G::index));
  check_multiples<PointEncoding::uncompressed, G>(folder /
                                                  fmt::format("g{}_uncompressed_valid_test_vectors.dat", G::index));
  const auto cases = nlohmann::json::parse(test::read_file(folder / fmt::format("deserialization_{}.json", G::name)));
  REQUIRE(cases.size() >= 16);
  for (const nlohmann::json& one : cases) {
    const std::string bytes = from_hex(one["Input"]);
    const std::string error =
        test::error_of<InputError>([&] { return decode_point<PointEncoding::compressed, G>(as_bytes(bytes)); });
    CAPTURE(one["Name"].get<std::string>(), error);
    CHECK(error.empty() == one["Valid"].get<bool>());
  }
}

}  // namespace

TEST_CASE("the point-encoding vectors pass", "[io][shared]") {
  const auto data = test::shared_data();
  if (!data) return;
  check_encodings<G1Group<Bls>>(*data / "vectors/bls12-381-encoding");
  check_encodings<G2Group<Bls>>(*data / "vectors/bls12-381-encoding");
}

TEST_CASE("Zcash's mainnet proofs verify, and fail with an input changed", "[io][shared]") {
  const auto data = test::shared_data();
  if (!data) return;
  std::size_t proofs = 0;
  for (const std::string name : {"sapling-spend", "sapling-output", "sprout"}) {
    const auto key =
        *data / "public" /
        (name == "sprout" ? "ZcashFoundation-zebra/sprout-groth16.vk" : "paritytech-parity-zcash/" + name + ".vk");
    CHECK(file_kind(key) == FileKind::bellman_verifying_key);
    CHECK(as_text(to_bellman(read_bellman_verifying_key<Bls>(key))) == test::read_file(key));
    const Verifier<Bls> verifier{read_bellman_verifying_key<Bls>(key)};
    for (const nlohmann::json& one :
         nlohmann::json::parse(test::read_file(*data / "public/ZcashFoundation-zebra" / (name + "-proofs.json")))) {
      const std::string bytes = from_hex(one["Proof"]);
      const InputFile file = InputFile::from_memory(bytes, "proof");
      const Proof<Bls> proof = read_bellman_proof<Bls>(file);
      auto inputs = read_public_json<Bls::Fr>(InputFile::from_memory(one["Inputs"].dump(), "inputs"));
      CHECK((file_kind(file) == FileKind::bellman_proof && as_text(to_bellman(proof)) == bytes));
      CHECK(verifier.verify(proof, inputs));
      inputs[proofs++ % inputs.size()] += 1;
      CHECK_FALSE(verifier.verify(proof, inputs));
    }
  }
  CHECK(proofs == 37);
}

BACKEND_TEST_CASE(public_parameters, "the Iron Fish parameters load and cube.params proves", "[io][shared]") {
  const auto data = test::shared_data();
  if (!data) return;
  const auto fish = *data / "public/iron-fish-ironfish", cube = *data / "public/fanym919-bellman-system";
  const auto large = open_bellman_parameters<Bls>(fish / "sapling-output.params");
  const Prover loaded{backend, large};
  CHECK((large.header().domain_size == 4096 && loaded.key().a().size() == 3316 && loaded.key().b_g2().size() == 2555));
  CHECK(loaded.verifier().verify(read_bellman_proof<Bls>(fish / "sapling-output.proof"),
                                 read_public_json<Bls::Fr>(fish / "sapling-output.public.json")));
  CHECK((parameters_of(large) == test::read_file(fish / "sapling-output.params")));

  const Prover prover{backend, with_circuit(open_bellman_parameters<Bls>(cube / "cube.params"),
                                            read_r1cs<Bls::Fr>(cube / "cube.r1cs"))};
  const Verifier<Bls> verifier{read_verifying_key_json<Bls>(cube / "verification_key.json")};
  CHECK(verifier.verify(prover.prove(read_wtns<Bls::Fr>(cube / "cube.wtns"), {.verify = false}),
                        std::vector<Bls::Fr>{35}));
  CHECK(read_bellman_proof<Bls>(cube / "cube.proof") == read_proof_json<Bls>(cube / "proof.json"));
}

BACKEND_TEST_CASE(bellman_domains, "bellman keys go through their file and prove, from a domain of 1 up", "[io]") {
  using Fr = Bls::Fr;
  for (const int squarings : {0, 1, 2, 5, 3000}) {
    const auto circuit = [&](auto& cs) {
      Variable x = Variable::one();
      for (int i = 0; i < squarings; ++i) {
        const Variable next = cs.allocate((cs.value(x) + 2) * (i % 3 == 0 ? cs.value(x) : Fr{7}));
        cs.enforce(x + 2, i % 3 == 0 ? 1 * x : 7 * Variable::one(), next);
        x = next;
      }
      if (squarings > 1) gadgets::enforce_equal(cs, x, cs.allocate_input(cs.value(x)));
    };
    const R1cs<Fr> r1cs = record<Fr>(circuit);
    const std::string bytes =
        parameters_of(KeyGenerator<Bls, B>{backend, r1cs, Convention::bellman}) + "a ceremony's record";
    const auto key = open_bellman_parameters<Bls>(InputFile::from_memory(bytes, "key"));
    const Prover alone{backend, key}, with_matrices{backend, with_circuit(key, r1cs)};
    const ProveOptions<Fr> options{.blinding = Rerandomization<Fr>{2, 3}};
    CHECK(alone.prove_circuit(circuit, options).proof == with_matrices.prove_circuit(circuit, options).proof);
    CHECK_ERROR(InputError, "has no matrices", alone.prove(std::vector<Fr>(r1cs.wires, 1)));
  }
}

TEST_CASE("a key is not written in the other convention's format", "[io]") {
  const test::ScratchFolder folder;
  OutputFile file{folder / "key"};
  const R1cs<Bls::Fr> empty, loose{.wires = 2};
  CHECK_ERROR(InputError, "snarkjs convention", write_zkey(file, setup<Bls>(Cpu{}, empty, Convention::bellman)));
  CHECK_ERROR(InputError, "bellman convention", write_bellman_parameters(file, setup<Bls>(Cpu{}, empty)));
  CHECK_ERROR(InputError, "no constraint uses wire 1", setup<Bls>(Cpu{}, loose, Convention::bellman));
}

TEST_CASE("an open key that is overwritten is refused, and one that is renamed over stays whole", "[io]") {
  auto random = test::generator();
  const auto instance = test::random_instance<Bls::Fr>(8, random);
  const test::ScratchFolder folder;
  const auto check = [&](Convention convention, auto write, auto open) {
    const auto replace = [&](const char* name) {
      OutputFile file{folder / name, Replace::anything};
      write(file, setup<Bls>(Cpu{}, instance.r1cs, convention));
      file.commit();
    };
    const auto prove = [&](const auto& key) {
      return Prover{Cpu{}, with_circuit(key, instance.r1cs)}.prove(instance.witness);
    };
    replace("key");
    const auto renamed_over = open(folder / "key");
    replace("key");
    CHECK_NOTHROW(prove(renamed_over));
    const auto overwritten = open(folder / "key");
    test::write_file(folder / "key", test::read_file(folder / "key"));
    CHECK_NOTHROW(prove(overwritten));
    replace("other");
    test::write_file(folder / "key", test::read_file(folder / "other"));
    CHECK_ERROR(InputError, "key: the key was overwritten", prove(overwritten));
    // A copy that has written only the front so far, so that reads fail too.
    test::write_file(folder / "key", test::read_file(folder / "other").substr(0, 1100));
    CHECK_ERROR(InputError, "key: the key was overwritten", prove(overwritten));
    if (convention == Convention::snarkjs) {
      CHECK_ERROR(InputError, "key: the key was overwritten", overwritten.matrices());
      test::write_file(folder / "key", test::read_file(folder / "other"));
      CHECK_ERROR(InputError, "key: the key was overwritten", overwritten.matrices());
    }
  };
  check(Convention::snarkjs, [](OutputFile& file, const auto& key) { write_zkey(file, key); }, open_zkey<Bls>);
  check(
      Convention::bellman, [](OutputFile& file, const auto& key) { write_bellman_parameters(file, key); },
      open_bellman_parameters<Bls>);
}

TEST_CASE("a circuit and a witness that are written read back", "[io]") {
  using Fr = Bn254::Fr;
  auto random = test::generator();
  auto instance = test::random_instance<Fr>(128, random);
  const test::ScratchFolder folder;
  OutputFile circuit{folder / "circuit"}, witness{folder / "witness"};
  write_r1cs(circuit, instance.r1cs);
  write_wtns(witness, read_wtns<Fr>(test::own_data("bn254/domain_edge/witness.wtns")));
  circuit.commit();
  witness.commit();
  CHECK(test::read_file(folder / "witness") == test::read_file(test::own_data("bn254/domain_edge/witness.wtns")));
  const R1cs<Fr> r1cs = read_r1cs<Fr>(folder / "circuit");
  CHECK((r1cs.public_count == 1 && r1cs.constraints() == 126));
  CHECK_NOTHROW(check_witness(r1cs, instance.witness));
  instance.witness.back() += 1;
  CHECK_THROWS_AS(check_witness(r1cs, instance.witness), UnsatisfiedError);
}

BACKEND_TEST_CASE(bellman_command, "the command works with bellman's files and refuses damaged ones", "[cli]") {
  const test::Shell shell{"bls12-381/domain_edge"};
  const std::string flag = test::backend_flag(backend);
  REQUIRE(shell.run("setup circuit.r1cs key --format bellman" + flag).status == 0);
  for (const char* proof : {"p", "p.json"})
    CHECK(shell.run(fmt::format("prove key witness.wtns {} in --r1cs circuit.r1cs{}", proof, flag)).status == 0);
  CHECK((shell.run("export-vk key vk").status == 0 && shell.run("export-vk key vk.json").status == 0));
  CHECK((shell.read("p").size() == 192 && shell.read("vk").size() == 868 + 3 * 96 && shell.read("vk.json")[0] == '{'));
  for (const char* files : {"key in p", "vk in p.json", "vk.json public.json p"})
    CHECK(shell.run(std::string{"verify "} + files).out == "valid\n");
  CHECK(shell.run("verify verification_key.json in p").status == 1);
  CHECK_CONTAINS(shell.run("info key").out, "bellman Parameters");
  CHECK_CONTAINS(shell.run("info vk").out, "public values: 2");
  CHECK_CONTAINS(shell.run("info p").out, "bellman proof");

  shell.refuses("prove key witness.wtns q out" + flag, 2, "name its circuit with --r1cs");
  const std::string key = shell.read("key"), proof = shell.read("p");
  const auto refuses = [&](std::string bytes, std::size_t at, const std::string& patch, const std::string& arguments,
                           const char* message) {
    shell.write("bad", patch.empty() ? bytes.substr(0, at) : bytes.replace(at, patch.size(), patch));
    shell.refuses(arguments, 2, message);
  };
  const std::string prove = "prove bad witness.wtns q out --r1cs circuit.r1cs" + flag, verify = "verify vk in bad";
  const std::size_t h = 868 + 3 * 96 + 4;
  refuses(key, key.size() - 1, "", prove, "truncated");
  refuses(key, h - 4, "\xff", prove, "its list H declares 4278190143 points");
  refuses(key, h + 96 + 50, "damage", prove, "point 1 of the key's list H is not on the curve");
  refuses(key, h, std::string(96, '\0'), prove, "not marked as infinity");
  refuses(key, h, '\x40' + std::string(95, '\0'), prove, "is the point at infinity");
  refuses(proof, 191, "", verify, "192 bytes but found 191");
  refuses(proof, 0, '\xc0' + std::string(47, '\0'), verify, "point A of the proof is the point at infinity");
  refuses(proof, 144, as_text(encode_point<PointEncoding::compressed>(test::point_outside_subgroup<G1Group<Bls>>())),
          verify, "point C of the proof is outside");
  test::Shell{}.refuses("setup circuit.r1cs key --format bellman", 2, "bls12-381 only");
}
