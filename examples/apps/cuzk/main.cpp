// grothkit-cuzk: a proving daemon with cuzk's protocol, flags and settings. docs/cuzk.md is its manual.

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <grothkit/core/config.hpp>

#include "../common/process.hpp"
#include "daemon.hpp"

namespace {

constexpr const char* usual_config = "/data/zk/cuzk.toml";

/// Calls `use(value)` if the flag was given, and puts the flag's name in front of what that throws.
template <class Use>
void apply(const CLI::App& app, const char* flag, Use use) try {
  if (app.count(flag) == 0) return;
  const auto value = app.get_option(flag)->as<std::string>();
  if (value.empty()) throw grothkit::InputError("it must not be empty");
  use(value);
} catch (const grothkit::InputError& error) {
  throw grothkit::InputError(fmt::format("{}: {}", flag, error.what()));
}

int run(int argc, char** argv) {
  CLI::App app{"Makes Filecoin's proofs for Curio, in place of cuzk. A flag overrides the file of settings."};
  app.set_version_flag("-V,--version", GROTHKIT_VERSION);
  std::string config = usual_config;
  app.add_option("-c,--config", config, "The file of settings; only the usual one may be absent")
      ->capture_default_str();
  app.add_option("-l,--listen", "ADDRESS:PORT or unix:///PATH");
  app.add_option("--log-level", "trace, debug, info, warn, error or off");
  app.add_option("--backend", "Where to prove")->check(CLI::IsMember({"auto", "cpu", "cuda"}));
  app.add_option("--memory-budget", "The most memory to use on each card, such as 15GiB");
  bool test_parameters = false;
  app.add_flag("--test-parameters", test_parameters,
               "Accept keys that are not the network's, whose proofs the chain rejects");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? apps::success : apps::bad_input;
  }

  const bool has_file = config != usual_config || std::filesystem::exists(config);
  cuzk::Settings settings = has_file ? cuzk::read_settings(config) : cuzk::Settings{};
  apply(app, "--listen", [&](const std::string& text) { settings.listen = text; });
  apply(app, "--log-level", [&](const std::string& text) { settings.level = cuzk::level_called(text); });
  apply(app, "--backend", [&](const std::string& text) { settings.backend = text; });
  apply(app, "--memory-budget", [&](const std::string& text) { settings.memory_budget = cuzk::budget_from(text); });
  settings.test_parameters |= test_parameters;

  (void)std::signal(SIGPIPE, SIG_IGN);
  return cuzk::run_daemon(settings);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    apps::prepare_process();
    return run(argc, argv);
  } catch (const std::exception& error) {
    (void)std::fprintf(stderr, "error: %s\n", error.what());
    return dynamic_cast<const grothkit::InputError*>(&error) != nullptr ? apps::bad_input : apps::failure;
  }
}
