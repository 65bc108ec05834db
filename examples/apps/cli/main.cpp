// The `grothkit` command: its arguments and its exit status.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <exception>
#include <grothkit/core/config.hpp>
#include <grothkit/core/error.hpp>
#include <grothkit/groth16/keys.hpp>
#include <new>

#include "../common/decimal_options.hpp"
#include "../common/process.hpp"
#include "bench/options.hpp"
#include "ceremony/options.hpp"
#include "witness_options.hpp"

namespace cli {
namespace {

CLI::App& begin_prove(CLI::App& app, ProveArguments& arguments) {
  CLI::App& command = *app.add_subcommand("prove", "Make a proof, and check it before writing it");
  add_file(command, "KEY", arguments.key, "The proving key (.zkey, bellman parameters or prepared)");
  add_file(command, "WITNESS", arguments.witness, "The witness (.wtns)");
  return command;
}

void add_prove(CLI::App& command, ProveArguments& arguments) {
  add_file(command, "PROOF", arguments.proof,
           "Where to write the proof: JSON, or 192 bytes for a bellman key unless it ends in .json");
  add_file(command, "PUBLIC", arguments.public_values, "Where to write the public values (JSON)");
  command
      .add_option("--r1cs", arguments.r1cs,
                  "The circuit: a bellman key needs it, and it names the constraint that a wrong witness breaks")
      ->type_name("FILE");
  CLI::Option* const symbols =
      add_symbols(command, arguments.generator.symbols, "With --r1cs, names the signals of that constraint");
  if (command.get_name() == "prove") symbols->needs("--r1cs");  // `fullprove` also names its inputs through them
  command.add_flag("--no-verify", arguments.no_verify, "Skip the check; a wrong witness then gives an invalid proof");
  command.add_flag("--check-subgroups", arguments.check_subgroups, "Check the subgroup of every key point (slow)");
  add_budget(command, arguments.memory_budget, "The most device memory to use, such as 14GiB (default: what is free)");
  add_backend_options(command, arguments.backend);
  add_timing_options(command, arguments.timing);
  command.callback([&] { prove(arguments); });
}

void add_setup(CLI::App& app, SetupArguments& arguments) {
  CLI::App& command = *app.add_subcommand(
      "setup", "Make a proving key: a ceremony's first one from a ptau, or else a single-party one");
  add_file(command, "R1CS", arguments.r1cs, "The circuit (.r1cs)");
  command.add_option("PTAU", arguments.ptau, "The powers of tau; without them, whoever runs this could forge proofs")
      ->type_name("FILE");
  command.add_option("KEY", arguments.key, "Where to write the proving key")->type_name("FILE");
  command.add_option("--format", arguments.format, "Of the key; bellman is for BLS12-381 only")
      ->check(CLI::IsMember({"zkey", "bellman"}))
      ->capture_default_str();
  command.add_flag("--prepared", arguments.prepared, "Write a prepared key, which only grothkit proves with");
  add_backend_options(command, arguments.backend);
  add_timing_options(command, arguments.timing);
  add_verbose(command, arguments.timing);
  command.callback([&] {
    if (arguments.key.empty()) std::swap(arguments.key, arguments.ptau);
    if (arguments.key.empty()) throw CLI::RequiredError("KEY");
    setup(arguments);
  });
}

void add_prepare(CLI::App& app, PrepareArguments& arguments) {
  CLI::App& command = *app.add_subcommand("prepare", "Make a copy of a proving key that gives the same proofs sooner");
  add_file(command, "KEY", arguments.key, "The proving key (.zkey or bellman parameters)");
  add_file(command, "OUT", arguments.output, "Where to write the prepared key (.gkey)");
  add_file(command, "--r1cs", arguments.r1cs, "The key's circuit");
  command.add_option("--checkpoint", arguments.checkpoint, "Where to keep the work so far (default: OUT.partial)")
      ->type_name("FILE");
  add_backend_options(command, arguments.backend);
  add_timing_options(command, arguments.timing);
  command.callback([&] { prepare(arguments); });
}

void add_serve(CLI::App& app, ServeArguments& arguments) {
  CLI::App& command = *app.add_subcommand("serve", "Keep keys loaded, and prove witnesses that come over HTTP");
  command.add_option("--key", arguments.keys, "A proving key, and the name that clients use")
      ->required()
      ->type_name("NAME=PATH");
  command
      .add_option("--r1cs", arguments.circuits,
                  "The circuit of a key: a bellman key needs it, and it tells a wrong witness from a damaged key")
      ->type_name("NAME=PATH");
  command.add_option("--wasm", arguments.generators, "The witness generator of a key, so that clients can send inputs")
      ->type_name("NAME=PATH");
  add_generator_limits(command, arguments.generator);
  command.add_option("--listen", arguments.listen, "ADDRESS:PORT or unix:PATH; port 0 takes a free one")
      ->capture_default_str();
  command
      .add_option("--token-file", arguments.token_file,
                  "The bearer token that clients must send; needed beyond loopback")
      ->type_name("FILE");
  command.add_flag("--on-demand", arguments.on_demand, "Load each key at its first job, not at the start");
  add_precompute(command, arguments.copies);
  add_engine_options(command, arguments.backend, arguments.engine);
  ServeLimits& limits = arguments.limits;
  add_size(command, "--max-body", limits.body, "Of one request (default: 64MiB, or enough for the largest key)");
  add_size(command, "--body-budget", limits.body_budget, "For all bodies held at once (default: an eighth of memory)");
  add_number(command, "--max-connections", limits.connections, 1, 1e6, "Open at once");
  add_number(command, "--max-queue", limits.jobs, 1, 1e7, "Jobs that are accepted and have not ended");
  add_number(command, "--idle-timeout", limits.idle_seconds, 0.01, 1e6, "Seconds that a client may be silent");
  add_size(command, "--result-budget", limits.result_budget, "For all results kept (default: 1/32 of memory)");
  add_number(command, "--keep-results", limits.results, 1, 1e7, "Results kept for polling");
  add_number(command, "--keep-seconds", limits.result_seconds, 0.01, 1e8, "How long they are kept");
  add_number(command, "--stop-grace", limits.grace_seconds, 0, 1e6,
             "Seconds to wait at the end for results to be collected");
  command.callback([&] { serve(arguments); });
}

struct Files {
  std::string first, second, symbols;
  VerifyArguments verify;
  ClaimArguments calldata;
  InfoArguments info;
};

void add_claim(CLI::App& command, ClaimArguments& claim) {
  add_file(command, "PUBLIC", claim.public_values, "The public values (JSON), or one JSON file with the proof too");
  command.add_option("PROOF", claim.proof, "The proof (JSON or bellman)")->type_name("FILE");
}

void add_file_commands(CLI::App& app, Files& files, ExitStatus& status) {
  CLI::App* command = app.add_subcommand("verify", "Check a proof, or many as a batch");
  add_file(*command, "VK", files.verify.key, "The verifying key (JSON or bellman), or a proving key");
  add_claim(*command, files.verify.claim);
  command->add_option("MORE", files.verify.more, "Further proofs, each as one file or two")->type_name("FILE");
  command->add_flag("--batch", files.verify.batch, "Take the files as a batch, even if there are only one or two");
  command->add_flag("--development-key", files.verify.development_key,
                    "Accept a key for which anyone can forge proofs, such as one from before its ceremony");
  command->callback([&] { status = verify(files.verify); });

  command = app.add_subcommand("export-vk", "Write the verifying key of a proving key");
  add_file(*command, "KEY", files.first, "The proving key (.zkey, bellman parameters or prepared)");
  add_file(*command, "VK", files.second,
           "Where to write it: JSON, or bellman's format for a bellman key unless it ends in .json");
  command->callback([&] { export_verifying_key(files.first, files.second); });

  command = app.add_subcommand("export-solidity", "Write a contract that verifies a key's proofs on Ethereum");
  add_file(*command, "KEY", files.first, "The verifying key (JSON) or the proving key (.zkey), for BN254");
  add_file(*command, "CONTRACT", files.second, "Where to write the Solidity source");
  command->callback([&] { export_solidity(files.first, files.second); });

  command = app.add_subcommand("export-calldata", "Print a proof as the arguments of a Solidity verifier");
  add_claim(*command, files.calldata);
  command->callback([&] { export_calldata(files.calldata); });

  command = app.add_subcommand("check", "Check a witness against its circuit");
  add_file(*command, "R1CS", files.first, "The circuit (.r1cs)");
  add_file(*command, "WITNESS", files.second, "The witness (.wtns)");
  add_symbols(*command, files.symbols, "circom's .sym file, to name the signals of a constraint that fails");
  command->callback([&] { check(files.first, files.second, files.symbols); });

  command = app.add_subcommand("info", "Describe a circuit, witness, key or proof");
  add_file(*command, "FILE", files.info.path, "Any file that the other commands read");
  add_budget(*command, files.info.memory_budget, "For a proving key: plan for this much device memory, such as 14GiB");
  command
      ->add_option("--r1cs", files.info.r1cs, "For a bellman key: its circuit, whose matrices the plan must hold too")
      ->type_name("FILE");
  add_precompute(*command, files.info.copies);
  command->callback([&] { info(files.info); });
}

ExitStatus run(int argc, char** argv) {
  CLI::App app{"Groth16 proofs on the GPU and the CPU", "grothkit"};
  app.set_version_flag("--version", GROTHKIT_EXAMPLE_CUDA ? "grothkit " GROTHKIT_VERSION " (cpu, cuda)"
                                                          : "grothkit " GROTHKIT_VERSION " (cpu)");
  app.footer(
      "Exit status: 0 success, 1 invalid proof or unsatisfied witness, 2 bad usage or input, "
      "3 device or resource failure.");
  app.require_subcommand(0, 1);
  ExitStatus status = success;
  WitnessArguments witness_arguments;
  ProveArguments prove_arguments;
  SetupArguments setup_arguments;
  PrepareArguments prepare_arguments;
  CeremonyArguments ceremony_arguments;
  BenchArguments bench_arguments;
  ServeArguments serve_arguments;
  FilecoinArguments filecoin_arguments;
  Files files;
  add_witness(app, witness_arguments);
  add_prove(begin_prove(app, prove_arguments), prove_arguments);
  add_prove(begin_fullprove(app, prove_arguments), prove_arguments);
  add_setup(app, setup_arguments);
  add_prepare(app, prepare_arguments);
  add_ceremony(app, ceremony_arguments, status);
  add_file_commands(app, files, status);
  add_serve(app, serve_arguments);
  add_filecoin(app, filecoin_arguments, status);
  add_bench(app, bench_arguments, filecoin_arguments, files.first, files.second);
  add_common_rules(app);
  read_padded_numbers_as_decimal(app);
  refuse_empty_values({argv, static_cast<std::size_t>(argc)});
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? success : bad_input;
  }
  if (app.get_subcommands().empty()) {
    (void)std::fputs(app.help().c_str(), stderr);
    return bad_input;
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw grothkit::ResourceError("cannot write to standard output");
  return status;
}

ExitStatus report(const char* message, ExitStatus status, const char* remedy = "") noexcept {
  (void)std::fprintf(stderr, "error: %s%s\n", message, remedy);
  return status;
}

}  // namespace
}  // namespace cli

int main(int argc, char** argv) {
  try {
    cli::prepare_process();
    return cli::run(argc, argv);
  } catch (const grothkit::UnsatisfiedError& error) {
    return cli::report(error.what(), cli::rejected);
  } catch (const grothkit::ProtectedFileError& error) {
    return cli::report(error.what(), cli::bad_input, ", or pass --force");
  } catch (const grothkit::ForgeableKeyError& error) {
    return cli::report(error.what(), cli::bad_input, ", or pass --development-key");
  } catch (const grothkit::InputError& error) {
    return cli::report(error.what(), cli::bad_input);
  } catch (const std::bad_alloc&) {
    return cli::report("out of host memory", cli::failure);
  } catch (const std::exception& error) {
    return cli::report(error.what(), cli::failure);
  }
}
