#pragma once

// A constraint matrix on the host, and a view of one that kernels can read too.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/error.hpp>
#include <grothkit/core/host_memory.hpp>
#include <grothkit/field/prime_field.hpp>
#include <limits>
#include <span>
#include <utility>
#include <vector>

namespace grothkit {

/// A wire and the index of its coefficient in the matrix's dictionary.
struct alignas(8) MatrixTerm {
  /// Every dictionary starts with these two, which cost no multiplication.
  static constexpr std::uint32_t one = 0, minus_one = 1;

  std::uint32_t wire = 0, coefficient = one;
};

/// Renames wires: `near_count` of them from `near_first` on move up by `near_step`, and all from `far_first` on by
/// `far_step`. A repeated block of rows moves its public wires and its private ones at different paces.
struct WireShift {
  std::uint32_t near_first = 0, near_count = 0, near_step = 0, far_first = 0, far_step = 0;

  GROTHKIT_INLINE std::uint32_t step_of(std::uint32_t wire) const {
    return wire - near_first < near_count ? near_step : wire >= far_first ? far_step : 0;
  }

  GROTHKIT_INLINE std::uint32_t operator()(std::uint32_t wire) const { return wire + step_of(wire); }

  WireShift times(std::size_t count) const {
    const auto factor = static_cast<std::uint32_t>(count);
    return {near_first, near_count, factor * near_step, far_first, factor * far_step};
  }
};

/// A matrix in rows of terms, with coefficients from a dictionary. Terms keep their order, and repeated wires add up.
template <Prime F>
class SparseMatrix {
 public:
  SparseMatrix() = default;

  /// From what `offsets`, `terms` and `dictionary` give. Throws `InputError` unless those agree.
  SparseMatrix(std::vector<std::uint64_t> offsets, std::vector<MatrixTerm> terms, std::vector<F> dictionary)
      : offsets_(std::move(offsets)), terms_(std::move(terms)), dictionary_(std::move(dictionary)) {
    bool sound = !offsets_.empty() && offsets_[0] == 0 && offsets_.back() == terms_.size() && dictionary_.size() >= 2 &&
                 dictionary_[0] == F::one() && dictionary_[1] == -F::one() && std::ranges::is_sorted(offsets_) &&
                 std::ranges::all_of(dictionary_, &F::is_canonical);
    for (const MatrixTerm& term : terms_) {
      sound &= term.coefficient < dictionary_.size();
      columns_ = std::max(columns_, std::size_t{term.wire} + 1);
    }
    if (!sound) throw InputError("the offsets, terms and coefficients of a matrix do not agree");
    for (std::size_t i = 0; i < rows(); ++i) longest_row_ = std::max(longest_row_, row(i).size());
  }

  /// Adds a term to the row being written.
  void add_term(std::uint32_t wire, const F& coefficient) {
    detail::make_room(terms_, 1);
    terms_.push_back({wire, intern(coefficient)});
    columns_ = std::max(columns_, std::size_t{wire} + 1);
  }

  void end_row() {
    longest_row_ = std::max<std::size_t>(longest_row_, terms_.size() - offsets_.back());
    detail::make_room(offsets_, 1);
    offsets_.push_back(terms_.size());
  }

  /// Appends another matrix's rows, with each wire w renamed to `wire_of(w)`. No row may be half written.
  template <class WireOf>
  void append_rows(const SparseMatrix& other, WireOf wire_of) {
    append_rows(other, 0, other.rows(), wire_of);
  }

  /// The same for `count` of its rows from `first` on.
  template <class WireOf>
  void append_rows(const SparseMatrix& other, std::size_t first, std::size_t count, WireOf wire_of) {
    const std::span<const std::uint64_t> ends = other.offsets().subspan(first, count + 1);
    const std::span<const MatrixTerm> added = other.terms().subspan(ends[0], ends[count] - ends[0]);
    std::vector<std::uint32_t> coefficients;
    coefficients.reserve(other.dictionary_.size());
    for (const F& value : other.dictionary_) coefficients.push_back(intern(value));
    detail::make_room(offsets_, count);
    detail::make_room(terms_, added.size());
    for (const std::uint64_t end : ends.subspan(1)) offsets_.push_back(terms_.size() + end - ends[0]);
    for (const MatrixTerm& term : added) {
      const std::uint32_t wire = wire_of(term.wire);
      terms_.push_back({wire, coefficients[term.coefficient]});
      columns_ = std::max(columns_, std::size_t{wire} + 1);
    }
    longest_row_ = std::max(longest_row_, other.longest_row_);
  }

  void reserve(std::size_t rows, std::size_t terms) {
    detail::reserve_large(offsets_, rows + 1);
    detail::reserve_large(terms_, terms);
  }

  /// The most terms that any row has.
  std::size_t longest_row() const noexcept { return longest_row_; }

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
    while (recent_.size() < std::min(8 * dictionary_.size(), largest_cache)) {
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
  std::size_t columns_ = 0, longest_row_ = 0;
};

/// A matrix as plain pointers, into the memory of the host or of a device.
template <Prime F>
struct MatrixView {
  const std::uint64_t* offsets = nullptr;
  const MatrixTerm* terms = nullptr;
  const F* dictionary = nullptr;
  std::size_t rows = 0, columns = 0;
  std::uint64_t first_term = 0;  ///< the offset that `terms` begins with
  WireShift shift{};             ///< of every term's wire

  /// The sum of coefficient * witness[wire] over every stride-th term in [first, last). Bits cost no multiplication.
  template <class Values>
  GROTHKIT_INLINE F sum(std::uint64_t first, std::uint64_t last, unsigned stride, const Values& witness) const {
    F total;
    for (std::uint64_t i = first; i < last; i += stride) {
      const MatrixTerm term = terms[i - first_term];
      F value = witness[shift(term.wire)];
      if (term.coefficient > MatrixTerm::minus_one && !value.is_zero()) {
        const F coefficient = dictionary[term.coefficient];
        value = value == F::one() ? coefficient : value * coefficient;
      }
      total = term.coefficient == MatrixTerm::minus_one ? total - value : total + value;
    }
    return total;
  }

  /// The row times the witness, or zero beyond the last row.
  template <class Values>
  GROTHKIT_INLINE F row_times(std::size_t row, const Values& witness) const {
    return row < rows ? sum(offsets[row], offsets[row + 1], 1, witness) : F{};
  }
};

template <Prime F>
MatrixView<F> view(const SparseMatrix<F>& matrix) {
  return {matrix.offsets().data(), matrix.terms().data(), matrix.dictionary().data(), matrix.rows(), matrix.columns()};
}

}  // namespace grothkit
