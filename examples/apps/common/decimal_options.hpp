#pragma once

// CLI11 reads 010 as eight, and scripts pad numbers with zeros.

#include <CLI/CLI.hpp>
#include <string>

namespace apps {

/// Makes the whole numbers of `command` and its subcommands decimal. Call it once all options are added.
inline void read_padded_numbers_as_decimal(CLI::App& command) {
  const auto unpadded = [](std::string text) {
    while (text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9') text.erase(0, 1);
    return text;
  };
  for (CLI::Option* option : command.get_options()) {
    const std::string type = option->get_type_name();
    if (type.starts_with("INT") || type.starts_with("UINT")) option->transform(unpadded);
  }
  for (CLI::App* subcommand : command.get_subcommands([](CLI::App* /*any*/) { return true; }))
    read_padded_numbers_as_decimal(*subcommand);
}

}  // namespace apps
