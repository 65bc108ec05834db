#pragma once

// A circuit whose last rows are one period of rows over and over, each time on later wires. Only that period is stored.

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/r1cs/r1cs.hpp>

namespace grothkit {

/// The stored rows from `first_row` on are a period, which repeats until there are `rows` in all. The last may be cut
/// short.
struct Repetition {
  std::size_t first_row = 0, rows = 0;
  WireShift shift{};  ///< from one period to the next

  /// Calls `body(from, count, to, shift)` for each run of a matrix with so many `stored` rows: its `count` rows from
  /// row `to` on are the stored ones from `from` on, with their wires shifted.
  template <class Body>
  void for_each_run(std::size_t stored, Body body) const {
    body(std::size_t{0}, stored, std::size_t{0}, WireShift{});
    for (std::size_t to = stored, period = 1; to < rows; to += stored - first_row)
      body(first_row, std::min(stored - first_row, rows - to), to, shift.times(period++));
  }
};

template <Prime F>
struct RepeatedR1cs {
  R1cs<F> stored{};  ///< with the whole circuit's numbers of wires and public values
  Repetition repetition{};

  std::size_t constraints() const noexcept { return repetition.rows; }
  std::size_t period_rows() const noexcept { return stored.constraints() - repetition.first_row; }

  /// Throws `InputError` unless the counts agree and every period stays within the wires.
  void validate() const {
    stored.validate();
    const std::size_t rows = stored.constraints();
    if (repetition.first_row > rows || rows > constraints() || (period_rows() == 0 && rows != constraints()))
      throw InputError(
          fmt::format("rows {} to {} cannot repeat to make {}", repetition.first_row, rows, constraints()));
    if (rows == constraints()) return;
    // The last two periods reach furthest: one is whole, and the other may be short.
    const std::size_t last = (constraints() - repetition.first_row - 1) / period_rows();
    const WireShift& shift = repetition.shift;
    for (const std::size_t period : {last - 1, last}) {
      const std::size_t end = std::min(rows, constraints() - period * period_rows());
      for (const SparseMatrix<F>* matrix : {&stored.a, &stored.b, &stored.c}) {
        for (std::size_t i = matrix->offsets()[repetition.first_row]; i < matrix->offsets()[end]; ++i) {
          const std::uint32_t wire = matrix->terms()[i].wire;
          if (wire + period * shift.step_of(wire) >= stored.wires)
            throw InputError(
                fmt::format("period {} of a repeated circuit goes beyond its {} wires", period, stored.wires));
        }
      }
    }
  }

  /// The same circuit, with a period that is so many times as long.
  RepeatedR1cs unrolled(std::size_t periods, const Workers& workers = Workers{1}) const {
    Repetition written = repetition;
    written.rows = std::min(constraints(), repetition.first_row + periods * period_rows());
    RepeatedR1cs result{{stored.wires, stored.public_count},
                        {repetition.first_row, constraints(), repetition.shift.times(periods)}};
    const std::pair<const SparseMatrix<F>*, SparseMatrix<F>*> sides[] = {
        {&stored.a, &result.stored.a}, {&stored.b, &result.stored.b}, {&stored.c, &result.stored.c}};
    workers.for_each(3, [&](std::size_t side) {
      const SparseMatrix<F>& from = *sides[side].first;
      SparseMatrix<F>& to = *sides[side].second;
      std::size_t terms = 0;
      written.for_each_run(from.rows(), [&](std::size_t first, std::size_t count, std::size_t, const WireShift&) {
        terms += from.offsets()[first + count] - from.offsets()[first];
      });
      to.reserve(written.rows, terms);
      written.for_each_run(from.rows(), [&](std::size_t first, std::size_t count, std::size_t, const WireShift& shift) {
        to.append_rows(from, first, count, shift);
      });
    });
    return result;
  }

  /// With every row stored, as a setup or an export needs.
  R1cs<F> expanded(const Workers& workers = Workers{1}) const { return unrolled(constraints(), workers).stored; }
};

}  // namespace grothkit
