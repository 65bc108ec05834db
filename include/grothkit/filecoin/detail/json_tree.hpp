#pragma once

// A parsed JSON text. A C1 output spells eleven million bytes as numbers, in lists of 32, so such a list is one value
// here.

#include <fmt/format.h>

#include <boost/json/basic_parser_impl.hpp>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/text.hpp>
#include <grothkit/filecoin/circuit.hpp>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace grothkit::filecoin::detail {

struct Json {
  /// `other` is a boolean, or a number that is negative, not whole or beyond 64 bits.
  enum class Type { null, number, text, bytes32, list, object, other };

  Type type = Type::null;
  std::string key{};  ///< in the object that holds it
  std::uint64_t number = 0;
  Bytes32 bytes{};
  std::string text{};
  std::vector<Json> items{};

  /// Null if this is no object, or has no such member.
  const Json* find(std::string_view name) const {
    for (const Json& item : items) {
      if (type == Type::object && item.key == name) return &item;
    }
    return nullptr;
  }
};

/// The handler of Boost.JSON's parser.
class JsonBuilder {
  using Code = boost::system::error_code;
  using Text = boost::json::string_view;

 public:
  static constexpr std::size_t max_object_size = 64, max_key_size = 256;
  static constexpr std::size_t max_array_size = std::numeric_limits<std::size_t>::max(),
                               max_string_size = max_array_size;
  /// Twice what the largest job has.
  static constexpr std::size_t most_values = std::size_t{1} << 20;

  Json root;

  static bool on_document_begin(Code& /*code*/) { return true; }
  static bool on_document_end(Code& /*code*/) { return true; }
  static bool on_number_part(Text /*part*/, Code& /*code*/) { return true; }
  static bool on_comment_part(Text /*part*/, Code& /*code*/) { return true; }
  static bool on_comment(Text /*part*/, Code& /*code*/) { return true; }
  bool on_null(Code& /*code*/) { return add({}); }
  bool on_bool(bool /*value*/, Code& /*code*/) { return add({.type = Json::Type::other}); }
  bool on_double(double /*value*/, Text /*text*/, Code& /*code*/) { return add({.type = Json::Type::other}); }
  bool on_object_begin(Code& /*code*/) { return open(Json::Type::object); }
  bool on_array_begin(Code& /*code*/) { return open(Json::Type::list); }

  bool on_int64(std::int64_t value, Text text, Code& code) {
    return value < 0 ? add({.type = Json::Type::other}) : on_uint64(static_cast<std::uint64_t>(value), text, code);
  }

  bool on_uint64(std::uint64_t value, Text /*text*/, Code& /*code*/) {
    if (!only_bytes_ || value > 255 || byte_count_ == 32) return add({.type = Json::Type::number, .number = value});
    open_.back()->bytes[byte_count_++] = static_cast<std::uint8_t>(value);
    return true;
  }

  bool on_string_part(Text part, std::size_t /*size*/, Code& /*code*/) { return append(text_, part); }
  bool on_string(Text part, std::size_t /*size*/, Code& /*code*/) {
    return append(text_, part) && add({.type = Json::Type::text, .text = std::exchange(text_, {})});
  }

  bool on_key_part(Text part, std::size_t /*size*/, Code& /*code*/) { return append(key_, part); }

  // Parsers differ on which of two values wins, so one file could be two jobs.
  bool on_key(Text part, std::size_t /*size*/, Code& /*code*/) {
    append(key_, part);
    if (open_.back()->find(key_) == nullptr) return true;
    throw InputError(fmt::format("the key {} appears twice in one object", grothkit::detail::excerpt(key_)));
  }

  bool on_object_end(std::size_t /*size*/, Code& /*code*/) { return close(); }
  bool on_array_end(std::size_t /*size*/, Code& /*code*/) {
    if (only_bytes_ && byte_count_ == 32) {
      open_.back()->type = Json::Type::bytes32;
      only_bytes_ = false;
    }
    return close();
  }

 private:
  static bool append(std::string& text, Text part) {
    text.append(part.data(), part.size());
    return true;
  }

  /// The innermost list is not one of 32 bytes after all, so the numbers that it has had become values.
  void spell_out() {
    if (!std::exchange(only_bytes_, false)) return;
    for (std::size_t i = 0; i < byte_count_; ++i) add({.type = Json::Type::number, .number = open_.back()->bytes[i]});
  }

  bool add(Json value) {
    spell_out();
    if (++values_ > most_values) throw InputError(fmt::format("its JSON has more than {} values", most_values));
    value.key = std::exchange(key_, {});
    last_ = &(open_.empty() ? root = std::move(value) : open_.back()->items.emplace_back(std::move(value)));
    return true;
  }

  bool open(Json::Type type) {
    add({.type = type});
    open_.push_back(last_);
    only_bytes_ = type == Json::Type::list;
    byte_count_ = 0;
    return true;
  }

  bool close() {
    spell_out();
    open_.pop_back();
    return true;
  }

  std::vector<Json*> open_;  // only the innermost grows, so none of them moves
  Json* last_ = nullptr;
  std::string key_, text_;
  bool only_bytes_ = false;
  std::size_t byte_count_ = 0, values_ = 0;
};

/// `what` names the text in an error, which quotes none of its values.
inline Json parse_json(std::string_view text, std::string_view what) {
  boost::json::basic_parser<JsonBuilder> parser{boost::json::parse_options{}};
  boost::system::error_code code;
  const std::size_t used = parser.write_some(false, text.data(), text.size(), code);
  if (code == boost::json::error::incomplete)
    throw InputError(fmt::format("{} is cut off: its JSON has not ended after {} bytes", what, text.size()));
  if (code || used != text.size())
    throw InputError(fmt::format("{} is not valid JSON: {} near byte {}", what,
                                 code ? code.message() : "more text follows its end", used));
  return std::move(parser.handler().root);
}

}  // namespace grothkit::filecoin::detail
