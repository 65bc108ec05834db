// `grothkit filecoin`, as a user runs it.

#include <grothkit/filecoin/prover.hpp>

#include "support/backends.hpp"
#include "support/filecoin.hpp"
#include "support/shell.hpp"

using namespace grothkit;
namespace fc = grothkit::filecoin;

BACKEND_TEST_CASE(filecoin_round_trip, "test parameters prove a job, again and again", "[filecoin]") {
  const test::Shell shell{"filecoin/jobs"};
  const std::string on = test::backend_flag(backend), keys = " --params keys/new --test-parameters";
  REQUIRE(shell.run("filecoin setup window-2KiB keys/new" + on).status == 0);
  shell.refuses("filecoin setup window-2KiB keys/new --force" + on, 2, "never replaced");
  for (const char* seed : {"1", "2"})
    REQUIRE(shell.run(std::string{"filecoin sample window-2KiB sample.json --sectors 1 --seed "} + seed).status == 0);
  for (const std::string& job :
       std::initializer_list<std::string>{"window-2KiB-v1-second-short.json", "sample.json", "window-2KiB.json"}) {
    REQUIRE(shell.run(fmt::format("filecoin prove {} proof{}{}", job, keys, on)).status == 0);
    CHECK(shell.run(fmt::format("filecoin verify {} proof{}", job, keys)).out == "valid\n");
  }
  CHECK(shell.run("filecoin verify window-2KiB.json proof --test-parameters", "FIL_PROOFS_PARAMETER_CACHE=keys/new")
            .out == "valid\n");
  const test::Outcome other = shell.run("filecoin verify sample.json proof" + keys);
  CHECK((other.status == 1 && other.out == "invalid\n"));
  shell.refuses("filecoin prove sample.json new --params keys/new" + on, 2, "pass --test-parameters");
  shell.refuses("filecoin verify sample.json proof --params keys/new", 2, "not the network's key");
  shell.refuses("filecoin prove sample.json window-2KiB.json" + keys + on, 2, "would be lost");
  shell.refuses("filecoin prove winning-2KiB.json new" + keys + on, 2, "3ea05428");

  const std::string path = "keys/new/" + fc::parameter_name(fc::Circuit::named("window-2KiB")) + ".params";
  shell.refuses("filecoin prove sample.json " + path + " --force" + keys + on, 2, "is the same file as");
  shell.refuses("filecoin prove sample.json new --force --trace " + path + keys + on, 2, "is the same file as");

  // Two of L's points, which follow the verifying key and H, change places: every point is still on the curve.
  std::string key = shell.read(path);
  const auto list = key.begin() + 3076 + 4 + 32767 * 96 + 4;
  std::swap_ranges(list, list + 96, list + 96);
  shell.write(path, key);
  shell.refuses("filecoin prove sample.json new" + keys + on, 2, "the key is damaged");
}

BACKEND_TEST_CASE(filecoin_prepared, "a folder's prepared key is preferred, unless it is stale", "[filecoin]") {
  const test::Shell shell{"filecoin/jobs"};
  const std::string on = test::backend_flag(backend), keys = " --params keys --test-parameters";
  const std::string name = fc::parameter_name(fc::Circuit::named("window-2KiB"));
  const auto proves = [&] {
    return shell.run("filecoin prove window-2KiB.json proof" + keys + on).status == 0 &&
           shell.run("filecoin verify window-2KiB.json proof" + keys).out == "valid\n";
  };
  REQUIRE(shell.run("filecoin setup window-2KiB keys --prepared" + on).status == 0);
  CHECK(proves());
  shell.refuses("filecoin prepare" + keys, 2, "no .params file");
  CHECK_CONTAINS(shell.run("filecoin prepare window-2KiB" + keys + on).out, "prepared already");
  shell.refuses("filecoin prove window-2KiB.json new --params keys" + on, 2, "pass --test-parameters");

  const std::string whole = shell.read("keys/" + name + ".gkey");
  std::string damaged = whole;
  damaged[damaged.size() / 2] ^= 1;
  shell.write("keys/" + name + ".gkey", damaged);
  shell.refuses("filecoin prepare window-2KiB" + keys + on, 2, "`filecoin prepare window-2KiB --force` replaces it");
  shell.write("keys/" + name + ".gkey", whole);

  REQUIRE(shell.run("filecoin setup window-2KiB other" + on).status == 0);
  for (const char* ending : {".params", ".vk"})
    shell.write("keys/" + name + ending, shell.read("other/" + name + ending));
  shell.refuses("filecoin prove window-2KiB.json new" + keys + on, 2, ".gkey: it is stale");
  shell.refuses("filecoin prepare" + keys + on, 2, ".gkey: it is stale");
  if constexpr (!std::is_same_v<B, Cpu>) {  // it takes minutes on a few cores
    REQUIRE(shell.run("filecoin prepare --force" + keys + on).status == 0);
    CHECK(proves());
  }
}

BACKEND_TEST_CASE(filecoin_bench, "the Filecoin benchmark reports checked proofs, which it can save", "[filecoin]") {
  const test::Shell shell{"filecoin/jobs"};
  const test::Outcome outcome =
      shell.run("bench filecoin --job window-2KiB.json --sectors 1 window-2KiB --runs 1 --json --save out" +
                test::backend_flag(backend));
  REQUIRE(outcome.status == 0);
  const auto first = nlohmann::json::parse(outcome.out.substr(0, outcome.out.find('\n')));
  CHECK((first["job"] == "sample-1" && first["checked"] == true && first["circuit"] == "window-2KiB"));
  CHECK(shell.run("filecoin verify window-2KiB.json out/window-2KiB.proof --params out --test-parameters").out ==
        "valid\n");
  shell.refuses("bench filecoin window-2KiB --save out --force", 2, "never replaced");
}

// The benchmark checks each proof against the statement. These keys take minutes to make on a few cores.
TEST_CASE("a PoRep, and a SnapDeals of four partitions, are proved on the GPU", "[filecoin][gpu]") {
  test::on_gpu([](const auto& /*backend*/) {
    const test::Shell shell{"filecoin/jobs"};
    CHECK(shell.run("bench filecoin porep-2KiB --job porep-2KiB-synthetic.json --runs 1 --backend cuda").status == 0);
    CHECK_CONTAINS(shell.run("bench filecoin update-8MiB --runs 1 --backend cuda").out, "partitions 4");
  });
}

TEST_CASE("a job's inputs are its partitions, and only their proofs in order are joined", "[filecoin]") {
  const auto job = std::make_shared<const fc::Job>(fc::sample_job(fc::Circuit::named("update-8MiB")));
  CHECK(fc::inputs_of(Cpu{}, job).size() == 4);
  const fc::Statement statement = fc::statement_of(*job);
  std::vector<ProvedStatement<fc::Curve>> proofs;
  for (std::size_t k = 0; k < 4; ++k) {
    const auto point = (G1<fc::Curve>::generator() * fc::Fr{k + 1}).to_affine();
    proofs.push_back({{point, G2Affine<fc::Curve>::generator(), point}, fc::public_values(statement, k)});
  }
  const std::vector<std::byte> bytes = fc::join_proofs(statement, proofs);
  REQUIRE(bytes.size() == 4 * 192);
  CHECK(read_bellman_proof<fc::Curve>(InputFile::from_memory(std::span{bytes}.last(192), "last")) == proofs[3].proof);
  CHECK_ERROR(UnsatisfiedError, "partition 3", fc::join_proofs(statement, std::span{proofs}.first(3)));
  std::swap(proofs[1], proofs[2]);
  CHECK_ERROR(UnsatisfiedError, "partition 1", fc::join_proofs(statement, proofs));
}

TEST_CASE("a wrong Filecoin job ends with status 1, a malformed one with 2, and neither writes anything",
          "[filecoin]") {
  const test::Shell shell{"filecoin/jobs"};
  const fc::Request request = fc::encode(test::reference_job("porep-2KiB"));
  shell.write("c1.json", request.vanilla_proof);
  shell.write("cut.json", shell.read("porep-2KiB.json").substr(0, 9000));
  shell.refuses("filecoin prove c1.json proof --params . --miner 7", 1, "not made for miner 7");
  shell.refuses(fmt::format("filecoin prove c1.json proof --params . --miner 0{}", request.miner_id), 2, "032d3138");
  shell.refuses("filecoin prove c1.json proof --params . --miner -1", 2, "--miner");
  shell.refuses("filecoin prove cut.json proof --params .", 2, "cut off");
  shell.refuses("filecoin prove porep-2KiB.json proof", 2, "FIL_PROOFS_PARAMETER_CACHE", "FIL_PROOFS_PARAMETER_CACHE=");
  shell.refuses("filecoin verify porep-2KiB.json cut.json --params .", 2, "has 192");
  shell.refuses("filecoin sample window-2KiB job.json --sectors 010", 2, "sectors, not 10");
  shell.refuses("filecoin sample porep-4KiB job.json", 2, "no Filecoin circuit");
  shell.refuses("filecoin sample porep-2KiB porep-2KiB.json", 2, "would be lost");
  shell.refuses("filecoin export c1.json c.r1cs w.wtns --miner 7", 1, "not made for miner 7");
  shell.refuses("filecoin export window-2KiB c.r1cs w.wtns", 2, "needs a job");
  shell.refuses("filecoin export window-2KiB.json c.r1cs w.wtns --partition 1", 2, "no partition 1");
}

TEST_CASE("an exported Filecoin witness satisfies its exported circuit", "[filecoin]") {
  const test::Shell shell{"filecoin/jobs"};
  REQUIRE(shell.run("filecoin export window-2KiB.json job.r1cs job.wtns").status == 0);
  REQUIRE(shell.run("filecoin export window-2KiB named.r1cs").status == 0);
  CHECK((shell.read("job.r1cs") == shell.read("named.r1cs")));
  CHECK(shell.run("check named.r1cs job.wtns").status == 0);
}

TEST_CASE("a proof of several partitions counts as a proof, which the next may replace", "[filecoin]") {
  const std::string one = test::read_file(test::own_data("filecoin/proofs/update-2KiB.proof")), three = one + one + one;
  CHECK(output_kind(InputFile::from_memory(three, "three")) == OutputKind::proof);
  const std::string padded = one + std::string(192, '\0');
  CHECK(output_kind(InputFile::from_memory(padded, "padded")) == OutputKind::other);
}
