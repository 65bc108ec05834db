#pragma once

// The Poseidon hashes of Filecoin's trees (Grassi, Khovratovich, Rechberger, Roy and Schofnegger, "Poseidon: A New Hash
// Function for Zero-Knowledge Proof Systems"), in the form of that paper's appendix on efficient implementation.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <grothkit/field/detail/unreduced.hpp>
#include <grothkit/filecoin/circuit.hpp>
#include <grothkit/gadgets/detail/poseidon_constants.hpp>
#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

namespace grothkit::filecoin {
namespace detail {

using Vector = std::vector<Fr>;
using Matrix = std::vector<Vector>;

/// The sum of factors[i] * values[i], for elements or for linear combinations. Elements share one reduction.
template <class T>
T dot(const Vector& factors, const T* values) {
  if constexpr (Prime<T>) {
    using Wide = grothkit::detail::Unreduced<Fr>;
    Wide sum = Wide::product(factors[0].montgomery(), values[0].montgomery());
    for (std::size_t i = 1; i < factors.size(); ++i)
      sum = sum + Wide::product(factors[i].montgomery(), values[i].montgomery());
    return sum.reduce();
  } else {
    T sum;
    for (std::size_t i = 0; i < factors.size(); ++i) sum.add(factors[i], values[i]);
    return sum.normalize();
  }
}

inline Vector times(const Matrix& matrix, const Vector& vector) {
  Vector product;
  for (const Vector& row : matrix) product.push_back(dot(row, vector.data()));
  return product;
}

/// Gauss-Jordan elimination in place. Every square part of a Cauchy matrix is invertible, so no pivot is zero.
inline Matrix inverse(Matrix matrix) {
  for (std::size_t pivot = 0; pivot < matrix.size(); ++pivot) {
    const Fr scale = std::exchange(matrix[pivot][pivot], Fr::one()).inverse();
    for (Fr& entry : matrix[pivot]) entry *= scale;
    for (std::size_t row = 0; row < matrix.size(); ++row) {
      if (row == pivot) continue;
      const Fr factor = std::exchange(matrix[row][pivot], Fr{});
      for (std::size_t j = 0; j < matrix.size(); ++j) matrix[row][j] -= factor * matrix[pivot][j];
    }
  }
  return matrix;
}

/// The symmetric matrix of the entries 1 / (first + i + j).
inline Matrix cauchy(std::size_t size, std::size_t first) {
  Matrix matrix(size);
  for (std::size_t i = 0; i < size * size; ++i) matrix[i / size].push_back(Fr{first + i / size + i % size}.inverse());
  return matrix;
}

}  // namespace detail

/// One of the four hashes that the circuits use. The state is a tag and the inputs, and the digest is its element 1.
class Poseidon {
 public:
  static constexpr std::size_t widest = 12, full_rounds = 8;

  /// The hash of 2, 8 or 11 children or labels.
  static const Poseidon& of_arity(std::size_t arity) {
    if (arity == 2) return instance<2, 3>();
    if (arity == 8) return instance<8, 255>();
    if (arity == 11) return instance<11, 2047>();
    throw InputError(fmt::format("Filecoin's Poseidon takes 2, 8 or 11 inputs, not {}", arity));
  }

  /// The hash of two inputs from which SnapDeals draws its challenges and factors.
  static const Poseidon& randomness() { return instance<2, std::uint64_t{1} << 40>(); }

  std::size_t arity() const noexcept { return width_ - 1; }

  Fr operator()(std::initializer_list<Fr> inputs) const { return (*this)(std::span{inputs}); }
  Fr operator()(std::span<const Fr> inputs) const {
    return run(inputs, [](const Fr& x, const Fr& key) { return x.square().square() * x + key; });
  }

  /// Hashes elements or linear combinations. `sbox(x, key)` stands for x^5 + key, and is called for each S-box in
  /// order, but for the tag's in the first round, which is constant.
  template <class T, class Sbox>
  T run(std::span<const T> inputs, Sbox sbox) const {
    if (inputs.size() != arity())
      throw InputError(fmt::format("this Poseidon hash takes {} inputs, not {}", arity(), inputs.size()));
    std::array<T, widest> state, boxed;
    boxed[0] = boxed_tag_;
    for (std::size_t i = 1; i < width_; ++i) state[i] = inputs[i - 1] + first_constants_[i];
    for (std::size_t round = 0;; ++round) {
      for (std::size_t i = round == 0 ? 1 : 0; i < width_; ++i) boxed[i] = sbox(state[i], keys_[round][i]);
      if (round + 1 == full_rounds) return detail::dot(matrix_[1], boxed.data());
      const bool partial_next = round + 1 == full_rounds / 2;
      for (std::size_t i = 0; i < width_; ++i)
        state[i] = detail::dot((partial_next ? into_partial_ : matrix_)[i], boxed.data());
      if (!partial_next) continue;
      for (const PartialRound& partial : partial_rounds_) {
        const T first = state[0] = sbox(state[0], partial.key);
        state[0] = detail::dot(partial.row, state.data());
        for (std::size_t i = 1; i < width_; ++i) state[i] += first * partial.column[i - 1];
      }
    }
  }

  std::size_t partial_rounds() const noexcept { return partial_rounds_.size(); }

  /// The constants as one array for a device, in the order in which `run` takes them.
  std::vector<Fr> constants() const {
    detail::Vector all{boxed_tag_};
    const auto add = [&](const detail::Vector& line, std::ptrdiff_t skipped = 0) {
      all.insert(all.end(), line.begin() + skipped, line.end());
    };
    add(first_constants_, 1);
    for (std::size_t round = 0; round + 1 < full_rounds; ++round) {
      add(keys_[round], round == 0 ? 1 : 0);
      const bool partial_next = round + 1 == full_rounds / 2;
      for (const detail::Vector& row : partial_next ? into_partial_ : matrix_) add(row);
      if (!partial_next) continue;
      for (const PartialRound& partial : partial_rounds_) {
        all.push_back(partial.key);
        add(partial.row);
        add(partial.column);
      }
    }
    add(keys_.back());
    add(matrix_[1]);
    return all;
  }

 private:
  /// Its matrix is the identity but for the first row and column.
  struct PartialRound {
    Fr key;
    detail::Vector row, column;
  };

  template <std::size_t Arity, std::uint64_t Tag>
  static const Poseidon& instance() {
    static const Poseidon hash{Arity + 1, Tag};
    return hash;
  }

  Poseidon(std::size_t width, const Fr& tag)
      : width_(width), matrix_(detail::cauchy(width, width)), partial_rounds_(width == 3 ? 55 : 57) {
    derive_keys();
    derive_sparse_matrices();
    boxed_tag_ = pow(tag + first_constants_[0], 5U) + keys_[0][0];
  }

  /// Each round's constants move back through the matrix, to become keys that follow the S-boxes of the round before. A
  /// partial round has one S-box, so the other elements' shares move further back. The circuits' wires hold these keys.
  void derive_keys() {
    const std::size_t half = full_rounds / 2, partial = partial_rounds_.size();
    grothkit::detail::Grain grain{Fr::bits, width_, full_rounds, partial, 1};
    detail::Matrix constants(full_rounds + partial);
    for (detail::Vector& round : constants) {
      while (round.size() < width_) {
        if (const auto value = grain.draw<Fr>(); value < Fr::modulus) round.emplace_back(value);
      }
    }
    const detail::Matrix back = detail::inverse(matrix_);
    for (std::size_t round = partial; round-- > 0;) {
      const detail::Vector moved = detail::times(back, constants[half + round + 1]);
      partial_rounds_[round].key = moved[0];
      for (std::size_t i = 1; i < width_; ++i) constants[half + round][i] += moved[i];
    }
    first_constants_ = constants[0];
    for (std::size_t round = 0; round + 1 < full_rounds; ++round)
      keys_.push_back(detail::times(back, constants[round + 1 + (round < half ? 0 : partial)]));
    keys_.emplace_back(width_);
  }

  /// With N the matrix less its first row and column, and k partial rounds to go, the elements after the first are kept
  /// multiplied by N^k. The S-box does not see that, and it leaves a round 2 width - 1 products in place of width^2.
  void derive_sparse_matrices() {
    const detail::Matrix inner = detail::cauchy(width_ - 1, width_ + 2), inner_back = detail::inverse(inner);
    const auto rest_of = [](const detail::Vector& line) { return detail::Vector(line.begin() + 1, line.end()); };
    detail::Vector row = rest_of(matrix_[0]);
    detail::Matrix columns;  // of N^k times the matrix's later rows; by symmetry they start as its rows
    for (const detail::Vector& line : matrix_) columns.push_back(rest_of(line));
    for (std::size_t round = partial_rounds_.size(); round-- > 0;) {
      row = detail::times(inner_back, row);
      partial_rounds_[round].row = row;
      partial_rounds_[round].row.insert(partial_rounds_[round].row.begin(), matrix_[0][0]);
      partial_rounds_[round].column = columns[0];
      for (detail::Vector& column : columns) column = detail::times(inner, column);
    }
    into_partial_ = matrix_;
    for (std::size_t i = 1; i < width_; ++i) {
      for (std::size_t j = 0; j < width_; ++j) into_partial_[i][j] = columns[j][i - 1];
    }
  }

  std::size_t width_;
  detail::Matrix matrix_, into_partial_, keys_;
  detail::Vector first_constants_;
  std::vector<PartialRound> partial_rounds_;
  Fr boxed_tag_;
};

}  // namespace grothkit::filecoin
