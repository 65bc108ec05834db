#pragma once

// The container of .r1cs, .wtns and .zkey files, and of this library's: a magic word, a version, and numbered sections
// in any order.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <grothkit/curves/bls12_381.hpp>
#include <grothkit/curves/bn254.hpp>
#include <grothkit/io/file_kind.hpp>
#include <grothkit/io/output_file.hpp>
#include <map>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace grothkit::detail {

static_assert(std::endian::native == std::endian::little, "files are read and written as they lie in memory");

/// Wide enough for the prime of any curve in use.
using FilePrime = BigInt<16>;

template <Prime F>
constexpr FilePrime prime_of() {
  return F::modulus.template resized<FilePrime::limb_count>();
}

inline std::string describe_scalar_field(const FilePrime& prime) {
  if (prime == prime_of<Bn254::Fr>()) return std::string{Bn254::name};
  if (prime == prime_of<Bls12_381::Fr>()) return std::string{Bls12_381::name};
  return "the prime " + prime.to_string();
}

/// A stretch of a file, read from the front through a buffer and never past its end.
class Section {
 public:
  Section(InputFile file, std::size_t offset, std::size_t size, std::string name)
      : file_(std::move(file)), offset_(offset), end_(offset + size), name_(std::move(name)) {}

  std::size_t offset() const noexcept { return offset_; }
  std::size_t remaining() const noexcept { return end_ - offset_; }

  [[gnu::always_inline]] void read(std::span<std::byte> out) {
    if (offset_ + out.size() > buffer_offset_ + buffer_.size()) refill(out.size());
    std::copy_n(buffer_.data() + (offset_ - buffer_offset_), out.size(), out.data());
    offset_ += out.size();
  }

  template <class T>
    requires std::is_trivially_copyable_v<T>
  T read() {
    T value;
    read(std::as_writable_bytes(std::span{&value, 1}));
    return value;
  }

  /// A width in bytes, then a number of that width.
  FilePrime read_prime() {
    const auto width = read<std::uint32_t>();
    FilePrime prime;
    if (width == 0 || width % 8 != 0 || width > sizeof prime)
      file_.fail(fmt::format("its field elements are {} bytes wide; the file is damaged", width));
    read(std::as_writable_bytes(std::span{prime.limbs}).first(width));
    if (prime.limbs[width / 8 - 1] == 0)
      file_.fail("its prime is narrower than its field elements; the file is damaged");
    return prime;
  }

  /// Call it before allocating for a count that the file gives.
  void require_at_least(std::size_t count, std::size_t bytes_each, std::string_view items) const {
    if (count > remaining() / bytes_each) refuse_count(count, items);
  }

  void require_exactly(std::size_t count, std::size_t bytes_each, std::string_view items) const {
    if (count != remaining() / bytes_each || remaining() % bytes_each != 0) refuse_count(count, items);
  }

 private:
  // The buffer never reaches past the section, so every read beyond the end comes here.
  [[gnu::noinline]] void refill(std::size_t needed) {
    if (needed > remaining()) file_.fail(fmt::format("the {} section ends too early; the file is damaged", name_));
    buffer_offset_ = offset_;
    buffer_.resize(std::max(needed, std::min(remaining(), 256_KiB)));
    file_.read(buffer_offset_, buffer_);
  }

  [[noreturn]] void refuse_count(std::size_t count, std::string_view items) const {
    file_.fail(fmt::format("it declares {} {}, which does not fit the {} bytes that the {} section has for them", count,
                           items, remaining(), name_));
  }

  InputFile file_;
  std::size_t offset_, end_, buffer_offset_ = 0;
  std::string name_;
  std::vector<std::byte> buffer_;
};

class Container {
 public:
  /// Real files have at most 15.
  static constexpr std::uint32_t most_sections = 1024;

  Container(InputFile file, FileKind kind) : file_(std::move(file)) {
    require_kind(file_, kind, name_of(kind));
    const auto version = read_at<std::uint32_t>(4), count = read_at<std::uint32_t>(8);
    const std::uint32_t newest = kind == FileKind::wtns || kind == FileKind::zkey ? 2 : 1;
    if (version == 0 || version > newest)
      file_.fail(fmt::format("it has format version {}, and the newest known is {}", version, newest));
    if (count > most_sections)
      file_.fail(fmt::format("it declares {} sections; the limit is {}", count, most_sections));
    std::size_t offset = 12;
    for (std::uint32_t i = 0; i < count; ++i) {
      // Some versions of circom count sections that they never write. A needed one that is absent is refused later.
      if (kind == FileKind::r1cs && offset == file_.size()) break;
      const auto id = read_at<std::uint32_t>(offset);
      const auto size = read_at<std::uint64_t>(offset + 4);
      offset += 12;
      if (size > file_.size() - offset)
        file_.fail(fmt::format("the file is truncated: section {} declares {} bytes but only {} remain", id, size,
                               file_.size() - offset));
      sections_.emplace(id, std::pair{offset, size});
      offset += size;
    }
  }

  const InputFile& file() const noexcept { return file_; }
  bool has(std::uint32_t id) const { return sections_.contains(id); }

  Section section(std::uint32_t id, std::string_view name) const {
    if (sections_.count(id) != 1)
      file_.fail(fmt::format("the {} section (number {}) is {}", name, id, has(id) ? "repeated" : "missing"));
    const auto [offset, size] = sections_.find(id)->second;
    return {file_, offset, size, std::string{name}};
  }

  template <Prime F>
  void require_scalar_field(const FilePrime& prime) const {
    if (prime != prime_of<F>())
      file_.fail(fmt::format("it is for the field of {} but {} is needed here; the files come from different curves",
                             describe_scalar_field(prime), describe_scalar_field(prime_of<F>())));
  }

 private:
  template <class T>
  T read_at(std::size_t offset) const {
    T value{};
    file_.read(offset, std::as_writable_bytes(std::span{&value, 1}));
    return value;
  }

  InputFile file_;
  std::multimap<std::uint32_t, std::pair<std::size_t, std::size_t>> sections_;
};

class ContainerWriter {
 public:
  ContainerWriter(OutputFile& file, std::string_view magic, std::uint32_t version, std::uint32_t sections)
      : file_(file) {
    file.write(magic);
    put(version, sections);
  }

  void begin_section(std::uint32_t id, std::uint64_t size) { put(id, size); }

  template <class... T>
  void put(const T&... values) {
    (file_.write(std::as_bytes(std::span{&values, 1})), ...);
  }

  template <Prime F>
  void put_prime() {
    put(std::uint32_t{sizeof F::modulus}, F::modulus);
  }

  /// The formats count in 32 bits.
  static std::uint32_t count(std::size_t value, std::string_view items) {
    if (value >> 32 != 0) throw InputError(fmt::format("{} {} are more than this file format can hold", value, items));
    return static_cast<std::uint32_t>(value);
  }

 private:
  OutputFile& file_;
};

}  // namespace grothkit::detail
