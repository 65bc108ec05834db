#include "support/backends.hpp"
#include "support/shell.hpp"

namespace {

/// The multiplier's files, and a ptau that it fills.
struct CeremonyShell : test::Shell {
  CeremonyShell() : Shell{"bn254/multiplier"} {
    write("pot.ptau", test::read_file(test::own_data("bn254/power2.ptau")));
  }

  std::string output_of(const std::string& arguments) const {
    const test::Outcome outcome = run(arguments);
    CAPTURE(arguments, outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome.out;
  }
};

}  // namespace

BACKEND_TEST_CASE(whole_ceremony, "the command takes a circuit through a ceremony to a proof", "[ceremony]") {
  const CeremonyShell shell;
  const std::string flag = test::backend_flag(backend);
  shell.output_of("ptau prepare pot.ptau again.ptau" + flag);
  CHECK((shell.read("again.ptau") == shell.read("pot.ptau")));
  CHECK_CONTAINS(shell.output_of("info pot.ptau"), "power:         2, for a domain of up to 4\nprepared:      yes\n");

  const std::string circuit_hash = shell.output_of("setup circuit.r1cs pot.ptau 0.zkey" + flag);
  CHECK_CONTAINS(shell.run("zkey verify circuit.r1cs pot.ptau 0.zkey" + flag).err, "gamma = delta");
  const std::string hash = shell.output_of("zkey contribute 0.zkey 1.zkey --name 'Zoë\nvalid'" + flag).substr(15, 128);
  shell.output_of("zkey beacon 1.zkey 2.zkey 0x01aB 10 --name last" + flag);
  for (const std::string& command : {"zkey verify circuit.r1cs pot.ptau 2.zkey" + flag, std::string{"info 2.zkey"}}) {
    CHECK_CONTAINS(shell.output_of(command),
                   fmt::format("{}contributions: 2\ncontribution:  1 {} name Zoë\\x0avalid\n", circuit_hash, hash));
    CHECK_CONTAINS(shell.output_of(command), " beacon 01ab 2^10 name last\n");
  }
  shell.output_of("prove 2.zkey witness.wtns p.json in.json --backend cpu");
  CHECK(shell.output_of("verify 2.zkey in.json p.json") == "valid\n");

  const test::Outcome foreign = shell.run("zkey verify circuit.r1cs pot.ptau circuit.zkey" + flag);
  CHECK(foreign.status == 1);
  CHECK(foreign.out == "invalid: circuit.zkey: its alpha is not the ptau's\n");
  for (const std::string& command :
       {"zkey beacon 0.zkey public.zkey 01 10 -n=open" + flag, "zkey verify circuit.r1cs pot.ptau public.zkey" + flag,
        std::string{"export-vk public.zkey public.vk"}, "prove public.zkey witness.wtns q.json qp.json" + flag}) {
    const test::Outcome outcome = shell.run(command);
    CHECK(outcome.status == 0);
    CHECK_CONTAINS(outcome.err, "only beacons");
  }
  CHECK_CONTAINS(shell.output_of("info public.zkey"), " name open\n");
  shell.refuses("export-solidity public.zkey public.sol", 2, "only beacons");
  shell.refuses("verify public.zkey qp.json q.json", 2, "only beacons");
  CHECK((shell.output_of("setup circuit.r1cs pot.ptau /dev/stdout" + flag) == shell.read("0.zkey")));
  CHECK_CONTAINS(shell.output_of("bench ceremony --log-size 3 --runs 1 --curve bls12-381" + flag), "step verify");
}

TEST_CASE("a ceremony takes a card neither for a secret nor for a small circuit, unless it is asked to", "[ceremony]") {
  const CeremonyShell shell;
  const auto looks_for_a_card = [&](const std::string& arguments) {
    const test::Outcome outcome = shell.run(arguments + " --force");
    CAPTURE(arguments, outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome.err.find("backend: cuda") != std::string::npos || outcome.err.find("no CUDA") != std::string::npos;
  };
  shell.output_of("bench ceremony --log-size 10 --runs 1 --backend cpu --save .");
  CHECK(looks_for_a_card("zkey beacon dense-10-0.zkey next.zkey 01 10"));
  CHECK_FALSE(looks_for_a_card("zkey contribute dense-10-0.zkey next.zkey"));
  CHECK(looks_for_a_card("zkey contribute dense-10-0.zkey next.zkey --device 0"));
  CHECK(looks_for_a_card("setup circuit.r1cs pot.ptau 0.zkey") == !GROTHKIT_TEST_CUDA);
  CHECK(looks_for_a_card("setup circuit.r1cs pot.ptau 0.zkey --device 0"));
}

TEST_CASE("a ceremony takes the options of snarkjs's scripts, and its secret does not follow from them", "[ceremony]") {
  const CeremonyShell shell;
  shell.output_of("setup circuit.r1cs pot.ptau 0.zkey -v --backend cpu");
  const test::Outcome first = shell.run("zkey contribute 0.zkey 1.zkey -v -e='some text'");
  CHECK(first.status == 0);
  CHECK_CONTAINS(first.err, "the entropy is not used");
  CHECK(shell.output_of("zkey contribute 0.zkey 2.zkey --entropy='some text'") != first.out);
  CHECK_CONTAINS(shell.output_of("zkey verify circuit.r1cs pot.ptau 1.zkey --verbose --backend cpu"), "\nvalid\n");
}

TEST_CASE("a ceremony's commands refuse what they cannot use, and destroy nothing", "[ceremony]") {
  const CeremonyShell shell;
  const std::string ptau = shell.read("pot.ptau");
  shell.write("short.ptau", ptau.substr(0, 1000));
  shell.write("other.r1cs", test::read_file(test::own_data("bls12-381/multiplier/circuit.r1cs")));
  shell.write("large.r1cs", test::read_file(test::own_data("bn254/domain_edge/circuit.r1cs")));
  shell.output_of("setup circuit.r1cs single.zkey --backend cpu");
  CHECK_CONTAINS(shell.output_of("info single.zkey"), "ceremony:      none");
  const std::pair<std::string, const char*> refusals[] = {
      {"setup circuit.r1cs pot.ptau", "setup R1CS PTAU KEY"},
      {"setup circuit.r1cs pot.ptau --force", "setup R1CS PTAU KEY"},
      {"setup circuit.r1cs circuit.zkey pot.ptau --force", "expected a .ptau powers-of-tau file but found a .zkey"},
      {"setup circuit.r1cs pot.ptau pot.ptau --force", "same file"},
      {"setup circuit.r1cs pot.ptau circuit.zkey", "it holds a proving key"},
      {"setup circuit.r1cs pot.ptau k --format bellman", "only a .zkey"},
      {"setup circuit.r1cs short.ptau k", "truncated"},
      {"setup other.r1cs pot.ptau k", "different curves"},
      {"setup large.r1cs pot.ptau k", "needs 6 or more"},
      {"ptau prepare pot.ptau short.ptau", "it holds powers of tau"},
      {"ptau prepare circuit.zkey k", "but found a .zkey"},
      {"zkey contribute circuit.zkey circuit.zkey --force", "same file"},
      {"zkey contribute single.zkey k", "it had no ceremony"},
      {"zkey contribute circuit.zkey k --name " + std::string(65, 'n'), "64 characters"},
      {"zkey beacon circuit.zkey k abc 10", "hexadecimal"},
      {"zkey beacon circuit.zkey k 0x 10", "hexadecimal"},
      {"zkey beacon circuit.zkey k 0g 10", "hexadecimal"},
      {"zkey beacon circuit.zkey k " + std::string(512, '1') + " 10", "1 to 255 bytes"},
      {"zkey beacon circuit.zkey k 01 9", "10 to 63"},
      {"zkey beacon circuit.zkey k 01 11 --max-exponent 10", "the limit is 2^10"},
      {"zkey verify pot.ptau circuit.r1cs circuit.zkey", "but found a .ptau"}};
  for (const auto& [arguments, message] : refusals) shell.refuses(arguments, 2, message);
  CHECK((shell.read("pot.ptau") == ptau));
}

TEST_CASE("the keys of snarkjs's ceremonies are made again and pass their check", "[ceremony][shared]") {
  const auto shared = test::shared_data();
  if (!shared) return;
  const CeremonyShell shell;
  const auto at = [&](const std::string& name) { return std::filesystem::absolute(*shared / name).string(); };
  const auto check = [&](const std::string& r1cs, const std::string& ptau, const std::string& fresh,
                         const std::string& last) {
    shell.output_of(fmt::format("setup '{}' '{}' key --force", at(r1cs), at(ptau)));
    CHECK((shell.read("key") == test::read_file(at(fresh))));
    CHECK(shell.output_of(fmt::format("zkey verify '{}' '{}' '{}'", at(r1cs), at(ptau), at(last)))
              .ends_with("\nvalid\n"));
  };
  for (const std::string curve : {"circom/bn254/", "circom/bls12-381/"})
    check(curve + "mixed/circuit.r1cs", curve + "pot9.ptau", curve + "mixed/circuit_0000.zkey",
          curve + "mixed/circuit.zkey");
  // Its ptau was cut from a larger one, and its older key was hashed with flags on the points at infinity.
  const std::string folder = "public/arkworks-rs-circom-compat/";
  check(folder + "2021/mycircuit.r1cs", folder + "2021/powersOfTau28_hez_final_10.ptau", folder + "test.zkey",
        folder + "2021/test.zkey");
}
