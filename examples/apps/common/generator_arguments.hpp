#pragma once

// The settings of a circom witness generator.

#include <cstddef>
#include <optional>
#include <string>

namespace apps {

struct GeneratorArguments {
  std::string wasm{}, symbols{};
  double seconds = 600;
  std::optional<std::size_t> memory{};
};

}  // namespace apps
