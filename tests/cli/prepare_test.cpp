// `grothkit prepare`, and the programs that take its result.

#include "support/backends.hpp"
#include "support/sections.hpp"
#include "support/shell.hpp"

BACKEND_TEST_CASE(prepare_command, "a prepared key goes wherever its original does", "[cli]") {
  const test::Shell shell;
  const std::string on = test::backend_flag(backend), original = shell.read("circuit.zkey");
  const std::string prepare = "prepare circuit.zkey key.gkey --r1cs circuit.r1cs" + on;
  REQUIRE(shell.run(prepare).status == 0);
  CHECK(shell.read("circuit.zkey") == original);
  CHECK(shell.run("info key.gkey.partial").status == 2);
  CHECK(shell.run("prove key.gkey witness.wtns p.json in.json" + on).status == 0);
  CHECK(shell.run("verify verification_key.json in.json p.json").out == "valid\n");
  CHECK(shell.run_program("prover", "key.gkey witness.wtns p.json in.json").status == 0);
  CHECK(shell.run("verify key.gkey in.json p.json").out == "valid\n");
  CHECK(shell.run("export-vk key.gkey vk.json").status == 0);
  CHECK(shell.read("vk.json") == shell.read("verification_key.json"));
  CHECK_CONTAINS(shell.run("info key.gkey").out, "a prepared proving key");

  shell.refuses(prepare, 2, "it holds a proving key");
  shell.refuses("prepare circuit.zkey circuit.zkey --r1cs circuit.r1cs --force", 2, "is the same file as");
  shell.refuses("prepare circuit.zkey new --r1cs circuit.r1cs --checkpoint circuit.zkey --force", 2, "same file");
  shell.refuses("prepare circuit.zkey new --r1cs circuit.r1cs --checkpoint key.gkey --force" + on, 2,
                "expected a partly prepared key");
  shell.refuses("prepare key.gkey new --r1cs circuit.r1cs", 2, "prepared already");
  shell.write("other.r1cs", test::read_file(test::own_data("bn254/multiplier/circuit.r1cs")));
  shell.refuses("prepare circuit.zkey new --r1cs other.r1cs", 2, "but the key was made for");
  std::string damaged = shell.read("key.gkey");
  damaged[damaged.size() - 200] ^= 1;
  shell.write("key.gkey", damaged);
  shell.refuses("prove key.gkey witness.wtns q.json in.json" + on, 2, "key.gkey: the checksum of its points");
}

TEST_CASE("prepare goes on from its checkpoint, and keeps one that is stale", "[cli]") {
  const test::Shell shell{"bn254/multiplier"};
  const std::string checkpoint = test::read_file(test::own_data("formats/partial-key-1.partial"));
  shell.write("key.partial", checkpoint);
  REQUIRE(shell.run("setup circuit.r1cs other.zkey --backend cpu").status == 0);
  shell.refuses("prepare other.zkey key --r1cs circuit.r1cs --backend cpu", 2, "key.partial: it is stale");
  CHECK(shell.read("key.partial") == checkpoint);

  // A key with the same header, in which two points of H have changed places.
  test::Sections swapped{shell.read("circuit.zkey")};
  std::swap_ranges(swapped[9].begin(), swapped[9].begin() + 64, swapped[9].begin() + 64);
  shell.write("swapped.zkey", swapped.file());
  shell.refuses("prepare swapped.zkey key --r1cs circuit.r1cs --backend cpu", 2, "remove key.partial first");

  shell.write("key.partial", checkpoint);
  CHECK_CONTAINS(shell.run("prepare circuit.zkey key --r1cs circuit.r1cs --backend cpu").err, "after step 6 of 7");
  CHECK(shell.read("key") == test::read_file(test::own_data("formats/prepared-key-1.gkey")));
}

TEST_CASE("a prepared bellman key holds its circuit, and setup can write one", "[cli]") {
  const test::Shell shell{"bls12-381/domain_edge"};
  REQUIRE(shell.run("setup circuit.r1cs key.params --format bellman --backend cpu").status == 0);
  REQUIRE(shell.run("prepare key.params key.gkey --r1cs circuit.r1cs --backend cpu").status == 0);
  CHECK(shell.run("prove key.gkey witness.wtns proof.bin in.json --backend cpu").status == 0);
  CHECK(shell.read("proof.bin").size() == 192);
  CHECK(shell.run("verify key.params in.json proof.bin").out == "valid\n");

  REQUIRE(shell.run("setup circuit.r1cs direct.gkey --prepared --backend cpu").status == 0);
  CHECK(shell.read("direct.gkey").starts_with("gkpk"));
  CHECK(shell.run("prove direct.gkey witness.wtns p.json in.json --backend cpu").status == 0);
}
