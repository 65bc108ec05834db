#include "generator.hpp"

#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <grothkit/circom/witness_generator.hpp>
#include <memory>
#include <optional>
#include <system_error>

namespace apps {

// circom writes NAME.sym beside the folder NAME_js, which holds NAME.wasm.
std::string symbols_path(const GeneratorArguments& arguments) {
  namespace fs = std::filesystem;
  if (!arguments.symbols.empty() || arguments.wasm.empty()) return arguments.symbols;
  const fs::path wasm = arguments.wasm, name = wasm.filename().replace_extension(".sym");
  for (const fs::path& place : {wasm.parent_path() / name, wasm.parent_path() / ".." / name}) {
    std::error_code ignored;
    if (fs::is_regular_file(place, ignored) && ::access(place.c_str(), R_OK) == 0) return place;
  }
  return "";
}

namespace {

/// Its errors may reach a service's clients, so they leave out its folder.
std::optional<grothkit::InputFile> symbols_of(const GeneratorArguments& arguments) {
  const std::filesystem::path path = symbols_path(arguments);
  if (path.empty()) return std::nullopt;
  return grothkit::InputFile::named(path, path.filename().native());
}

}  // namespace

Generator::Generator(const GeneratorArguments& arguments) {
  grothkit::GeneratorOptions options{.time_limit = std::chrono::duration<double>{arguments.seconds},
                                     .symbols = symbols_of(arguments)};
  options.memory_limit = arguments.memory.value_or(options.memory_limit);
  const auto own = std::make_shared<const grothkit::WitnessGenerator>(arguments.wasm, std::move(options));
  prime = own->prime();
  wires = own->wires();
  has_native_field = own->has_native_field();
  wtns = [own](const grothkit::InputFile& input, const grothkit::WitnessGenerator::Log& log) {
    return own->wtns(input, log);
  };
}

std::string generate_witness(Run& run, const GeneratorArguments& arguments, const std::string& path) {
  const Generator generator = run.timed("read generator", [&] { return Generator{arguments}; });
  if (!generator.has_native_field) run.note(slow_generator_note);
  return run.timed("generate witness", [&] {
    return generator.wtns(path, [&](std::string_view line) { run.note(grothkit::printable(line)); });
  });
}

}  // namespace apps
