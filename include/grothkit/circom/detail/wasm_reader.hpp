#pragma once

// Reads the sections of a WebAssembly module. It takes what circom writes: version 1 with integers only, one memory,
// one table, and the imports of a witness generator.

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/circom/detail/translator.hpp>
#include <grothkit/io/file_kind.hpp>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace grothkit::detail::wasm {

struct Module {
  Program program;
  std::optional<Elements> field;  ///< if it replaces the module's own
};

class Reader {
 public:
  static Module read(const InputFile& file, bool replace_field) {
    if (file.head(4) != std::string_view{"\0asm", 4})
      file.fail(fmt::format("expected circom's .wasm witness generator but found {}", describe_content(file)));
    if (file.size() > longest)
      file.fail(fmt::format("it has {}, and a module may have {}", format_bytes(file.size()), format_bytes(longest)));
    const std::string whole = file.head(file.size());
    Bytes bytes{file, whole, 0};
    if (bytes.take(8).substr(4) != std::string_view{"\1\0\0\0", 4}) bytes.foreign("a version other than 1");
    Reader reader;
    for (std::uint8_t last = 0; !bytes.empty();) {
      const std::uint8_t id = bytes.byte();
      Bytes section = bytes.part();
      if (id == 0) continue;  // names and other notes
      if (id <= last) section.damaged("its sections are out of order");
      last = id;
      const std::uint32_t count = section.count();
      if (count > most_items) section.foreign(fmt::format("a section with more than {} items", most_items));
      for (std::uint32_t i = 0; i < count; ++i) reader.read_item(id, section);
      if (!section.empty()) section.damaged("a section goes on after its end");
    }
    if (reader.program_.imports.size() + reader.bodies_.size() != reader.program_.functions.size())
      bytes.damaged("its functions and their bodies differ in number");
    if (!reader.has_memory_) bytes.foreign("no memory");
    return reader.translate(replace_field);
  }

 private:
  // The limits of browsers and Node.
  static constexpr std::size_t longest = 1_GiB, most_items = 1'000'000;

  void read_item(std::uint8_t section, Bytes& bytes) {
    switch (section) {
      case 1:
        return read_signature(bytes);
      case 2:
        return read_import(bytes);
      case 3:
        return declare_function(bytes);
      case 4:
        return read_table(bytes);
      case 5:
        return read_memory(bytes);
      case 7:
        return read_export(bytes);
      case 9:
        return read_entries(bytes);
      case 10:
        return bodies_.push_back(bytes.part());
      case 11:
        return read_data(bytes);
      default:
        bytes.foreign(fmt::format("a section of type {}", section));
    }
  }

  void read_signature(Bytes& bytes) {
    if (bytes.byte() != 0x60) bytes.foreign("a type that is not a function's");
    const auto types = [&](std::size_t most) {
      const std::uint32_t count = bytes.count();
      if (count > most) bytes.foreign("a function with too many parameters or results");
      std::string list(count, i32);
      for (char& type : list) type = Translator::read_type(bytes);
      return list;
    };
    program_.signatures.push_back({types(most_parameters), types(1)});
  }

  void declare_function(Bytes& bytes) {
    const std::uint32_t signature = bytes.number();
    if (signature >= program_.signatures.size()) bytes.damaged("a function has no such type");
    program_.functions.push_back({signature});
  }

  void read_import(Bytes& bytes) {
    constexpr std::string_view names[] = {"exceptionHandler", "printErrorMessage", "writeBufferMessage",
                                          "showSharedRWMemory"};
    const std::string_view source = bytes.name(), name = bytes.name();
    const auto* const known = std::find(std::begin(names), std::end(names), name);
    if (source != "runtime" || known == std::end(names) || bytes.byte() != 0)
      bytes.foreign(fmt::format("the import {} from {}", excerpt(name), excerpt(source)));
    declare_function(bytes);
    if (program_.signatures[program_.functions.back().signature] != Signature{known == names ? "i" : "", ""})
      bytes.foreign(fmt::format("another type for {}", name));
    program_.imports.push_back(static_cast<Import>(known - names));
  }

  /// Returns the size at the start, and lowers `limit` to the one that is declared.
  static std::size_t read_sizes(Bytes& bytes, std::size_t& limit) {
    const std::uint8_t has_limit = bytes.byte();
    if (has_limit > 1) bytes.foreign("a shared or 64-bit memory or table");
    const std::size_t size = bytes.number();
    if (has_limit == 1) limit = std::min<std::size_t>(limit, bytes.number());
    if (size > limit) bytes.damaged("its memory or table is too large");
    return size;
  }

  void read_table(Bytes& bytes) {
    if (bytes.byte() != 0x70 || std::exchange(has_table_, true)) bytes.foreign("a second kind of table");
    std::size_t limit = most_items;
    program_.table.assign(read_sizes(bytes, limit), no_function);
  }

  void read_memory(Bytes& bytes) {
    if (std::exchange(has_memory_, true)) bytes.foreign("a second memory");
    program_.pages = read_sizes(bytes, program_.page_limit);
  }

  std::uint32_t read_function(Bytes& bytes) const {
    const std::uint32_t index = bytes.number();
    if (index < program_.imports.size() || index >= program_.functions.size())
      bytes.damaged("it names a function that it does not define");
    return index;
  }

  void read_export(Bytes& bytes) {
    const std::string_view name = bytes.name();
    if (bytes.byte() != 0) return (void)bytes.number();
    if (!program_.exports.emplace(name, read_function(bytes)).second) bytes.damaged("it exports a name twice");
  }

  /// Where a segment goes in memory 0 or table 0.
  static std::size_t read_place(Bytes& bytes) {
    if (bytes.number() != 0 || bytes.byte() != 0x41) bytes.foreign("a segment with no fixed place");
    const auto place = static_cast<std::uint32_t>(bytes.signed_number(32));
    if (bytes.byte() != 0x0b) bytes.foreign("a segment whose place is computed");
    return place;
  }

  void read_entries(Bytes& bytes) {
    const std::size_t first = read_place(bytes), count = bytes.count();
    if (first + count > program_.table.size()) bytes.damaged("its entries do not fit its table");
    for (std::size_t i = 0; i < count; ++i) program_.table[first + i] = read_function(bytes);
  }

  void read_data(Bytes& bytes) {
    const std::size_t address = read_place(bytes);
    const std::string_view data = bytes.name();
    if (address + data.size() > program_.pages * page_bytes) bytes.damaged("its data does not fit its memory");
    program_.data.push_back({address, std::string{data}});
  }

  Module translate(bool replace_field) {
    std::optional<Elements> field;
    for (std::size_t i = 0; i < bodies_.size(); ++i) {
      if (i == library_functions && replace_field) field = recognise_library(program_, std::span{bodies_}.first(i));
      Translator{program_, program_.imports.size() + i, bodies_[i], field.has_value()}.run();
    }
    return {std::move(program_), field};
  }

  Program program_;
  std::vector<Bytes> bodies_;
  bool has_table_ = false, has_memory_ = false;
};

}  // namespace grothkit::detail::wasm
