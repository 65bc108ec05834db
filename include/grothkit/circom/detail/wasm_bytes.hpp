#pragma once

// Reads the numbers, names and sized parts of a WebAssembly module, never past their end.

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <grothkit/io/input_file.hpp>
#include <string_view>

namespace grothkit::detail::wasm {

/// A part of `file` that starts at `offset`. It borrows the bytes and the file.
class Bytes {
 public:
  Bytes(const InputFile& file, std::string_view bytes, std::size_t offset)
      : file_(&file), rest_(bytes), end_(offset + bytes.size()) {}

  bool empty() const noexcept { return rest_.empty(); }
  std::string_view rest() const noexcept { return rest_; }

  [[noreturn, gnu::cold, gnu::noinline]] void damaged(std::string_view problem) const {
    file_->fail(fmt::format("the module is damaged at byte {}: {}", end_ - rest_.size(), problem));
  }

  /// For what is valid WebAssembly, perhaps, but not of the kind that circom writes.
  [[noreturn, gnu::cold, gnu::noinline]] void foreign(std::string_view what) const {
    file_->fail(
        fmt::format("it is not a witness generator of circom 2: at byte {} it has {}", end_ - rest_.size(), what));
  }

  std::string_view take(std::size_t count) {
    if (count > rest_.size()) damaged("it ends too early");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::uint8_t byte() {
    if (rest_.empty()) damaged("it ends too early");
    const auto first = static_cast<std::uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    return first;
  }

  std::uint32_t number() { return static_cast<std::uint32_t>(leb128(32, false)); }
  /// In two's complement.
  std::uint64_t signed_number(unsigned bits) { return leb128(bits, true); }
  std::string_view name() { return take(number()); }

  /// The length of a list, each of whose items takes a byte at least.
  std::uint32_t count() {
    const std::uint32_t items = number();
    if (items > rest_.size()) damaged("a list is longer than its section");
    return items;
  }

  Bytes part() {
    const std::string_view bytes = name();
    return {*file_, bytes, end_ - rest_.size() - bytes.size()};
  }

 private:
  std::uint64_t leb128(unsigned bits, bool is_signed) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < bits; shift += 7) {
      const std::uint64_t next = byte();
      value |= (next & 0x7f) << shift;
      if (next >= 0x80) continue;
      if (shift + 7 <= bits) return is_signed && next >= 0x40 ? value | ~std::uint64_t{0} << (shift + 7) : value;
      // The last byte has bits to spare, which must be zeros or repeat the sign.
      const unsigned used = bits - shift - (is_signed ? 1 : 0);
      if (next >> used == 0 || (is_signed && next >> used == 0x7fU >> used)) return value;
    }
    damaged("a number is too long");
  }

  const InputFile* file_;
  std::string_view rest_;
  std::size_t end_;
};

}  // namespace grothkit::detail::wasm
