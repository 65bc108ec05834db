#pragma once

// The constraint system that turns a circuit's code into its matrices.

#include <cstddef>
#include <cstdint>
#include <grothkit/r1cs/r1cs.hpp>
#include <grothkit/r1cs/witness.hpp>
#include <span>
#include <vector>

namespace grothkit {

/// The system that keeps the constraints, for a setup or an export. The values do not affect them, so a setup may run
/// the circuit on any.
template <Prime F, TermStorage Storage = RecycledStorage>
class Recorder {
 public:
  using Field = F;
  using Combination = LinearCombination<F, Storage>;
  static constexpr bool reads_constraints = true;

  Variable allocate(const F& value, const Name& /*name*/ = {}) { return witness_.push(value); }
  Variable allocate_input(const F& value, const Name& /*name*/ = {}) { return witness_.push_input(value); }

  Variable allocate_bits(std::uint64_t word, std::size_t count, const Name& /*name*/ = {}) {
    return witness_.push_bits(word, count);
  }

  F value(Variable variable) const { return witness_.value(variable); }

  template <detail::Side A, detail::Side B, detail::Side C>
  [[gnu::noinline]] void enforce(const A& a, const B& b, const C& c, const Name& /*name*/ = {}) {
    // All three are read before any is stored, so an exception leaves no part of a row.
    scratch_.clear();
    const std::size_t ends[] = {gather(a), gather(b), gather(c)};
    for (std::size_t side = 0, i = 0; side < 3; ++side) {
      for (; i < ends[side]; ++i) sides_[side].add_term(column(scratch_[i].variable), scratch_[i].coefficient);
      sides_[side].end_row();
    }
  }

  static detail::NoScope scope(const Name& /*name*/) { return {}; }
  static Recorder fork() { return {}; }

  VariableMap absorb(const Recorder& other) {
    const VariableMap map = witness_.append(other.witness_);
    for (std::size_t side = 0; side < 3; ++side)
      copy_rows(other.sides_[side], sides_[side], [&](Variable variable) { return column(map(variable)); });
    return map;
  }

  std::size_t constraints() const noexcept { return sides_[0].rows(); }
  const Witness<F>& witness() const noexcept { return witness_; }

  /// The matrices, with the inputs as the first wires. Each row is sorted by wire, with no repeats and no zeros.
  R1cs<F> r1cs(const Workers& workers = Workers{1}) const {
    const std::size_t inputs = witness_.inputs().size();
    R1cs<F> result{.wires = witness_.size(), .public_count = inputs - 1};
    SparseMatrix<F>* const matrices[] = {&result.a, &result.b, &result.c};
    workers.for_each(3, [&](std::size_t side) {
      copy_rows(sides_[side], *matrices[side],
                [&](Variable variable) { return static_cast<std::uint32_t>(variable.wire(inputs)); });
    });
    return result;
  }

 private:
  // An aux variable's wire depends on the number of inputs, which is known only at the end. Until then, inputs and aux
  // variables take alternate columns.
  static std::uint32_t column(Variable variable) {
    return static_cast<std::uint32_t>(2 * variable.index() + (variable.is_input() ? 0 : 1));
  }

  template <class Column>
  static void copy_rows(const SparseMatrix<F>& from, SparseMatrix<F>& to, Column column_of) {
    to.append_rows(from, [&](std::uint32_t old) {
      return column_of(old % 2 == 0 ? Variable::input(old / 2) : Variable::aux(old / 2));
    });
  }

  template <class E>
  std::size_t gather(const E& side) {
    const std::size_t first = scratch_.size();
    detail::visit_side<F>(side, [&](Variable variable, const auto& coefficient) {
      if (variable.index() >= (variable.is_input() ? witness_.inputs().size() : witness_.aux_count()))
        detail::refuse_variable(variable);
      // In place: a copy of a term that was just written in parts would wait for those to reach the cache.
      Term<F>& term = scratch_.emplace_back();
      term.variable = variable;
      term.coefficient = detail::as_element<F>(coefficient);
    });
    scratch_.resize(first + detail::normalize_terms(std::span{scratch_}.subspan(first)));
    return scratch_.size();
  }

  Witness<F> witness_;
  SparseMatrix<F> sides_[3];
  std::vector<Term<F>> scratch_;
};

/// The matrices of a circuit, which is a function of any `ConstraintSystem`.
template <Prime F, std::invocable<Recorder<F>&> Circuit>
R1cs<F> record(Circuit&& circuit, const Workers& workers = Workers{1}) {
  Recorder<F> recorder;
  synthesize(recorder, circuit);
  return recorder.r1cs(workers);
}

}  // namespace grothkit
