#pragma once

// Options that several subcommands share.

#include <CLI/CLI.hpp>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "../common/outputs.hpp"
#include "../common/parse_size.hpp"
#include "commands.hpp"

namespace cli {

inline void add_backend_options(CLI::App& command, BackendArguments& backend, bool one_device = true) {
  command.add_option("--backend", backend.kind, "Where to compute; auto takes a GPU if there is one and it pays")
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}))
      ->capture_default_str();
  if (one_device)
    command.add_option("--device", backend.device, "Which CUDA device (default: 0)")->check(CLI::Range(0, 1023));
  command.add_option("--threads", backend.threads, "Host threads (default: all that the process may use)")
      ->check(CLI::Range(1, 4096));
  const auto limit = [&backend](const std::string& name) {
    using enum grothkit::Instructions;
    backend.instructions = name == name_of(portable) ? portable : name == name_of(mulx) ? mulx : ifma;
  };
  command
      .add_option_function<std::string>("--instructions", limit,
                                        "A limit for the CPU's bucket additions and butterflies")
      ->check(CLI::IsMember({"portable", "mulx", "ifma"}));
}

inline void add_timing_options(CLI::App& command, TimingArguments& timing) {
  command.add_flag("--timings", timing.table, "Print a table of where the time went, on standard error");
  command.add_option("--timing-log", timing.log, "Append a line for each span as it ends; - is standard error")
      ->type_name("FILE");
  command.add_option("--trace", timing.trace, "Write a Chrome trace, for ui.perfetto.dev")->type_name("FILE");
}

/// For the commands that snarkjs has too, since its users' scripts often pass this.
inline void add_verbose(CLI::App& command, TimingArguments& timing) {
  command.add_flag_callback("-v,--verbose", [&timing] { timing.table = true; }, "The same as --timings");
}

inline void add_size(CLI::App& command, const char* name, std::optional<std::size_t>& size, const char* description) {
  const auto set = [name, &size](const std::string& text) {
    size = parse_size(text);
    if (!size) throw CLI::ValidationError(name, std::string{"expected "} + size_examples);
  };
  command.add_option_function<std::string>(name, set, description)->type_name("SIZE");
}

inline void add_budget(CLI::App& command, std::optional<std::size_t>& budget, const char* description) {
  add_size(command, "--memory-budget", budget, description);
}

template <class T>
void add_number(CLI::App& command, const char* name, T& value, double least, double most, const char* description) {
  // A range alone lets "nan" through.
  const auto is_number = [](const std::string& text) {
    return text.find_first_of("nN") == std::string::npos ? "" : "expected a number";
  };
  command.add_option(name, value, description)
      ->check(is_number)
      ->check(CLI::Range(static_cast<T>(least), static_cast<T>(most)))
      ->capture_default_str();
}

inline void add_engine_options(CLI::App& command, BackendArguments& backend, EngineArguments& engine) {
  add_backend_options(command, backend, false);
  command.add_option("--device", engine.devices, "Which CUDA devices, such as 0,1 (default: 0)")
      ->check(CLI::Range(0, 1023))
      ->delimiter(',');
  add_number(command, "--batch", engine.batch, 1, 65536, "The most proofs with one key to run as a batch");
  add_number(command, "--batch-wait", engine.batch_wait_ms, 0, 3.6e6, "How many ms a device idles for a batch to fill");
  command.add_option("--synthesis-threads", engine.synthesis_threads, "How many witnesses to make or decode at once")
      ->check(CLI::Range(1, 4096));
  add_budget(command, engine.device_budget, "The most memory to use on each device (default: what is free)");
  add_size(command, "--host-budget", engine.host_budget,
           "The most host memory for witnesses (default: half of what the keys leave)");
}

inline void add_precompute(CLI::App& command, unsigned& copies) {
  command.add_option("--precompute", copies, "Store up to this many copies of the bases")->check(CLI::Range(1, 32));
}

inline void add_file(CLI::App& command, const char* name, std::string& path, const char* description) {
  command.add_option(name, path, description)->required()->type_name("FILE");
}

/// Gives every subcommand what all must have. Call it once they are all added.
inline void add_common_rules(CLI::App& command) {
  // With an unset variable, `--trace $FILE --check-subgroups` would take the second option for the name of a file.
  const auto is_value = [](const std::string& text) {
    return text.starts_with("--") ? "its value is missing before " + grothkit::printable(text) : std::string{};
  };
  for (CLI::Option* option : command.get_options()) {
    if (option->nonpositional() && option->get_items_expected_min() > 0) option->check(is_value);
  }
  const auto subcommands = command.get_subcommands([](CLI::App* /*any*/) { return true; });
  for (CLI::App* subcommand : subcommands) add_common_rules(*subcommand);
  if (subcommands.empty())
    command.add_flag_callback(
        "--force", [] { replace_rule = grothkit::Replace::anything; },
        "Let an output replace a key, or a file of another kind");
}

/// An empty value mostly comes from an unset shell variable, and must not pass for an option that was left out. This
/// comes before the parser, which takes the next argument for the value of `--name=`.
inline void refuse_empty_values(std::span<char* const> arguments) {
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    const std::string_view word = arguments[i], before = arguments[i - 1];
    if (word.starts_with("--") && word.find('=') == word.size() - 1)
      throw grothkit::InputError(
          fmt::format("{} has an empty value", grothkit::printable(word.substr(0, word.size() - 1))));
    if (!word.empty()) continue;
    throw grothkit::InputError(before.starts_with("--")
                                   ? fmt::format("{} is followed by an empty value", grothkit::printable(before))
                                   : fmt::format("argument {} is an empty value", i));
  }
}

}  // namespace cli
