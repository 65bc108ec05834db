#pragma once

// The command line of `ptau`, `zkey` and `bench ceremony`.

#include <string>

#include "../options.hpp"
#include "arguments.hpp"

namespace cli {

inline void add_ceremony_options(CLI::App& command, BackendArguments& backend, TimingArguments& timing) {
  add_backend_options(command, backend);
  add_timing_options(command, timing);
  add_verbose(command, timing);
}

/// Takes exactly two decimal digits: the exponent goes into a key's record, where a misreading would stay.
inline CLI::Option* add_exponent(CLI::App& command, const char* name, unsigned& exponent, const char* description) {
  const auto set = [name, &exponent](const std::string& text) {
    const bool two_digits = text.size() == 2 && text.find_first_not_of("0123456789") == std::string::npos;
    exponent = two_digits ? static_cast<unsigned>(std::stoi(text)) : 0;
    if (exponent < 10 || exponent > 63) throw CLI::ValidationError(name, "expected a whole number from 10 to 63");
  };
  return command.add_option_function<std::string>(name, set, description)->type_name("N");
}

inline void add_ceremony(CLI::App& app, CeremonyArguments& arguments, ExitStatus& status) {
  CLI::App& ptau = *app.add_subcommand("ptau", "Work on powers of tau")->require_subcommand(1);
  CLI::App& prepare = *ptau.add_subcommand("prepare", "Add the Lagrange bases, which make each setup quick");
  add_file(prepare, "IN", arguments.ptau, "The powers of tau (.ptau)");
  add_file(prepare, "OUT", arguments.output, "Where to write the prepared file");
  prepare.add_option("--scratch", arguments.scratch, "For transforms that do not fit memory (default: beside OUT)")
      ->check(CLI::ExistingDirectory.description(""))
      ->type_name("DIR");
  prepare.callback([&] { prepare_ptau(arguments); });

  CLI::App& zkey = *app.add_subcommand("zkey", "Take part in a key's ceremony, or check it")->require_subcommand(1);
  CLI::App& secret = *zkey.add_subcommand("contribute", "Add a secret from the operating system, and erase it");
  CLI::App& beacon = *zkey.add_subcommand("beacon", "Add a public random value, to end a ceremony");
  for (CLI::App* command : {&secret, &beacon}) {
    add_file(*command, "IN", arguments.key, "The key so far (.zkey)");
    add_file(*command, "OUT", arguments.output, "Where to write the next key");
    command->add_option("--name", arguments.name, "For the key's record: up to 64 characters");
    // snarkjs's short form is -n=NAME, of which the parser keeps the sign.
    const auto set_name = [&](const std::string& text) { arguments.name = text.substr(text.starts_with('=') ? 1 : 0); };
    command->add_option_function<std::string>("-n", set_name, "The same as --name");
    command->callback([&] { contribute(arguments); });
  }
  secret.add_option_function<std::string>(
      "-e,--entropy", [&](const std::string&) { arguments.has_entropy = true; }, "Taken as in snarkjs, and not used");
  beacon.add_option("HASH", arguments.beacon, "The public value: 1 to 255 bytes in hexadecimal")->required();
  add_exponent(beacon, "EXPONENT", arguments.exponent, "It is hashed 2^EXPONENT times; 10 is usual")->required();

  CLI::App& verify =
      *zkey.add_subcommand("verify", "Check that a key comes from a circuit, a ptau and its contributions");
  add_file(verify, "R1CS", arguments.r1cs, "The circuit (.r1cs)");
  add_file(verify, "PTAU", arguments.ptau, "The powers of tau (.ptau)");
  add_file(verify, "KEY", arguments.key, "The key (.zkey)");
  verify.callback([&] { status = verify_key(arguments) ? success : rejected; });
  for (CLI::App* command : {&beacon, &verify})
    add_exponent(*command, "--max-exponent", arguments.max_exponent, "Refuse a beacon with a larger one (default: 32)");
  for (CLI::App* command : {&prepare, &secret, &beacon, &verify})
    add_ceremony_options(*command, arguments.backend, arguments.timing);
  secret.get_option("--backend")->description("Where to compute; auto keeps the secret off the GPU");
}

}  // namespace cli
