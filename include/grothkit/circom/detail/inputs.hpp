#pragma once

// circom's input.json, as lists of numbers under the names that a generator knows.

#include <fmt/format.h>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <grothkit/core/bigint.hpp>
#include <grothkit/io/detail/json_document.hpp>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace grothkit::detail {

/// Each list is flat, row by row. The leaves of a bus have names such as `p[0].x`.
using CircuitInputs = std::map<std::string, std::vector<BigInt<4>>, std::less<>>;

/// A whole number of any size modulo `prime`, as JavaScript's BigInt reads it: decimal, or after 0x, 0o or 0b.
inline std::optional<BigInt<4>> reduced_number(std::string_view text, const BigInt<4>& prime) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const char mark = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '0';
  const std::size_t base = mark == 'x' ? 16 : mark == 'o' ? 8 : mark == 'b' ? 2 : 10;
  if (base != 10) text.remove_prefix(2);
  if (text.empty()) return std::nullopt;
  const BigInt<5> p = prime.resized<5>();
  BigInt<5> value;
  for (const char c : text) {
    std::uint64_t carry = std::string_view{"0123456789abcdef"}.find(c >= 'A' ? static_cast<char>(c | 0x20) : c);
    if (carry >= base) return std::nullopt;
    for (std::uint64_t& limb : value.limbs) limb = multiply_add(limb, base, 0, carry);
    while (value >= p) value.subtract(p);
  }
  return (negative && !value.is_zero() ? p - value : value).resized<4>();
}

/// Its errors name signals, and never quote a value.
template <std::same_as<nlohmann::json> Json>
class InputReader {
 public:
  static CircuitInputs read(const InputFile& file, const BigInt<4>& prime) {
    const Json root = parse_json<Json>(file, "the circuit's inputs in JSON", true);
    if (!root.is_object()) file.fail("the inputs must be a JSON object, with a member for each input signal");
    InputReader reader{file, prime};
    reader.add("", root);
    // A bus that is given both whole and by a part of it.
    for (const auto& input : reader.inputs_) {
      const std::string_view name = input.first;
      for (std::size_t end = 0; (end = name.find_first_of(".[", end + 1)) != std::string_view::npos;) {
        if (reader.inputs_.contains(name.substr(0, end))) reader.refuse_repeat(name);
      }
    }
    return std::move(reader.inputs_);
  }

 private:
  static constexpr std::size_t longest_name = 1024;

  InputReader(const InputFile& file, const BigInt<4>& prime) : file_(file), prime_(prime) {}

  [[noreturn]] void refuse_repeat(std::string_view name) const {
    file_.fail(fmt::format("the input \"{}\" is given twice", printable(name)));
  }

  void add(const std::string& name, const Json& value) {
    if (name.size() > longest_name)
      file_.fail(fmt::format("the name {} has more than {} bytes", excerpt(name), longest_name));
    const Json* leaf = &value;
    while (leaf->is_array() && !leaf->empty()) leaf = &leaf->front();
    if (value.is_object()) {
      for (auto member = value.begin(); member != value.end(); ++member)
        add(name.empty() ? member.key() : name + '.' + member.key(), member.value());
    } else if (leaf->is_object()) {
      for (std::size_t i = 0; i < value.size(); ++i) add(fmt::format("{}[{}]", name, i), value[i]);
    } else {
      const auto [place, is_new] = inputs_.try_emplace(name);
      if (!is_new) refuse_repeat(name);
      flatten(name, value, place->second);
    }
  }

  void flatten(const std::string& name, const Json& value, std::vector<BigInt<4>>& list) const {
    if (value.is_array()) {
      for (const Json& each : value) flatten(name, each, list);
    } else if (value.is_boolean()) {
      list.push_back({{value.template get<bool>() ? 1U : 0U}});
    } else {
      const auto number =
          value.is_string() ? reduced_number(value.template get_ref<const std::string&>(), prime_) : std::nullopt;
      if (!number)
        file_.fail(fmt::format("value {} of the input \"{}\" must be a whole number, in decimal or 0x, 0o or 0b digits",
                               list.size(), printable(name)));
      list.push_back(*number);
    }
  }

  const InputFile& file_;
  BigInt<4> prime_;
  CircuitInputs inputs_;
};

}  // namespace grothkit::detail
