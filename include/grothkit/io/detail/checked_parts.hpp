#pragma once

// The layout that this library's own files share, within the container: section 1 has the scalar field's prime, and
// section 2 a checksum for each part. Part i is section 3 + i, and is an array as it lies in memory.

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <grothkit/io/detail/checksum.hpp>
#include <grothkit/io/detail/container.hpp>
#include <grothkit/r1cs/sparse_matrix.hpp>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace grothkit::detail {

class PartWriter {
 public:
  /// `sections` counts the parts, and any sections that the caller adds through `container()`.
  template <Prime F>
  PartWriter(OutputFile& file, std::string_view magic, std::uint32_t sections, const Workers& workers, F /*field*/)
      : file_(file), out_(file, magic, 1, 2 + sections), workers_(workers) {
    out_.begin_section(1, 4 + sizeof(typename F::Int));
    out_.put_prime<F>();
  }

  ContainerWriter& container() noexcept { return out_; }

  template <class Array>
  void put(const Array& values) {
    const std::span<const std::byte> bytes = std::as_bytes(std::span{values});
    out_.begin_section(static_cast<std::uint32_t>(3 + checksums_.size()), bytes.size());
    file_.write(bytes);
    checksums_.push_back(checksum(bytes, workers_));
  }

  /// As three parts.
  template <Prime F>
  void put_matrix(const SparseMatrix<F>& matrix) {
    put(matrix.offsets());
    put(matrix.terms());
    if constexpr (sizeof(F) == sizeof(typename F::Int)) {
      put(matrix.dictionary());
    } else {  // the file has whole limbs, and their Montgomery factor
      std::vector<typename F::Int> forms;
      for (const F& value : matrix.dictionary()) forms.push_back((value * (std::uint64_t{1} << 32)).montgomery());
      put(forms);
    }
  }

  void finish() {
    out_.begin_section(2, 8 * checksums_.size());
    file_.write(std::as_bytes(std::span{checksums_}));
  }

 private:
  OutputFile& file_;
  ContainerWriter out_;
  const Workers& workers_;
  std::vector<std::uint64_t> checksums_;
};

/// Each part is checked against its checksum as it is read.
class PartReader {
 public:
  /// `remedy` ends the message about a wrong checksum, and must outlive the reader.
  PartReader(const InputFile& file, FileKind kind, std::size_t parts, const char* remedy)
      : container_(file, kind), checksums_(parts), remedy_(remedy) {
    Section sums = container_.section(2, "checksums");
    sums.require_exactly(parts, 8, "checksums");
    sums.read(std::as_writable_bytes(std::span{checksums_}));
  }

  const Container& container() const noexcept { return container_; }
  const InputFile& file() const noexcept { return container_.file(); }

  template <Prime F>
  void require_field() const {
    container_.require_scalar_field<F>(container_.section(1, "header").read_prime());
  }

  [[noreturn]] void refuse_checksum(std::string_view name) const {
    file().fail(fmt::format("the checksum of its {} is wrong; the file is damaged, so {}", name, remedy_));
  }

  /// Puts the file's name before an `InputError` from `work`.
  template <class Work>
  void naming_the_file(Work work) const {
    try {
      work();
    } catch (const InputError& error) {
      file().fail(error.what());
    }
  }

  std::size_t bytes_of(std::uint32_t index, const char* name) const {
    return container_.section(3 + index, name).remaining();
  }

  template <class T>
  std::vector<T> part(std::uint32_t index, const char* name, const Workers& workers = Workers{1}) const {
    const Section section = container_.section(3 + index, name);
    section.require_exactly(section.remaining() / sizeof(T), sizeof(T), name);
    std::vector<T> values = large_vector<T>(section.remaining() / sizeof(T), workers);
    const std::span<std::byte> bytes = std::as_writable_bytes(std::span{values});
    workers.for_ranges(bytes.size(), 4_MiB, [&](std::size_t begin, std::size_t end) {
      file().read(section.offset() + begin, bytes.subspan(begin, end - begin));
    });
    if (checksum(bytes, workers) != checksums_[index]) refuse_checksum(name);
    return values;
  }

  /// From the three parts that begin at `first`.
  template <Prime F>
  SparseMatrix<F> matrix(std::uint32_t first, const Workers& workers) const {
    auto offsets = part<std::uint64_t>(first, "row offsets", workers);
    auto terms = part<MatrixTerm>(first + 1, "terms", workers);
    auto dictionary = coefficients<F>(first + 2, workers);
    SparseMatrix<F> result;
    naming_the_file([&] { result = {std::move(offsets), std::move(terms), std::move(dictionary)}; });
    return result;
  }

 private:
  template <Prime F>
  std::vector<F> coefficients(std::uint32_t index, const Workers& workers) const {
    if constexpr (sizeof(F) == sizeof(typename F::Int)) {
      return part<F>(index, "coefficients", workers);
    } else {
      std::vector<F> values;
      for (const auto& form : part<typename F::Int>(index, "coefficients", workers)) {
        if (form >= F::modulus) file().fail("a coefficient is not below the field's prime");
        values.push_back(F::from_montgomery_unchecked(F::from_montgomery_unchecked(form).to_int()));
      }
      return values;
    }
  }

  Container container_;
  std::vector<std::uint64_t> checksums_;
  const char* remedy_;
};

}  // namespace grothkit::detail
