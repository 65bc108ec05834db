// Runs the `grothkit` command as a user would.

#include <grothkit/io/io.hpp>
#include <sstream>

#include "support/backends.hpp"
#include "support/points.hpp"
#include "support/sections.hpp"
#include "support/shell.hpp"

using namespace grothkit;
using nlohmann::json;
using test::backend_flag;
using test::Outcome;
using test::patched;
using test::Shell;

BACKEND_TEST_CASE(whole_flow, "the command sets up, proves and verifies", "[cli]") {
  for (const char* sample : {"bn254/domain_edge", "bls12-381/domain_edge"}) {
    const Shell shell{sample};
    const Outcome setup = shell.run("setup circuit.r1cs 'my ключ.zkey'" + backend_flag(backend));
    CHECK(setup.status == 0);
    CHECK_CONTAINS(setup.err, "could forge");
    CHECK(shell.run("export-vk 'my ключ.zkey' vk.json").status == 0);
    CHECK(shell.run("prove 'my ключ.zkey' /dev/stdin p.json in.json" + backend_flag(backend), "cat witness.wtns |")
              .status == 0);
    CHECK(shell.read("in.json") == shell.read("public.json"));
    const Outcome verdict = shell.run("verify vk.json in.json p.json");
    CHECK((verdict.status == 0 && verdict.out == "valid\n" && verdict.err.empty()));
    CHECK(shell.run("verify verification_key.json in.json p.json").status == 1);
  }
}

BACKEND_TEST_CASE(bad_proving_input, "the command refuses bad proving input", "[cli]") {
  const Shell shell;
  const std::string zkey = shell.read("circuit.zkey"), wtns = shell.read("witness.wtns");
  const auto bad_witness = [&](const std::string& bytes, int status, const char* message,
                               const std::string& flags = "") {
    shell.write("bad", bytes);
    shell.refuses("prove circuit.zkey bad p.json in.json --trace t.json" + flags + backend_flag(backend), status,
                  message);
  };
  const auto bad_key = [&](const std::string& bytes, const char* message) {
    shell.write("bad", bytes);
    shell.refuses("prove bad witness.wtns p.json in.json" + backend_flag(backend), 2, message);
  };
  bad_witness(patched(wtns, 2, 320, 12345U), 1, "does not satisfy the circuit");
  bad_witness(patched(wtns, 2, 320, 12345U), 1, "does not satisfy constraint", " --r1cs circuit.r1cs");
  bad_witness(patched(wtns, 2, 320, Bn254::Fr::modulus), 2, "value 10 is not below");
  bad_witness(test::read_file(test::own_data("bn254/multiplier/witness.wtns")), 2,
              "has 4 values but circuit.zkey has 64");
  bad_witness(test::read_file(test::own_data("bls12-381/domain_edge/witness.wtns")), 2, "field of bls12-381");
  {
    // Bits take the packed path, and these are too few even for the key's public values.
    const test::ScratchFolder folder;
    OutputFile file{folder / "bits"};
    write_wtns(file, std::vector<Bn254::Fr>(32, Bn254::Fr::one()));
    file.commit();
    OutputFile key{folder / "key"};
    write_zkey(key, setup<Bn254>(Cpu{}, R1cs<Bn254::Fr>{.wires = 41, .public_count = 40}));
    key.commit();
    shell.write("bits", test::read_file(folder / "bits"));
    shell.write("key", test::read_file(folder / "key"));
    shell.refuses("prove key bits p.json in.json" + backend_flag(backend), 2,
                  "bits has 32 values but key has 41 wires");
  }
  bad_witness(wtns.substr(0, 500), 2, "truncated");
  bad_key(zkey.substr(0, zkey.size() / 2), "truncated");
  bad_key(patched(zkey, 4, 0, 4000000000U), "declares 4000000000 coefficients");
  bad_key(patched(zkey, 4, 12, 64U), "wire 64 of 64");
  bad_key(patched(zkey, 1, 0, 2U), "PLONK");
  for (const std::uint32_t section : {3U, 5U, 6U, 7U, 8U, 9U})
    bad_key(patched(zkey, section, 0, 5U), "not on the curve");
}

TEST_CASE("the command refuses bad usage and keeps earlier files", "[cli]") {
  const Shell shell;
  const std::string proof = shell.read("proof.json");
  shell.write("gates.r1cs", patched(shell.read("circuit.r1cs"), 4, 0, 1U));
  shell.refuses("setup gates.r1cs k.zkey", 2, "custom gates");
  shell.refuses("", 2, "export-vk");
  shell.refuses("frobnicate", 2, "frobnicate");
  shell.refuses("prove circuit.zkey witness.wtns p.json", 2, "PUBLIC");
  shell.refuses(
      "prove witness.wtns circuit.zkey p.json in.json", 2,
      "expected a .zkey proving key or a bellman Parameters file or a prepared proving key but found a .wtns");
  shell.refuses("prove circuit.zkey absent p.json in.json", 2, "absent: cannot open");
  shell.refuses("prove circuit.zkey witness.wtns p.json ./witness.wtns", 2, "same file");
  shell.refuses("prove circuit.zkey witness.wtns p.json ./p.json", 2, "same file");
  REQUIRE(shell.run("--version", "ln -s absent dangling && ln -s dangling twice &&").status == 0);
  for (const std::string outputs : {"absent dangling", "twice absent", "dangling twice"})
    shell.refuses("prove circuit.zkey witness.wtns " + outputs, 2, "same file");
  shell.refuses("prove circuit.zkey witness.wtns p.json nowhere/in.json", 2, "cannot write");
  shell.refuses("prove circuit.zkey witness.wtns p.json in.json --backend cuda", 3, "no CUDA device",
                "CUDA_VISIBLE_DEVICES=");
  shell.refuses("prove circuit.zkey witness.wtns proof.json /dev/full --backend cpu", 3, "No space left");
  shell.refuses("setup circuit.r1cs proof.json --force --backend cpu", 3, "too large", "ulimit -f 8;");
  CHECK(shell.read("proof.json") == proof);
}

TEST_CASE("the command writes through descriptors and links, and reports lost output", "[cli]") {
  const Shell shell;
  const std::string key = shell.read("verification_key.json");
  shell.write("log", "old");
  CHECK(shell.run("export-vk circuit.zkey /dev/fd/3 3>>log").status == 0);
  CHECK(shell.read("log") == "old" + key);
  CHECK(shell.run("export-vk circuit.zkey link", "ln -s later link &&").status == 0);
  CHECK(shell.read("later") == key);
  const Outcome traced = shell.run("prove circuit.zkey witness.wtns p.json in.json --backend cpu --trace /dev/full");
  CHECK(traced.status == 0);
  CHECK_CONTAINS(traced.err, "the trace was lost");
  shell.refuses("check circuit.r1cs witness.wtns", 3, "cannot write to standard output",
                R"(sh -c '"$0" "$@" >/dev/full')");
}

TEST_CASE("the command's verifier refuses what snarkjs lets through", "[cli]") {
  const Shell shell{"bls12-381/multiplier"};
  using C = Bls12_381;
  const Proof<C> good = read_proof_json<C>(test::own_data("bls12-381/multiplier/proof.json"));
  const auto bad_proof = [&](const std::string& text, const char* message) {
    shell.write("bad.json", text);
    shell.refuses("verify verification_key.json public.json bad.json", 2, message);
  };
  const auto bad_inputs = [&](const std::string& text, const char* message) {
    shell.write("bad.json", text);
    shell.refuses("verify verification_key.json bad.json proof.json", 2, message);
  };
  json shifted = json::parse(to_json(good));
  shifted["pi_a"][0] = (good.a.x.to_int() + C::Fq::modulus).to_string();
  bad_proof(shifted.dump(), "pi_a[0] is not below");
  shifted["pi_a"] = {"0", "0", "1"};
  bad_proof(shifted.dump(), "pi_a is not on the curve");
  bad_proof(to_json(Proof<C>{good.a, good.b, test::point_outside_subgroup<G1Group<C>>()}), "pi_c is outside");
  bad_inputs("[\"" + (C::Fr::modulus + C::Fr::Int{{33}}).to_string() + "\"]", "public value 0 is not below");
  bad_inputs("[]", "0 public values but the key expects 1");
  shell.refuses("verify verification_key.json proof.json public.json", 2,
                "expected a JSON proof but found a JSON list");
}

TEST_CASE("the command describes files and itself", "[cli]") {
  const Shell shell;
  CHECK(shell.run("check circuit.r1cs witness.wtns").out == "satisfied: all 61 constraints hold\n");
  CHECK_CONTAINS(shell.run("info circuit.r1cs").out, "constraints:   61\nwires:         64\npublic values: 2\n");
  CHECK_CONTAINS(shell.run("info circuit.zkey").out, "domain:        64\n");
  CHECK_CONTAINS(shell.run("info witness.wtns").out, "curve:         bn254\nvalues:        64\n");
  CHECK_CONTAINS(shell.run("info verification_key.json").out, "verifying key");
  CHECK_CONTAINS(shell.run("info proof.json").out, "JSON proof");
  CHECK_CONTAINS(shell.run("info public.json").out, "public values: 2\n");
  shell.refuses("info circuit.circom", 2, "unknown kind");
  CHECK_CONTAINS(shell.run("--version").out, GROTHKIT_VERSION);
  CHECK_CONTAINS(shell.run("bench msm --help").out, "--log-size");
  CHECK_CONTAINS(shell.run("prove circuit.zkey witness.wtns p.json in.json").err, "backend: cpu");
  CHECK_CONTAINS(shell.run("prove circuit.zkey witness.wtns p.json in.json --threads 3 --instructions portable").err,
                 "backend: cpu (3 threads, portable; ");
}

TEST_CASE("the host's benchmarks print checked results, and their circuits hold", "[cli]") {
  const Shell shell;
  CHECK_CONTAINS(shell.run("bench pairing --runs 1 --json").out, "\"fq_multiplications\":");
  CHECK_CONTAINS(shell.run("bench verify --curve bls12-381 --proofs 5 --runs 1 --json").out, "\"gain\":");
  CHECK(shell.run("bench files --circuit sha256 --log-size 15 new").status == 0);
  CHECK(shell.run("check new/sha256-15.r1cs new/sha256-15.wtns").out == "satisfied: all 26673 constraints hold\n");
  shell.refuses("bench files --circuit sha256 --log-size 14 .", 2, "--log-size of 15");
}

TEST_CASE("a number that is padded with zeros is decimal", "[cli]") {
  const Shell shell;
  const auto result = shell.run("bench ntt --backend cpu --log-size 010 --runs 08 --json");
  CHECK_CONTAINS(result.out, "\"log_size\":10,");
  CHECK_CONTAINS(result.out, "\"runs\":8,");
  shell.refuses("bench ntt --backend cpu --log-size 031", 2, "31 not in range");
}

TEST_CASE("the command prints budgets that it accepts", "[cli]") {
  const Shell shell;
  const auto bytes_after = [](const std::string& text, const char* words) {
    return std::stoull(text.substr(text.find('(', text.find(words)) + 1));
  };
  const auto info = [&](std::size_t budget) {
    return shell.run(fmt::format("info circuit.zkey --memory-budget {}", budget));
  };
  const Outcome roomy = shell.run("info circuit.zkey");
  CHECK_CONTAINS(roomy.out, " bytes), may use up to 260.");
  const std::size_t needed = bytes_after(roomy.out, "device memory: needs"),
                    least = bytes_after(info(1).err, "needs at least");
  CHECK((least <= needed && needed < 128_KiB));
  CHECK_CONTAINS(info(needed).out, "H resident, matrices resident");
  CHECK((info(least).status == 0 && info(least - 1).status == 3));
  CHECK_CONTAINS(shell.run("info circuit.zkey --precompute 2").out, "copies:        up to 2 of each list, on a GPU\n");
}

BACKEND_TEST_CASE(timing_sinks, "the command reports timings three ways", "[cli]") {
  const Shell shell;
  const Outcome outcome =
      shell.run("prove circuit.zkey witness.wtns p.json in.json --timings --trace t.json --timing-log log" +
                backend_flag(backend));
  CHECK((outcome.status == 0 && outcome.out.empty()));
  for (const char* row : {"  load H", "  quotient", "free key", "not covered by a leaf span"})
    CHECK_CONTAINS(outcome.err, row);
  CHECK_CONTAINS(shell.read("log"), "\tprove\tverify\n");
  const json events = json::parse(shell.read("t.json"))["traceEvents"];
  const auto quotient =
      std::find_if(events.begin(), events.end(), [](const json& event) { return event["name"] == "quotient"; });
  REQUIRE((quotient != events.end()));
  CHECK((*quotient)["cat"] == (std::is_same_v<B, Cpu> ? "host" : "device"));
}

BACKEND_TEST_CASE(benchmarks, "each benchmark prints checked results", "[cli]") {
  const Shell shell;
  std::vector<std::pair<std::string, int>> runs{
      {"field", 2},
      {"msm --log-size 0,7 --group g2 --scalars bits", 2},
      {"msm --log-size 7 --curve bls12-381 --window 5", 1},
      {"msm --log-size 5 --precompute 4 --batch 3 --extra 2 --scalars equal", 1},
      {"msm --log-size 5 --scalars small --xyzz", 1},
      {"ntt --log-size 0 11 --batch 2", 2},
      {"ntt --log-size 5 --order natural --curve bls12-381", 1},
      {"poly --log-size 2,12", 38},
      {"poly --log-size 5 --operation invert,sum --curve bls12-381", 3},
      {"pipeline --log-size 2,6 --jobs 2 --partitions 3 --batch 4 --batch-wait 1 --summary --job-trace jobs.json", 2},
      {"pipeline --log-size 5 --no-overlap --batch 3 --curve bls12-381", 1},
      {"prove --log-size 2,6 --precompute 2", 2}};
  if (!std::is_same_v<B, Cpu>) runs.emplace_back("prove --circuit porep --assignment --memory-budget 16MiB", 3);
  if (!std::is_same_v<B, Cpu>) runs.emplace_back("pipeline --circuit porep --device 0,0 --memory-budget 1GiB", 1);
  if (std::is_same_v<B, Cpu>) runs.emplace_back("synth --log-size 15", 18);
  if (!std::is_same_v<B, Cpu>) runs.emplace_back("transfer --size 3MiB", 4);
  for (const auto& run : runs) {
    CAPTURE(run.first);
    std::istringstream lines{shell
                                 .run("bench " + run.first + " --json --runs 2" +
                                      (run.first.starts_with("synth") ? "" : backend_flag(backend)))
                                 .out};
    int count = 0;
    for (std::string line; std::getline(lines, line); ++count) {
      const json result = json::parse(line);
      CHECK((result["checked"] == true && result["median_ms"] > 0 && result["hardware"].is_string()));
    }
    CHECK(count == run.second);
  }
  CHECK_CONTAINS(json::parse(shell.read("jobs.json")).dump(), "partition 2");
}

TEST_CASE("two benchmark runs are compared by their spread", "[cli]") {
  const Shell shell;
  const auto line = [](int size, int least, int median, int most) {
    return fmt::format(
        R"({{"benchmark":"ntt","log_size":{},"median_ms":{},"min_ms":{},"max_ms":{},"runs":3,"hardware":"card"}})"
        "\r\n",
        size, median, least, most);
  };
  shell.write("old", line(1, 9, 10, 11) + line(2, 9, 10, 11) + line(3, 9, 10, 11) + line(4, 1, 1, 1));
  shell.write("new", line(3, 12, 13, 14) + line(2, 10, 12, 14) + "\n" + line(1, 4, 5, 6) + line(5, 2, 2, 2));
  const Outcome compared = shell.run("bench compare old new");
  for (const char* row : {"-50.0%  faster  ntt log_size=1", "+20.0%          ntt log_size=2",
                          "+30.0%  slower  ntt log_size=3", "log_size=4", "log_size=5"})
    CHECK_CONTAINS(compared.out, row);
  shell.write("real", shell.run("bench ntt --log-size 3 --backend cpu --json").out);
  CHECK_CONTAINS(shell.run("bench compare real real").out, "+0.0%          ntt cpu bn254 reversed log_size=3");
  shell.write("plain", shell.run("bench msm --log-size 3 --backend cpu --json --runs 1").out);
  shell.write("tuned", shell.run("bench msm --log-size 3 --backend cpu --json --runs 1 --window 12").out);
  CHECK_CONTAINS(shell.run("bench compare plain tuned").out,
                 "%          msm cpu bn254 g1 uniform log_size=3, now window=12");
  const std::string stream = "bench pipeline --log-size 3 --backend cpu --json --runs 1 --partitions 1 --threads ";
  shell.write("plain", shell.run(stream + "1").out);
  shell.write("tuned", shell.run(stream + "2 --precompute 2 --memory-budget 1MiB").out);
  CHECK_CONTAINS(shell.run("bench compare plain tuned").out,
                 "prepared key, now prepared key memory_budget=1048576 precompute=2 (host threads: 1, now 2)");
  shell.refuses("bench compare old proof.json", 2, "proof.json: line 1 is not a result");
}
