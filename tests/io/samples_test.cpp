// Real files from circom, snarkjs, rapidsnark and circom-compat.

#include <grothkit/io/io.hpp>

#include "support/backends.hpp"
#include "support/sections.hpp"

using namespace grothkit;
namespace fs = std::filesystem;

namespace {

/// Proves with a key, and checks the proof under the verifying key that snarkjs exported. Returns public.json.
template <class B>
std::string prove_sample(const B& backend, const fs::path& zkey, const fs::path& wtns, const fs::path& vk) {
  CAPTURE(zkey);
  std::string public_values;
  visit_curve_of<Bn254, Bls12_381>(zkey, [&]<class C>(C) {
    const Prover prover{backend, open_zkey<C>(zkey)};
    const auto witness = read_wtns<typename C::Fr>(wtns);
    const Verifier<C> verifier{read_verifying_key_json<C>(vk), KeyUse::development};  // as circom-compat's keys are
    CHECK(verifier.verify(prover.prove(witness, {.verify = false}), prover.public_values(witness)));
    public_values = to_json(prover.public_values(witness));
  });
  return public_values;
}

/// The folders of a tree that has one for each curve and circuit.
std::vector<fs::path> circuit_folders(const fs::path& root) {
  std::vector<fs::path> folders;
  for (const auto& entry : fs::recursive_directory_iterator{root}) {
    if (entry.path().filename() == "circuit.zkey") folders.push_back(entry.path().parent_path());
  }
  return folders;
}

template <class B>
void prove_folders(const B& backend, const fs::path& root, std::size_t count) {
  const auto folders = circuit_folders(root);
  CHECK(folders.size() >= count);
  for (const fs::path& folder : folders) {
    CHECK(prove_sample(backend, folder / "circuit.zkey", folder / "witness.wtns", folder / "verification_key.json") ==
          test::read_file(folder / "public.json"));
  }
}

void check_formats(const fs::path& root) {
  for (const fs::path& folder : circuit_folders(root)) {
    CAPTURE(folder);
    visit_curve_of<Bn254, Bls12_381>(folder / "circuit.r1cs", [&]<class C>(C) {
      using Fr = typename C::Fr;
      CHECK_NOTHROW(check_witness(read_r1cs<Fr>(folder / "circuit.r1cs"), read_wtns<Fr>(folder / "witness.wtns")));
      const Zkey<C> key{folder / "circuit.zkey"};
      const Proof<C> proof = read_proof_json<C>(folder / "proof.json");
      CHECK(Verifier<C>{key.verifying_key()}.verify(proof, read_public_json<Fr>(folder / "public.json")));
      CHECK(to_json(proof) == test::read_file(folder / "proof.json"));
      CHECK(to_json(key.verifying_key()) == test::read_file(folder / "verification_key.json"));

      // A copy has snarkjs's bytes in every section but the ceremony's, and a fresh key has its coefficients.
      const test::ScratchFolder scratch;
      const auto sections_of = [&](const auto& source) {
        OutputFile file{scratch / "key", Replace::anything};
        write_zkey(file, source);
        file.commit();
        return test::Sections{test::read_file(scratch / "key")};
      };
      test::Sections original{test::read_file(folder / "circuit.zkey")}, copy = sections_of(key);
      for (std::uint32_t id = 1; id <= 9; ++id) CHECK((copy[id] == original[id]));
      CHECK((sections_of(setup<C>(Cpu{}, read_r1cs<Fr>(folder / "circuit.r1cs")))[4] == original[4]));
    });
  }
}

}  // namespace

BACKEND_TEST_CASE(own_samples, "the project's circom samples prove", "[io]") {
  prove_folders(backend, test::own_data(""), 4);
}

BACKEND_TEST_CASE(shared_samples, "the shared circom, rapidsnark and circom-compat samples prove", "[io][shared]") {
  const auto data = test::shared_data();
  if (!data) return;
  prove_folders(backend, *data / "circom", 10);
  const fs::path rapid = *data / "public/iden3-rapidsnark", compat = *data / "public/arkworks-rs-circom-compat";
  CHECK_CONTAINS(
      prove_sample(backend, rapid / "circuit_final.zkey", rapid / "witness.wtns", rapid / "verification_key.json"),
      "\"7713112592372404476342535432037683616424591277138491596200192981572885523208\"");
  for (const fs::path& folder : {compat, compat / "2021"}) {
    CHECK(prove_sample(backend, folder / "test.zkey", compat / "2021/witness.wtns", folder / "verification_key.json") ==
          "[\n \"33\"\n]");
  }
}

TEST_CASE("the project's samples are read and written as snarkjs does", "[io]") { check_formats(test::own_data("")); }

TEST_CASE("the shared samples are read and written as snarkjs does", "[io][shared]") {
  const auto data = test::shared_data();
  if (!data) return;
  check_formats(*data / "circom");

  using Fr = Bn254::Fr;
  const fs::path root = *data / "public";
  const auto example = read_r1cs<Fr>(root / "iden3-r1csfile/example.r1cs");
  CHECK((example.constraints() == 3 && example.wires == 7 && example.public_count == 3));
  for (const auto& pair :
       {std::pair{"arkworks-rs-circom-compat/circuit2.r1cs", "arkworks-rs-circom-compat/circuit2.wtns"},
        {"arkworks-rs-circom-compat/mycircuit.r1cs", "arkworks-rs-circom-compat/2021/witness.wtns"},
        {"iden3-snarkjs/circuit/circuit.r1cs", "iden3-rapidsnark/witness.wtns"},
        {"iden3-snarkjs/plonk_circuit/circuit.r1cs", "iden3-snarkjs/plonk_circuit/witness.wtns"}}) {
    CHECK_NOTHROW(check_witness(read_r1cs<Fr>(root / pair.first), read_wtns<Fr>(root / pair.second)));
  }
  CHECK(open_zkey<Bn254>(root / "arkworks-rs-circom-compat/test.zkey").verifying_key().is_forgeable());
  for (const char* curve : {"bn254", "bls12-381"}) {
    const InputFile fresh{*data / "circom" / curve / "mixed/circuit_0000.zkey"};
    visit_curve_of<Bn254, Bls12_381>(fresh, [&]<class C>(C) {
      CHECK_ERROR(ForgeableKeyError, "gamma = delta", Verifier<C>{read_verifying_key<C>(fresh)});
    });
  }
  CHECK_ERROR(InputError, "custom gates", read_r1cs<Fr>(root / "iden3-r1csfile/circuitCG.r1cs"));
  CHECK_ERROR(InputError, "PLONK", open_zkey<Bn254>(root / "iden3-snarkjs/plonk_circuit/circuit.zkey"));
  CHECK_ERROR(InputError, "fflonk", open_zkey<Bn254>(root / "iden3-snarkjs/fflonk/circuit.zkey"));
  CHECK_ERROR(InputError, "plonk", read_proof_json<Bn254>(root / "iden3-snarkjs/plonk_circuit/proof.json"));
  CHECK_ERROR(InputError, "fflonk", read_verifying_key_json<Bn254>(root / "iden3-snarkjs/fflonk/circuit_vk.json"));
}
