#pragma once

// What cuzk's clients call the kinds of proof and the circuits.

#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <grothkit/filecoin/circuit.hpp>
#include <string>
#include <string_view>

namespace cuzk {

namespace fc = grothkit::filecoin;

inline constexpr std::array all_kinds{fc::Kind::porep, fc::Kind::winning, fc::Kind::window, fc::Kind::update};

constexpr std::string_view label_of(fc::Kind kind) {
  constexpr std::string_view names[] = {"porep-c2", "winning-post", "window-post", "snap-update"};
  return names[static_cast<std::size_t>(kind)];
}

/// Such as "porep-32g". cuzk has ids for the two large sizes only, and the others follow their pattern.
inline std::string id_of(fc::Circuit circuit) {
  constexpr std::string_view kinds[] = {"porep", "winning", "wpost", "snap"};
  constexpr std::string_view sizes[] = {"2k", "8m", "512m", "32g", "64g"};
  return fmt::format("{}-{}", kinds[static_cast<std::size_t>(circuit.kind)],
                     sizes[static_cast<std::size_t>(circuit.size)]);
}

/// From an id, or from the name that the `grothkit` command uses. Throws `InputError` for any other text.
inline fc::Circuit circuit_called(std::string_view text) {
  for (const fc::Circuit circuit : fc::Circuit::all()) {
    if (id_of(circuit) == text || circuit.name() == text) return circuit;
  }
  throw grothkit::InputError(fmt::format(
      "\"{}\" is no circuit; an id joins porep, snap, wpost or winning with 2k, 8m, 512m, 32g or 64g, as in "
      "porep-32g",
      grothkit::printable(text.substr(0, 40))));
}

/// Spells out every byte beyond ASCII. A message may quote a piece of a request, and protobuf and JSON refuse a string
/// that is not UTF-8.
inline std::string ascii(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    result += byte < 0x80 ? std::string{c} : fmt::format("\\x{:02x}", byte);
  }
  return result;
}

}  // namespace cuzk
