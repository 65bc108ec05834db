// The readers of witness generators, their inputs and their symbols, and the interpreter, for the sanitizers to see.

#include <grothkit/circom/witness_generator.hpp>

#include "parsers.hpp"

namespace fuzz {

std::string circom_meaning(std::string_view bytes) {
  using namespace grothkit;
  const auto file = InputFile::from_memory(bytes, "sample");
  std::string text;
  if (file_kind(file) == FileKind::json) {
    for (const auto& [name, values] : detail::InputReader<nlohmann::json>::read(file, Bn254::Fr::modulus)) {
      text += name;
      for (const BigInt<4>& value : values) text += ' ' + value.to_string();
    }
  } else if (!bytes.empty() && bytes[0] >= '0' && bytes[0] <= '9') {
    for_each_symbol(file, [&](std::optional<std::size_t> wire, std::string_view name) {
      text += fmt::format("{} {}\n", wire.value_or(0), name);
    });
  } else {
    try {
      const WitnessGenerator generator{file, {.memory_limit = 4_MiB, .time_limit = std::chrono::milliseconds{10}}};
      const std::string wtns = generator.wtns(InputFile::from_memory(R"({"a": 3, "b": 11})", "sample"),
                                              [&](std::string_view line) { text += line; });
      text += wtns;
    } catch (const UnsatisfiedError& error) {
      return error.what();
    } catch (const ResourceError& error) {
      return error.what();
    }
  }
  return text;
}

}  // namespace fuzz
