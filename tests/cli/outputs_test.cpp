// What the command and rapidsnark's `prover` may do to the files that are already there.

#include <grothkit/io/io.hpp>
#include <sstream>

#include "support/shell.hpp"

using namespace grothkit;

TEST_CASE("no output of the command harms a file of another kind without --force", "[cli]") {
  const test::Shell shell{"bn254/multiplier"};
  const std::string prove = "prove circuit.zkey witness.wtns --backend cpu ";
  const std::string commands[] = {
      "setup circuit.r1cs victim --backend cpu",
      "export-vk circuit.zkey victim",
      prove + "victim in.json",
      prove + "p.json victim",
      prove + "p.json in.json --trace victim",
      prove + "p.json in.json --timing-log victim",
      "bench ntt --log-size 1 --runs 1 --backend cpu --trace link",
      "bench pipeline --log-size 2 --runs 1 --partitions 1 --backend cpu --job-trace victim"};
  const std::string victims[] = {std::string{"ptau\1\0\0\0", 8},
                                 shell.read("circuit.zkey"),
                                 test::read_file(test::own_data("bellman/multiplier.params")),
                                 test::read_file(test::own_data("bn254/domain_edge/verification_key.json")),
                                 shell.read("circuit.r1cs"),
                                 shell.read("witness.wtns"),
                                 R"(["1", "33", "3", "11"])",
                                 shell.read("input.json"),
                                 shell.read("circuit.circom")};
  REQUIRE(shell.run("--version", "ln -s victim link &&").status == 0);
  for (const std::string& command : commands) {
    for (const std::string& victim : victims) {
      CAPTURE(&victim - victims);
      shell.write("victim", victim);
      const bool lacks_key = command.starts_with("setup") && victim.starts_with("ptau");
      shell.refuses(
          command, 2,
          lacks_key ? "run setup R1CS PTAU KEY" : "would be lost; choose another path or remove it, or pass --force");
      CHECK((shell.read("victim") == victim));
    }
    CAPTURE(command);
    CHECK(shell.run(command + " --force").status == 0);
    CHECK((shell.read("victim") != shell.read("circuit.circom")));
  }
  shell.refuses(prove + "public.json proof.json", 2, "public.json: it holds public values");
  shell.refuses(prove + "p.json witness.wtns --force", 2, "same file");
  shell.write("dense-2.wtns", shell.read("circuit.zkey"));
  shell.refuses("bench files --log-size 2 .", 2, "dense-2.wtns: it holds a proving key");
}

TEST_CASE("a command can run again with the same outputs, but for setup", "[cli]") {
  const test::Shell shell;
  for (const char* command :
       {"prove circuit.zkey witness.wtns proof.json public.json --backend cpu --trace trace --timing-log log",
        "export-vk circuit.zkey vk.json", "bench files --log-size 2 .",
        "bench pipeline --log-size 2 --runs 1 --partitions 1 --backend cpu --job-trace jobs"}) {
    CAPTURE(command);
    for (int run = 0; run < 2; ++run) CHECK(shell.run(command).status == 0);
  }
  REQUIRE(shell.run("setup circuit.r1cs key --backend cpu").status == 0);
  shell.refuses("setup circuit.r1cs key --backend cpu", 2, "key: it holds a proving key");
}

TEST_CASE("rapidsnark's prover harms no file of another kind", "[cli]") {
  const test::Shell shell;
  for (const char* kind : {"witness.wtns", "circuit.zkey", "input.json"}) {
    shell.write("victim", shell.read(kind));
    for (const std::string& outputs : std::initializer_list<std::string>{"victim in.json", "p.json victim"}) {
      const test::Outcome outcome = shell.run_program("prover", "circuit.zkey witness.wtns " + outputs);
      CHECK((outcome.status == 1 && shell.read("victim") == shell.read(kind)));
      CHECK_CONTAINS(outcome.err, "victim: it holds");
    }
  }
}

TEST_CASE("closed standard streams put nothing into an output", "[cli]") {
  const test::Shell shell;
  for (const char* closed : {">&- 2>&-", "<&- >&- 2>&-", "2>&-"}) {
    CAPTURE(closed);
    const std::string closing = fmt::format(R"(sh -c '"$0" "$@" {}')", closed);
    REQUIRE(shell.run("setup circuit.r1cs key --force --timings --timing-log -", closing).status == 0);
    CHECK(shell.read("key").starts_with("zkey"));
    REQUIRE(shell.run("prove key witness.wtns p.json in.json --timings --timing-log -", closing).status == 0);
    CHECK(shell.read("in.json") == shell.read("public.json"));
    CHECK(shell.run("verify key in.json p.json").out == "valid\n");
    REQUIRE(shell.run_program("prover", "key witness.wtns p.json in.json", closing).status == 0);
    CHECK(shell.run("verify key in.json p.json").out == "valid\n");
    shell.refuses("prove key witness.wtns q.json /dev/stderr", 2, "", closing);
  }
  shell.refuses("verify key in.json p.json", 3, "cannot write to standard output", R"(sh -c '"$0" "$@" >&-')");
  // The command's own files would get these numbers.
  for (const int number : {3, 4, 5})
    shell.refuses(fmt::format("prove key witness.wtns q.json /dev/fd/{0} {0}>&-", number), 2, "not open for writing");
}

TEST_CASE("two runs with the same outputs leave a proof beside its own public values", "[cli]") {
  const test::Shell shell{"bn254/multiplier"};
  const test::ScratchFolder folder;
  OutputFile other{folder / "other"};
  write_wtns(other, std::vector<Bn254::Fr>{1, 35, 5, 7});
  other.commit();
  shell.write("other.wtns", test::read_file(folder / "other"));
  const std::string both = R"(sh -c '"$0" "$@" witness.wtns p in & "$0" "$@" other.wtns p in && wait $!')";
  for (int trial = 0; trial < 20; ++trial) {
    const test::Outcome outcome =
        trial % 2 == 0 ? shell.run("prove circuit.zkey", both) : shell.run_program("prover", "circuit.zkey", both);
    CAPTURE(trial, outcome.err);
    REQUIRE(outcome.status == 0);
    REQUIRE(shell.run("verify verification_key.json in p").out == "valid\n");
  }
}

TEST_CASE("the command cannot dump its secrets into a core file", "[cli]") {
  const test::Shell shell;
  // Opening the pipe waits until the command does, which by then has set its limits.
  shell.write("watch.sh", R"sh(ulimit -Sc "$(ulimit -Hc)"; mkfifo pipe; "$@" &
    { grep 'core file' /proc/$!/limits | tr -s ' ' >&3; cat circuit.r1cs; } 3>&1 >pipe; wait $!)sh");
  const test::Outcome outcome = shell.run("setup pipe key --backend cpu", "sh watch.sh");
  CHECK(outcome.status == 0);
  CHECK_CONTAINS(outcome.out, "size 0 0 bytes");
}

TEST_CASE("an empty value is an error for every option", "[cli]") {
  const test::Shell shell;
  std::size_t options = 0;
  for (const std::string& command :
       std::initializer_list<std::string>{"prove", "setup", "verify", "info", "serve", "bench msm", "bench pipeline"}) {
    const std::string help = shell.run(command + " --help").out;
    std::istringstream lines{help};
    for (std::string line, name; std::getline(lines, line);) {
      // Versions of CLI11 indent options differently.
      if (!(std::istringstream{line} >> name) || !name.starts_with("--") || line.find(name) > 12) continue;
      ++options;
      shell.refuses(fmt::format("{} {} ''", command, name), 2, name + " is followed by an empty value");
      shell.refuses(fmt::format("{} {}=", command, name), 2, name + " has an empty value");
    }
  }
  CHECK(options > 50);
  const std::string prove = "prove circuit.zkey witness.wtns p.json in.json ";
  shell.refuses(prove + "--r1cs ''", 2, "--r1cs is followed by an empty value");
  shell.refuses(prove + "--timing-log --check-subgroups", 2, "its value is missing before --check-subgroups");
  shell.refuses("verify verification_key.json public.json ''", 2, "argument 4 is an empty value");
  for (const char* name : {"BACKEND", "DEVICE", "THREADS", "MEMORY_BUDGET"})
    CHECK_CONTAINS(shell.run_program("prover", prove.substr(6), fmt::format("GROTHKIT_{}=", name)).err, name);
}
