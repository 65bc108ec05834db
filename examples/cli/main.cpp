// The `grothkit` command: its arguments and its exit status.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <exception>
#include <grothkit/core/config.hpp>
#include <grothkit/core/error.hpp>
#include <new>

#include "commands.hpp"

namespace cli {
namespace {

void add_backend_options(CLI::App& command, BackendArguments& backend) {
  command.add_option("--backend", backend.kind, "Where to compute; auto takes a GPU if there is one")
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}))
      ->capture_default_str();
  command.add_option("--device", backend.device, "Which CUDA device")
      ->check(CLI::Range(0, 1023))
      ->capture_default_str();
  command.add_option("--threads", backend.threads, "Host threads (default: all that the process may use)")
      ->check(CLI::Range(1, 4096));
}

void add_timing_options(CLI::App& command, TimingArguments& timing) {
  command.add_flag("--timings", timing.table, "Print a table of where the time went, on standard error");
  command.add_option("--timing-log", timing.log, "Append a line for each span as it ends; - is standard error")
      ->type_name("FILE");
  command.add_option("--trace", timing.trace, "Write a Chrome trace, for ui.perfetto.dev")->type_name("FILE");
}

/// "15GiB", "1.5 MiB" or a number of bytes.
std::size_t parse_size(const std::string& text) {
  double amount = 0;
  const char* const end = text.data() + text.size();
  const char* const rest = std::from_chars(text.data(), end, amount, std::chars_format::fixed).ptr;
  const std::string_view unit = std::string_view{rest, end}.substr(rest != end && *rest == ' ' ? 1 : 0);
  for (const char* known : {"", "KiB", "MiB", "GiB", "TiB"}) {
    if ((unit == known || (unit == "B" && *known == 0)) && amount >= 1 && amount < 1e18)
      return static_cast<std::size_t>(amount);
    amount *= 1024;
  }
  throw CLI::ValidationError("--memory-budget", "expected a size such as 15GiB, 1.5MiB or 4096");
}

void add_budget(CLI::App& command, std::optional<std::size_t>& budget, const char* description) {
  command
      .add_option_function<std::string>(
          "--memory-budget", [&budget](const std::string& text) { budget = parse_size(text); }, description)
      ->type_name("SIZE");
}

void add_file(CLI::App& command, const char* name, std::string& path, const char* description) {
  command.add_option(name, path, description)->required()->type_name("FILE");
}

void add_prove(CLI::App& app, ProveArguments& arguments) {
  CLI::App& command = *app.add_subcommand("prove", "Make a proof, and check it before writing it");
  add_file(command, "KEY", arguments.key, "The proving key (.zkey or bellman parameters)");
  add_file(command, "WITNESS", arguments.witness, "The witness (.wtns)");
  add_file(command, "PROOF", arguments.proof,
           "Where to write the proof: JSON, or 192 bytes for a bellman key unless it ends in .json");
  add_file(command, "PUBLIC", arguments.public_values, "Where to write the public values (JSON)");
  command
      .add_option("--r1cs", arguments.r1cs,
                  "The circuit: a bellman key needs it, and it names the constraint that a wrong witness breaks")
      ->type_name("FILE");
  command.add_flag("--no-verify", arguments.no_verify, "Skip the check; a wrong witness then gives an invalid proof");
  command.add_flag("--check-subgroups", arguments.check_subgroups, "Check the subgroup of every key point (slow)");
  add_budget(command, arguments.memory_budget, "The most device memory to use, such as 14GiB (default: what is free)");
  add_backend_options(command, arguments.backend);
  add_timing_options(command, arguments.timing);
  command.callback([&] { prove(arguments); });
}

void add_setup(CLI::App& app, SetupArguments& arguments) {
  CLI::App& command =
      *app.add_subcommand("setup", "Make a single-party proving key; whoever runs this could forge proofs");
  add_file(command, "R1CS", arguments.r1cs, "The circuit (.r1cs)");
  add_file(command, "KEY", arguments.key, "Where to write the proving key");
  command.add_option("--format", arguments.format, "Of the key; bellman is for BLS12-381 only")
      ->check(CLI::IsMember({"zkey", "bellman"}))
      ->capture_default_str();
  add_backend_options(command, arguments.backend);
  add_timing_options(command, arguments.timing);
  command.callback([&] { setup(arguments); });
}

struct Files {
  std::string first, second, third;
  InfoArguments info;
};

void add_file_commands(CLI::App& app, Files& files, ExitStatus& status) {
  CLI::App* command = app.add_subcommand("verify", "Check a proof");
  add_file(*command, "VK", files.first, "The verifying key (JSON or bellman), or bellman parameters");
  add_file(*command, "PUBLIC", files.second, "The public values (JSON)");
  add_file(*command, "PROOF", files.third, "The proof (JSON or bellman)");
  command->callback([&] { status = verify(files.first, files.second, files.third) ? success : rejected; });

  command = app.add_subcommand("export-vk", "Write the verifying key of a proving key");
  add_file(*command, "KEY", files.first, "The proving key (.zkey or bellman parameters)");
  add_file(*command, "VK", files.second,
           "Where to write it: JSON, or bellman's format for a bellman key unless it ends in .json");
  command->callback([&] { export_verifying_key(files.first, files.second); });

  command = app.add_subcommand("check", "Check a witness against its circuit");
  add_file(*command, "R1CS", files.first, "The circuit (.r1cs)");
  add_file(*command, "WITNESS", files.second, "The witness (.wtns)");
  command->callback([&] { check(files.first, files.second); });

  command = app.add_subcommand("info", "Describe a circuit, witness, key or proof");
  add_file(*command, "FILE", files.info.path, "Any file that the other commands read");
  add_budget(*command, files.info.memory_budget, "For a proving key: plan for this much device memory, such as 14GiB");
  command
      ->add_option("--r1cs", files.info.r1cs, "For a bellman key: its circuit, whose matrices the plan must hold too")
      ->type_name("FILE");
  command->callback([&] { info(files.info); });
}

void add_bench(CLI::App& app, BenchArguments& arguments, Files& files) {
  CLI::App& bench =
      *app.add_subcommand("bench", "Time a part of the prover, checking every result")->require_subcommand(1);
  const auto add_plain = [&](const char* name, const char* description,
                             void (*run)(const BenchArguments&)) -> CLI::App& {
    CLI::App& command = *bench.add_subcommand(name, description)->callback([&, run] { run(arguments); });
    command.add_option("--runs", arguments.runs, "Timed runs, after one to warm up")
        ->check(CLI::Range(1, 100000))
        ->capture_default_str();
    command.add_flag("--json", arguments.json, "Print one JSON object per line");
    return command;
  };
  const auto add = [&](const char* name, const char* description, void (*run)(const BenchArguments&)) -> CLI::App& {
    CLI::App& command = add_plain(name, description, run);
    add_backend_options(command, arguments.backend);
    return command;
  };
  const auto add_sizes = [&](CLI::App& command, unsigned least) {
    command.add_option("--log-size", arguments.log_sizes, "One or more sizes, as powers of two (default: 16)")
        ->check(CLI::Range(least, 30U))
        ->delimiter(',');
  };
  const auto choice = [](CLI::App& command, const char* name, std::string& value, const char* description,
                         const std::vector<std::string>& values) {
    command.add_option(name, value, description)->check(CLI::IsMember(values))->capture_default_str();
  };
  const auto with_curve = [&](CLI::App& command) -> CLI::App& {
    choice(command, "--curve", arguments.curve, "Which curve", {"bn254", "bls12-381"});
    return command;
  };
  const auto with_size = [&](CLI::App& command, unsigned least) -> CLI::App& {
    add_sizes(command, least);
    add_timing_options(command, arguments.timing);
    return with_curve(command);
  };

  with_curve(add("field", "Multiplications in both prime fields", bench_field));
  add("transfer", "Uploads from pageable, registered and pooled memory", bench_transfer)
      .add_option("--size", arguments.bytes, "Bytes to upload (default: 1GiB)")
      ->transform(CLI::AsSizeValue(false))
      ->check(CLI::PositiveNumber);
  CLI::App& msm = with_size(add("msm", "A multi-scalar multiplication over resident bases and scalars", bench_msm), 0);
  choice(msm, "--group", arguments.group, "Which group", {"g1", "g2"});
  choice(msm, "--scalars", arguments.scalars, "bits is 99% zeros and ones, small has 16 bits",
         {"uniform", "bits", "small", "equal"});
  msm.add_option("--window", arguments.window, "Window bits (default: chosen by size)")->check(CLI::Range(2, 22));
  msm.add_option("--extra", arguments.extra, "Points beyond the power of two")->check(CLI::Range(0, 1 << 30));
  msm.add_flag("--xyzz", arguments.backend.xyzz_only, "On a GPU, do not add in affine batches");
  CLI::App& ntt = with_size(add("ntt", "A forward NTT of resident values", bench_ntt), 0);
  choice(ntt, "--order", arguments.order, "Of the output", {"reversed", "natural"});
  for (CLI::App* command : {&msm, &ntt})
    command->add_option("--batch", arguments.batch, "How many to do in one call")->check(CLI::Range(1, 1 << 20));
  CLI::App& prove = with_size(add("prove", "A checked proof with a prepared key", bench_prove), 2);
  prove.get_option("--curve")->each([&](const std::string&) { arguments.curve_given = true; });
  choice(prove, "--circuit", arguments.circuit, "porep has Filecoin's shape, on bls12-381", {"dense", "porep"});
  prove.add_flag("--assignment", arguments.assignment, "For porep: also prove from a ready ProvingAssignment");
  add_budget(prove, arguments.memory_budget, "The most device memory to use (default: what is free)");
  for (CLI::App* command : {&msm, &prove})
    command->add_option("--precompute", arguments.copies, "Store up to this many copies of the bases")
        ->check(CLI::Range(1, 32));
  add_sizes(add_plain("synth", "A SHA-256 chain under each constraint system, on one thread", bench_synth), 15);

  CLI::App& compare =
      *bench.add_subcommand("compare", "Set two runs side by side, and mark changes beyond their spread");
  add_file(compare, "OLD", files.first, "The output of benchmarks with --json");
  add_file(compare, "NEW", files.second, "The same, after a change");
  compare.callback([&] { bench_compare(files.first, files.second); });
}

ExitStatus run(int argc, char** argv) {
  CLI::App app{"Groth16 proofs on the GPU and the CPU", "grothkit"};
  app.set_version_flag("--version", GROTHKIT_CLI_CUDA ? "grothkit " GROTHKIT_VERSION " (cpu, cuda)"
                                                      : "grothkit " GROTHKIT_VERSION " (cpu)");
  app.footer(
      "Exit status: 0 success, 1 invalid proof or unsatisfied witness, 2 bad usage or input, "
      "3 device or resource failure.");
  app.require_subcommand(0, 1);
  ExitStatus status = success;
  ProveArguments prove_arguments;
  SetupArguments setup_arguments;
  BenchArguments bench_arguments;
  Files files;
  add_prove(app, prove_arguments);
  add_setup(app, setup_arguments);
  add_file_commands(app, files, status);
  add_bench(app, bench_arguments, files);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? success : bad_input;
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return bad_input;
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw grothkit::ResourceError("cannot write to standard output");
  return status;
}

ExitStatus report(const char* message, ExitStatus status) noexcept {
  (void)std::fprintf(stderr, "error: %s\n", message);
  return status;
}

}  // namespace
}  // namespace cli

int main(int argc, char** argv) {
  (void)std::signal(SIGXFSZ, SIG_IGN);  // a file size limit then fails the write, which is reported
  try {
    return cli::run(argc, argv);
  } catch (const grothkit::UnsatisfiedError& error) {
    return cli::report(error.what(), cli::rejected);
  } catch (const grothkit::InputError& error) {
    return cli::report(error.what(), cli::bad_input);
  } catch (const std::bad_alloc&) {
    return cli::report("out of host memory", cli::failure);
  } catch (const std::exception& error) {
    return cli::report(error.what(), cli::failure);
  }
}
