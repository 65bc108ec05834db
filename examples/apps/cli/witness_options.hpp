#pragma once

// The arguments of the commands that run a circom witness generator.

#include <CLI/CLI.hpp>

#include "options.hpp"

namespace cli {

inline CLI::Option* add_symbols(CLI::App& command, std::string& path, const char* description) {
  return command.add_option("--sym", path, description)->type_name("FILE");
}

inline void add_generator_limits(CLI::App& command, GeneratorArguments& generator) {
  add_number(command, "--wasm-seconds", generator.seconds, 0.001, 1e6, "The most processor time for one witness");
  add_size(command, "--wasm-memory", generator.memory, "The most memory for one run of a generator (default: 4GiB)");
}

inline void add_witness(CLI::App& app, WitnessArguments& arguments) {
  CLI::App& command = *app.add_subcommand("witness", "Compute a circom circuit's witness from its inputs");
  add_file(command, "WASM", arguments.generator.wasm, "The witness generator, from circom --wasm");
  add_file(command, "INPUT", arguments.input, "The inputs (JSON)");
  add_file(command, "WITNESS", arguments.witness, "Where to write the witness (.wtns)");
  add_symbols(command, arguments.generator.symbols, "Names a missing input (default: the .sym that circom left)");
  add_generator_limits(command, arguments.generator);
  add_timing_options(command, arguments.timing);
  command.callback([&] { witness(arguments); });
}

/// Begins `fullprove`, which then goes on as `prove` does after its witness.
inline CLI::App& begin_fullprove(CLI::App& app, ProveArguments& arguments) {
  CLI::App& command = *app.add_subcommand("fullprove", "Compute a witness and prove it, without writing it down");
  add_file(command, "INPUT", arguments.witness, "The inputs (JSON)");
  add_file(command, "WASM", arguments.generator.wasm, "The witness generator, from circom --wasm");
  add_file(command, "KEY", arguments.key, "The proving key (.zkey or bellman parameters)");
  add_generator_limits(command, arguments.generator);
  return command;
}

}  // namespace cli
