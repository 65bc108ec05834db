#pragma once

// Readers and writers of the two encodings that Rust's serde gives vanilla proofs. They share one interface, so that
// schema.hpp describes each structure once:
//
//   value(x)                      an element, 32 bytes, or an integer of x's width
//   null()                        a value that holds nothing
//   record(body), member(name, body)
//   list(count, body(i))          of exactly `count` items
//   variant(number, name, body)   the one case of an enumeration that may stand here

#include <fmt/format.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <grothkit/filecoin/detail/crypto.hpp>
#include <grothkit/filecoin/detail/json_tree.hpp>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace grothkit::filecoin::detail {

/// What both readers do: keep track of their place, for errors, and check counts and elements.
template <class Derived>
class Reader {
 public:
  explicit Reader(std::string what) : what_(std::move(what)) {}

  [[noreturn]] void fail(std::string_view problem) const {
    std::string place;
    for (const Step& step : steps_)
      place += step.name.empty() ? fmt::format("[{}]", step.index) : fmt::format(".{}", step.name);
    throw InputError(
        fmt::format("{}{}{} {}", what_, place.empty() ? "" : ": ", place.substr(place.empty() ? 0 : 1), problem));
  }

  void element(Fr& out) {
    Bytes32 bytes{};
    static_cast<Derived*>(this)->value(bytes);
    const std::optional<Fr> found = element_of(bytes);
    if (!found) fail("is not below the field's prime r");
    out = *found;
  }

 protected:
  struct Step {
    std::string_view name;
    std::size_t index = 0;
  };

  template <class Body>
  void at(Step step, Body body) {
    steps_.push_back(step);
    body();
    steps_.pop_back();
  }

  void require_count(std::uint64_t found, std::size_t count) const {
    if (found != count) fail(fmt::format("has {} items, but this type of proof has {}", found, count));
  }

 private:
  std::string what_;
  std::vector<Step> steps_;
};

class JsonReader : public Reader<JsonReader> {
 public:
  JsonReader(const Json& root, std::string what) : Reader(std::move(what)), node_(&root) {}

  const Json& node() const noexcept { return *node_; }

  void value(Fr& out) { element(out); }
  void value(Bytes32& out) { out = require(Json::Type::bytes32, "must be a list of 32 numbers from 0 to 255").bytes; }

  template <std::unsigned_integral T>
  void value(T& out) {
    if (node_->type != Json::Type::number || node_->number > std::numeric_limits<T>::max())
      fail(fmt::format("must be a whole number from 0 to {}", std::numeric_limits<T>::max()));
    out = static_cast<T>(node_->number);
  }

  const std::string& text() const { return require(Json::Type::text, "must be a string").text; }
  static void null(std::string_view /*name*/) {}

  template <class Body>
  void record(Body body) {
    require(Json::Type::object, "must be an object");
    body();
  }

  template <class Body>
  void member(std::string_view name, Body body) {
    const Json* const found = node_->find(name);
    if (found == nullptr) fail(fmt::format("lacks {}", name));
    descend(*found, {name}, body);
  }

  template <class Body>
  void list(std::size_t count, Body body) {
    require_count(require(Json::Type::list, "must be a list").items.size(), count);
    for (std::size_t i = 0; i < count; ++i) descend(node_->items[i], {{}, i}, [&] { body(i); });
  }

  template <class Body>
  void variant(std::uint32_t /*number*/, std::string_view name, Body body) {
    if (node_->items.size() != 1 || node_->find(name) == nullptr)
      fail(fmt::format("must hold just {}, for this sector size", name));
    member(name, body);
  }

 private:
  const Json& require(Json::Type type, const char* otherwise) const {
    if (node_->type != type) fail(otherwise);
    return *node_;
  }

  template <class Body>
  void descend(const Json& child, Step step, Body body) {
    const Json* const parent = std::exchange(node_, &child);
    at(step, body);
    node_ = parent;
  }

  const Json* node_;
};

class BincodeReader : public Reader<BincodeReader> {
 public:
  BincodeReader(std::string_view bytes, std::string what) : Reader(std::move(what)), rest_(bytes) {}

  void value(Fr& out) { element(out); }

  template <class T>
    requires std::unsigned_integral<T> || std::same_as<T, Bytes32>
  void value(T& out) {
    if (rest_.size() < sizeof out) fail("is cut off");
    rest_.copy(reinterpret_cast<char*>(&out), sizeof out);
    rest_.remove_prefix(sizeof out);
  }

  template <class Body>
  static void record(Body body) {
    body();
  }

  template <class Body>
  void member(std::string_view name, Body body) {
    at({name}, body);
  }

  template <class Body>
  void list(std::size_t count, Body body) {
    std::uint64_t found = 0;
    value(found);
    require_count(found, count);
    for (std::size_t i = 0; i < count; ++i) at({{}, i}, [&] { body(i); });
  }

  template <class Body>
  void variant(std::uint32_t number, std::string_view name, Body body) {
    std::uint32_t found = 0;
    value(found);
    if (found != number) fail(fmt::format("must be of the form {}, for this sector size", name));
    body();
  }

  void finish() const {
    if (!rest_.empty()) fail(fmt::format("has {} bytes after its end", rest_.size()));
  }

 private:
  std::string_view rest_;
};

/// The names that it is given need no escapes.
class JsonWriter {
 public:
  std::string out;

  void value(const Fr& element) { value(bytes_of(element)); }
  void value(std::unsigned_integral auto number) { out += fmt::format_int{number}.c_str(); }
  void value(const Bytes32& bytes) {
    list(bytes.size(), [&](std::size_t i) { value(unsigned{bytes[i]}); });
  }

  void null(std::string_view name) {
    member(name, [&] { out += "null"; });
  }

  template <class Body>
  void record(Body body) {
    out += '{';
    body();
    out += '}';
  }

  template <class Body>
  void member(std::string_view name, Body body) {
    out.append(out.back() == '{' ? "\"" : ",\"").append(name).append("\":");
    body();
  }

  template <class Body>
  void list(std::size_t count, Body body) {
    out += '[';
    for (std::size_t i = 0; i < count; ++i) {
      if (i != 0) out += ',';
      body(i);
    }
    out += ']';
  }

  template <class Body>
  void variant(std::uint32_t /*number*/, std::string_view name, Body body) {
    record([&] { member(name, body); });
  }
};

class BincodeWriter {
 public:
  Message out;

  void value(const auto& plain) { out.add(plain); }

  template <class Body>
  static void record(Body body) {
    body();
  }

  template <class Body>
  static void member(std::string_view /*name*/, Body body) {
    body();
  }

  template <class Body>
  void list(std::size_t count, Body body) {
    value(std::uint64_t{count});
    for (std::size_t i = 0; i < count; ++i) body(i);
  }

  template <class Body>
  void variant(std::uint32_t number, std::string_view /*name*/, Body body) {
    value(number);
    body();
  }
};

}  // namespace grothkit::filecoin::detail
