#pragma once

// Parses a JSON file within fixed limits, and keeps its numbers exact.

#include <fmt/format.h>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <grothkit/io/detail/text_file.hpp>
#include <grothkit/io/file_kind.hpp>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace grothkit::detail {

/// Builds a document in which every number is the string that the file spelt, so none passes through a double.
/// Its errors give a place and never quote the file, which may hold private inputs.
template <class Json>
class ExactJsonBuilder {
 public:
  static constexpr std::size_t deepest = 64;
  /// A value takes about 64 bytes here, however short its text. A verifying key reaches `longest_json` first.
  static constexpr std::size_t most_values = std::size_t{1} << 23;

  ExactJsonBuilder(const InputFile& file, std::string_view text, Json& root, bool quotes_keys)
      : file_(file), text_(text), next_(&root), quotes_keys_(quotes_keys) {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(typename Json::number_integer_t value) { return add(std::to_string(value)); }
  bool number_unsigned(typename Json::number_unsigned_t value) { return add(std::to_string(value)); }
  bool number_float(long double /*rounded*/, const std::string& text) { return add(text); }
  bool string(std::string& text) { return add(std::move(text)); }
  static bool binary(typename Json::binary_t& /*never in text*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(Json::object()); }
  bool start_array(std::size_t /*size*/) { return open(Json::array()); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  // Parsers differ on which of two values wins, so one file could show two programs different proofs.
  bool key(std::string& name) {
    if (open_.back()->contains(name))
      file_.fail(fmt::format("{} appears twice in one object", quotes_keys_ ? excerpt(name) : "a key"));
    next_ = &(*open_.back())[name];
    return true;
  }

  /// `position` counts the bytes read, the offending one included.
  bool parse_error(std::size_t position, const std::string& /*token*/, const typename Json::exception& error) {
    constexpr int number_overflow = 406;
    if (error.id == number_overflow) file_.fail("it holds a bare number that is too large: the limit is 4,932 digits");
    if (position > text_.size()) file_.fail("it is not valid JSON: it ends too early");
    const std::string_view before = text_.substr(0, position - 1);
    file_.fail(fmt::format("it is not valid JSON: there is an error at line {}, column {}",
                           std::ranges::count(before, '\n') + 1, position - (before.rfind('\n') + 1)));
  }

 private:
  bool add(Json value) {
    if (++values_ > most_values) file_.fail(fmt::format("its JSON has more than {} values", most_values));
    if (!open_.empty() && open_.back()->is_array()) next_ = &open_.back()->emplace_back();
    *next_ = std::move(value);
    return true;
  }

  bool open(Json empty) {
    if (open_.size() == deepest) file_.fail(fmt::format("its JSON is nested more than {} deep", deepest));
    add(std::move(empty));
    open_.push_back(next_);
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  const InputFile& file_;
  std::string_view text_;
  Json* next_;
  bool quotes_keys_;
  std::vector<Json*> open_;
  std::size_t values_ = 0;
};

/// `expected` names what the caller wants, for when the file is something else. This and all that calls it are
/// templates, because the parser takes seconds to compile, and a file that reads no JSON should not pay for it.
/// `quotes_keys` is for a file whose keys are no secret.
template <std::same_as<nlohmann::json> Json>
Json parse_json(const InputFile& file, std::string_view expected, bool quotes_keys = false) {
  require_kind(file, FileKind::json, expected);
  if (file.size() > longest_json)
    file.fail(
        fmt::format("it has {}, and JSON files may have {}", format_bytes(file.size()), format_bytes(longest_json)));
  std::string text = read_text(file);
  // rapidsnark 0.0.7 writes its whole buffer, zeros and all.
  text.erase(text.find_last_not_of(std::string_view{" \t\r\n\0", 5}) + 1);
  if (text.find('\0') != std::string::npos)
    file.fail("it is not valid JSON: it holds a zero byte");  // the parser stops there
  Json root;
  ExactJsonBuilder<Json> builder{file, text, root, quotes_keys};
  // The parser refuses a number that its floating type cannot hold, and a double ends at 308 digits.
  using WideJson = nlohmann::basic_json<std::map, std::vector, typename Json::string_t, bool, std::int64_t,
                                        std::uint64_t, long double>;
  WideJson::sax_parse(text, &builder);
  return root;
}

}  // namespace grothkit::detail
