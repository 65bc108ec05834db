// Which keys the programs trust, and what they blame for a proof that fails.

#include <grothkit/grothkit.hpp>
#include <grothkit/io/io.hpp>

#include "support/sections.hpp"
#include "support/shell.hpp"

using namespace grothkit;

TEST_CASE("a forgeable key proves, but verifies only as a development key", "[cli]") {
  using Fr = Bn254::Fr;
  const auto r1cs = read_r1cs<Fr>(test::own_data("bn254/multiplier/circuit.r1cs"));
  // As snarkjs makes them before the key's first contribution, and from a ptau that had none.
  for (const Trapdoor<Fr>& secret : {Trapdoor<Fr>{2, 3, 4, 1, 1}, Trapdoor<Fr>{2, 1, 1, 1, 5}}) {
    const test::Shell shell{"bn254/multiplier"};
    const test::ScratchFolder folder;
    const ProvingKey<Bn254> key = setup<Bn254>(Cpu{}, r1cs, secret);
    OutputFile file{folder / "key"};
    write_zkey(file, key);
    file.commit();
    shell.write("key", test::read_file(folder / "key"));
    const bool no_contribution = secret.delta == secret.gamma;
    const std::string weakness = no_contribution ? "gamma = delta" : "beta = gamma";
    for (const char* arguments : {"prove key witness.wtns p.json in.json", "export-vk key vk.json", "info key",
                                  "verify vk.json in.json p.json --development-key"}) {
      const test::Outcome outcome = shell.run(arguments);
      CHECK(outcome.status == 0);
      CHECK_CONTAINS(outcome.err, weakness);
    }
    CHECK(shell.run_program("prover", "key witness.wtns p.json in.json").status == 0);

    const VerifyingKey<Bn254>& points = key.verifying_key();
    const G1<Bn254> x = G1<Bn254>{points.ic[1]} * Fr{33} + points.ic[0];
    shell.write("forged.json",
                to_json(no_contribution ? Proof<Bn254>{points.alpha, points.beta, -x.to_affine()}
                                        : Proof<Bn254>{(x + points.alpha).to_affine(), points.beta, {}}));
    for (const std::string files : {"vk.json public.json forged.json", "key public.json forged.json"}) {
      shell.refuses("verify " + files, 2, weakness);
      shell.refuses("verify " + files + " --force", 2, "or pass --development-key");
      CHECK(shell.run("verify " + files + " --development-key").out == "valid\n");
      const test::Outcome refusal = shell.run_program("verifier", files);
      CHECK(refusal.status == 1);
      CHECK_CONTAINS(refusal.err, weakness);
      CHECK(shell.run_program("verifier", files, "GROTHKIT_DEVELOPMENT_KEY=1").status == 0);
      for (const std::string setting : {"0", "", "no"})
        CHECK(shell.run_program("verifier", files, "GROTHKIT_DEVELOPMENT_KEY=" + setting).status == 1);
    }
  }
}

TEST_CASE("the programs do not blame a witness for a damaged key", "[cli]") {
  const test::Shell shell;
  // The generator is a sound point, but not the one that belongs there.
  shell.write("k.zkey", test::patched(shell.read("circuit.zkey"), 9, 0, G1Affine<Bn254>::generator()));
  const std::string files = "k.zkey witness.wtns p.json in.json";
  shell.refuses("prove " + files + " --r1cs circuit.r1cs", 2,
                "the witness satisfies circuit.r1cs, so the key k.zkey is damaged");
  shell.refuses("prove " + files, 1, "or the key is damaged; pass --r1cs");
  CHECK_CONTAINS(shell.run_program("prover", files).err, "or the key is damaged");
}

TEST_CASE("a key is refused for damage in B in G1, which no proof reads", "[cli]") {
  const test::Shell shell;
  const std::string damaged = test::patched(shell.read("circuit.zkey"), 6, 0, G1Affine<Bn254>{1, 1});
  shell.write("k.zkey", damaged);
  const char* const fault = "point 0 of the key's list B in G1 is not on the curve";
  for (const std::string options : {"", " --threads 1", " --check-subgroups"})
    shell.refuses("prove k.zkey witness.wtns p.json in.json" + options, 2, fault);

  const Zkey<Bn254> key{InputFile::from_memory(damaged, "key")};
  CHECK_ERROR(InputError, fault, Prover(Cpu{}, key));
  CHECK_ERROR(InputError, fault, Prover(Cpu{}, key, {.keep_b_g1 = true, .check_b_g1 = false}));
  std::pair<std::size_t, std::size_t> progress{0, 1};
  const Prover unchecked{
      Cpu{}, key, {.check_b_g1 = false}, {.on_progress = [&](auto done, auto all) { progress = {done, all}; }}};
  CHECK(progress.first == progress.second);
}
