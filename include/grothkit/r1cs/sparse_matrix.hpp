#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/error.hpp>
#include <grothkit/field/prime_field.hpp>
#include <limits>
#include <span>
#include <vector>

namespace grothkit {

/// A wire and the index of its coefficient in the matrix's dictionary.
struct alignas(8) MatrixTerm {
  /// Every dictionary starts with these two, which cost no multiplication.
  static constexpr std::uint32_t one = 0, minus_one = 1;

  std::uint32_t wire = 0, coefficient = one;
};

/// A matrix in rows of terms, with coefficients from a dictionary. Terms keep their order, and repeated wires add up.
template <Prime F>
class SparseMatrix {
 public:
  /// Adds a term to the row being written.
  void add_term(std::uint32_t wire, const F& coefficient) {
    terms_.push_back({wire, intern(coefficient)});
    columns_ = std::max(columns_, std::size_t{wire} + 1);
  }

  void end_row() { offsets_.push_back(terms_.size()); }

  void reserve(std::size_t rows, std::size_t terms) {
    offsets_.reserve(rows + 1);
    terms_.reserve(terms);
  }

  std::size_t rows() const noexcept { return offsets_.empty() ? 0 : offsets_.size() - 1; }

  /// One more than the highest wire.
  std::size_t columns() const noexcept { return columns_; }

  std::span<const MatrixTerm> row(std::size_t index) const {
    return terms().subspan(offsets_[index], offsets_[index + 1] - offsets_[index]);
  }

  const F& coefficient(const MatrixTerm& term) const { return dictionary_[term.coefficient]; }

  /// Row i has the terms from offsets()[i] up to offsets()[i + 1].
  std::span<const std::uint64_t> offsets() const noexcept { return offsets_; }
  std::span<const MatrixTerm> terms() const noexcept { return terms_; }
  std::span<const F> dictionary() const noexcept { return dictionary_; }

 private:
  // A direct-mapped cache finds nearly all repeats. Unlike a full hash table it stays small and fast when every
  // coefficient is different; a miss only costs a second copy in the dictionary.
  std::uint32_t intern(const F& value) {
    if (value == dictionary_[MatrixTerm::one]) return MatrixTerm::one;
    if (value == dictionary_[MatrixTerm::minus_one]) return MatrixTerm::minus_one;
    if (recent_.size() < std::min(8 * dictionary_.size(), largest_cache)) {
      recent_.assign(std::max<std::size_t>(256, 4 * recent_.size()), 0);
      for (std::size_t i = 0; i < dictionary_.size(); ++i) slot(dictionary_[i]) = static_cast<std::uint32_t>(i);
    }
    std::uint32_t& index = slot(value);
    if (dictionary_[index] == value) return index;
    if (dictionary_.size() > std::numeric_limits<std::uint32_t>::max())
      throw ResourceError("a matrix cannot hold more than 2^32 different coefficients");
    dictionary_.push_back(value);
    return index = static_cast<std::uint32_t>(dictionary_.size() - 1);
  }

  std::uint32_t& slot(const F& value) {
    return recent_[((value.montgomery().limbs[0] * 0x9e3779b97f4a7c15) >> 40) & (recent_.size() - 1)];
  }

  static constexpr std::size_t largest_cache = std::size_t{1} << 18;
  std::vector<std::uint64_t> offsets_{0};
  std::vector<MatrixTerm> terms_;
  std::vector<F> dictionary_{F::one(), -F::one()};
  std::vector<std::uint32_t> recent_;
  std::size_t columns_ = 0;
};

/// A matrix as plain pointers, into the memory of the host or of a device.
template <Prime F>
struct MatrixView {
  const std::uint64_t* offsets = nullptr;
  const MatrixTerm* terms = nullptr;
  const F* dictionary = nullptr;
  std::size_t rows = 0, columns = 0;

  /// The sum of coefficient * witness[wire] over every stride-th term in [first, last).
  GROTHKIT_INLINE F sum(std::uint64_t first, std::uint64_t last, unsigned stride, const F* witness) const {
    F total;
    for (std::uint64_t i = first; i < last; i += stride) {
      const MatrixTerm term = terms[i];
      F value = witness[term.wire];
      if (term.coefficient > MatrixTerm::minus_one) value *= F{dictionary[term.coefficient]};
      total = term.coefficient == MatrixTerm::minus_one ? total - value : total + value;
    }
    return total;
  }

  /// Zero beyond the last row.
  GROTHKIT_INLINE F row_times(std::size_t row, const F* witness) const {
    return row < rows ? sum(offsets[row], offsets[row + 1], 1, witness) : F{};
  }
};

template <Prime F>
MatrixView<F> view(const SparseMatrix<F>& matrix) {
  return {matrix.offsets().data(), matrix.terms().data(), matrix.dictionary().data(), matrix.rows(), matrix.columns()};
}

}  // namespace grothkit
