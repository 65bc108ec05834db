#pragma once

// The arguments of the `filecoin` subcommands.

#include <charconv>
#include <cstdint>
#include <string>

#include "../options.hpp"
#include "arguments.hpp"

namespace cli {

/// The parser's own reading would wrap -1 around.
inline std::uint64_t decimal_value(const char* option, const std::string& text) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size())
    throw CLI::ValidationError(option, "expected a whole number in decimal digits");
  return value;
}

template <class Target>
void add_decimal(CLI::App& command, const char* name, Target& target, const char* description) {
  const auto set = [name, &target](const std::string& text) { target = decimal_value(name, text); };
  command.add_option_function<std::string>(name, set, description)->type_name("N");
}

inline CLI::Option* add_sectors(CLI::App& command, FilecoinArguments& arguments, const char* description) {
  const auto set = [&arguments](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) arguments.sectors.push_back(decimal_value("--sectors", text));
  };
  return command.add_option_function<std::vector<std::string>>("--sectors", set, description)
      ->type_name("N")
      ->allow_extra_args(false);
}

inline void add_owner(CLI::App& command, FilecoinArguments& arguments) {
  add_decimal(command, "--miner", arguments.miner, "For a C1 output: the miner, as 1000 for f01000");
  add_decimal(command, "--sector", arguments.sector, "For a C1 output with no wrapper: its sector");
}

inline void add_folder(CLI::App& command, FilecoinArguments& arguments) {
  command.add_option("--params", arguments.params, "The parameter files (default: $FIL_PROOFS_PARAMETER_CACHE)")
      ->type_name("DIR");
  command.add_flag("--test-parameters", arguments.test_parameters, "Take a key that is not the network's");
}

inline void add_circuit_name(CLI::App& command, FilecoinArguments& arguments) {
  command.add_option("CIRCUIT", arguments.circuit, "Such as porep-2KiB, winning-8MiB, window-32GiB or update-64GiB")
      ->required();
}

inline void add_filecoin(CLI::App& app, FilecoinArguments& arguments, ExitStatus& status) {
  CLI::App& filecoin = *app.add_subcommand("filecoin", "Filecoin's PoRep, PoSts and SnapDeals")->require_subcommand(1);
  const auto add_claim = [&](const char* name, const char* description, const char* proof) -> CLI::App& {
    CLI::App& command = *filecoin.add_subcommand(name, description);
    add_file(command, "JOB", arguments.job, "A SubmitProofRequest in JSON, or a C1 output with --miner");
    add_file(command, "PROOF", arguments.proof, proof);
    add_folder(command, arguments);
    add_owner(command, arguments);
    return command;
  };

  CLI::App* command = &add_claim("prove", "Prove a job, and check the proof before writing it",
                                 "Where to write the proof: 192 bytes a partition");
  add_budget(*command, arguments.memory_budget, "The most device memory to use, such as 14GiB (default: what is free)");
  add_backend_options(*command, arguments.backend);
  add_timing_options(*command, arguments.timing);
  command->callback([&] { filecoin_prove(arguments); });

  add_claim("verify", "Check a job's proof as the chain does", "The proof: 192 bytes a partition").callback([&] {
    status = filecoin_verify(arguments) ? success : rejected;
  });

  command = filecoin.add_subcommand("setup", "Make test parameters, under the network's names; it replaces no file");
  add_circuit_name(*command, arguments);
  command->add_option("DIR", arguments.params, "Where to write the .params and .vk files")->required();
  command->add_flag("--prepared", arguments.prepared, "Write a prepared key in place of the .params file");
  add_backend_options(*command, arguments.backend);
  add_timing_options(*command, arguments.timing);
  command->callback([&] { filecoin_setup(arguments); });

  command = filecoin.add_subcommand("prepare", "Put a prepared key beside each .params file, for faster proofs");
  command->add_option("CIRCUIT", arguments.circuits, "Which circuits (default: all that the folder has)");
  add_folder(*command, arguments);
  add_backend_options(*command, arguments.backend);
  add_timing_options(*command, arguments.timing);
  command->callback([&] { filecoin_prepare(arguments); });

  command = filecoin.add_subcommand("sample", "Make a valid job with no sector behind it");
  add_circuit_name(*command, arguments);
  add_file(*command, "JOB", arguments.job, "Where to write it");
  add_decimal(*command, "--seed", arguments.seed, "The same seed gives the same job (default: 0)");
  add_sectors(*command, arguments, "For a short WindowPoSt partition")->expected(1);
  command->callback([&] { filecoin_sample(arguments); });

  command = filecoin.add_subcommand("export", "Write a circuit's matrices, and a job's witness");
  command->add_option("CIRCUIT|JOB", arguments.job, "A circuit's name, or a job's file")->required();
  add_file(*command, "R1CS", arguments.r1cs, "Where to write the circuit");
  command->add_option("WITNESS", arguments.witness, "Where to write the job's witness")->type_name("FILE");
  add_decimal(*command, "--partition", arguments.partition, "Whose witness (default: 0)");
  add_owner(*command, arguments);
  command->callback([&] { filecoin_export(arguments); });
}

}  // namespace cli
