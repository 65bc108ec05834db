#pragma once

// circom's .sym files, which name the signals, and the errors that those names make readable.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <grothkit/io/detail/text_file.hpp>
#include <grothkit/io/file_kind.hpp>
#include <grothkit/r1cs/r1cs.hpp>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace grothkit {

/// Calls `visit(wire, name)` for each signal. One that the compiler has simplified away has no wire.
inline void for_each_symbol(const InputFile& file,
                            const std::function<void(std::optional<std::size_t>, std::string_view)>& visit) {
  if (file.size() == 0 || file_kind(file) != FileKind::unknown)
    file.fail(fmt::format("expected circom's .sym file but found {}", describe_content(file)));
  const std::string text = detail::read_text(file);
  std::size_t number = 1;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1, ++number) {
    end = std::min(text.find_first_of("\r\n", start), text.size());
    std::string_view line = std::string_view{text}.substr(start, end - start);
    if (text.compare(end, 2, "\r\n") == 0) ++end;
    line = line.substr(0, line.find_last_not_of(" \t") + 1);
    if (line.empty()) continue;
    std::int64_t fields[3]{};
    for (std::int64_t& field : fields) {
      const std::size_t comma = line.find(',');
      const std::string_view digits = line.substr(0, comma);
      const auto read = std::from_chars(digits.data(), digits.data() + digits.size(), field);
      if (comma == std::string_view::npos || read.ec != std::errc{} || read.ptr != digits.data() + digits.size())
        file.fail(fmt::format("line {} is not as in circom's .sym files: signal,wire,component,name", number));
      line.remove_prefix(comma + 1);
    }
    visit(fields[1] < 0 ? std::nullopt : std::optional{static_cast<std::size_t>(fields[1])}, line);
  }
}

namespace detail {

/// The wires of each side of a constraint, as "A has main.a; B has main.b; C has main.c".
inline std::string name_wires(const InputFile& symbols, const std::vector<std::size_t> (&sides)[3]) {
  constexpr std::size_t most_names = 8;
  std::map<std::size_t, std::string> names;
  for (const auto& side : sides) {
    for (const std::size_t wire : side) names.try_emplace(wire, wire == 0 ? "a constant" : "");
  }
  for_each_symbol(symbols, [&](std::optional<std::size_t> wire, std::string_view name) {
    const auto found = wire ? names.find(*wire) : names.end();
    if (found != names.end() && found->second.empty()) found->second = printable(name);
  });
  std::string text;
  for (std::size_t k = 0; k < 3; ++k) {
    if (sides[k].empty()) continue;
    text += fmt::format("{}{} has ", text.empty() ? "" : "; ", "ABC"[k]);
    for (std::size_t i = 0; i < std::min(sides[k].size(), most_names); ++i) {
      const std::string& name = names[sides[k][i]];
      text += (i == 0 ? "" : ", ") + (name.empty() ? fmt::format("wire {}", sides[k][i]) : name);
    }
    if (sides[k].size() > most_names) text += fmt::format(" and {} more", sides[k].size() - most_names);
  }
  return text;
}

}  // namespace detail

/// The signals of constraint `row`, A * B = C, side by side.
template <Prime F>
std::string describe_constraint(const R1cs<F>& r1cs, std::size_t row, const InputFile& symbols) {
  if (row >= r1cs.constraints())
    throw InputError(fmt::format("there is no constraint {} among {}", row, r1cs.constraints()));
  std::vector<std::size_t> sides[3];
  const SparseMatrix<F>* const matrices[] = {&r1cs.a, &r1cs.b, &r1cs.c};
  for (std::size_t k = 0; k < 3; ++k) {
    for (const MatrixTerm& term : matrices[k]->row(row)) sides[k].push_back(term.wire);
  }
  return detail::name_wires(symbols, sides);
}

/// As the `check_witness` that takes no symbols. Given some, its `UnsatisfiedError` also names the signals.
template <Prime F, class Values>
  requires requires(const R1cs<F>& r1cs, const Values& witness) { check_witness(r1cs, witness); }
void check_witness(const R1cs<F>& r1cs, const Values& witness, const std::optional<InputFile>& symbols,
                   const Workers& workers) {
  try {
    check_witness(r1cs, witness, workers);
  } catch (const UnsatisfiedError& error) {
    if (!symbols) throw;
    WitnessView<F> view;
    if constexpr (std::same_as<Values, Witness<F>>) {
      view = witness.view();
    } else {
      view = {witness.data(), witness.size()};
    }
    const std::size_t row = detail::first_unsatisfied<F>(r1cs, view, workers).value_or(0);
    throw UnsatisfiedError(fmt::format("{}: in A * B = C, {}", error.what(), describe_constraint(r1cs, row, *symbols)));
  }
}

}  // namespace grothkit
