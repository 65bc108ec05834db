#pragma once

// The constraint system for proving with a key that has no matrices.

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/bitmap.hpp>
#include <grothkit/core/host_memory.hpp>
#include <grothkit/r1cs/assignment_view.hpp>
#include <grothkit/r1cs/constraint_system.hpp>
#include <grothkit/r1cs/detail/term_sum.hpp>
#include <memory>
#include <span>
#include <vector>

namespace grothkit {

/// The system that evaluates each constraint as it is added, as in bellperson, so that a prover needs no matrices.
/// With a `PinnedAllocator`, a GPU reads its vectors at full speed.
template <Prime F, class Allocator = std::allocator<F>, TermStorage Storage = RecycledStorage>
class ProvingAssignment {
 public:
  using Field = F;
  using Combination = LinearCombination<F, Storage>;
  using Vector = std::vector<F, Allocator>;
  static constexpr bool reads_constraints = true;

  /// `inputs` starts with the constant 1.
  Vector inputs, aux;
  /// One value for each constraint. The prover adds the rows of the inputs.
  Vector a, b, c;
  /// Whether some constraint has the variable on that side with a coefficient other than zero. A has every input.
  Bitmap a_aux_density, b_input_density, b_aux_density;

  ProvingAssignment() : ProvingAssignment(Allocator{}) {}

  explicit ProvingAssignment(const Allocator& allocator)
      : inputs(allocator), aux(allocator), a(allocator), b(allocator), c(allocator) {
    clear();
  }

  CircuitSize size() const noexcept { return {a.size(), inputs.size(), aux.size()}; }

  /// The part that a verifier is given.
  std::span<const F> public_values() const noexcept { return std::span{inputs}.subspan(1); }

  /// A hint, which spares the copies of growing. It writes nothing, so pages that are never used are never touched,
  /// unless the allocator pins them.
  void reserve(const CircuitSize& hint) {
    inputs.reserve(hint.inputs);
    detail::reserve_large(aux, hint.aux);
    for (Vector* side : {&a, &b, &c}) detail::reserve_large(*side, hint.constraints);
    b_input_density.reserve(hint.inputs);
    a_aux_density.reserve(hint.aux);
    b_aux_density.reserve(hint.aux);
  }

  /// Makes it as new, also after an exception, but keeps its memory.
  void clear() {
    for (Vector* values : {&inputs, &aux, &a, &b, &c}) values->clear();
    for (Bitmap* density : {&a_aux_density, &b_input_density, &b_aux_density}) density->clear();
    allocate_input(F::one());
  }

  Variable allocate_input(const F& value, const Name& /*name*/ = {}) {
    const Variable variable = Variable::input(inputs.size());
    b_input_density.push_back(false);
    inputs.push_back(value);
    return variable;
  }

  Variable allocate(const F& value, const Name& /*name*/ = {}) {
    const Variable variable = extend_densities(1);
    append(aux, value);
    return variable;
  }

  Variable allocate_bits(std::uint64_t word, std::size_t count, const Name& /*name*/ = {}) {
    detail::require_word(count);
    const Variable first = extend_densities(count);
    for (std::size_t i = 0; i < count; ++i) append(aux, detail::small_elements<F>[(word >> i) & 1]);
    return first;
  }

  F value(Variable variable) const { return stored(variable); }

  template <detail::Side A, detail::Side B, detail::Side C>
  void enforce(const A& left, const B& right, const C& product, const Name& /*name*/ = {}) {
    const F x = evaluate<true>(left, nullptr, &a_aux_density);
    const F y = evaluate<true>(right, &b_input_density, &b_aux_density);
    const F z = evaluate<false>(product, nullptr, nullptr);
    append(a, x);
    append(b, y);
    append(c, z);
  }

  static detail::NoScope scope(const Name& /*name*/) { return {}; }
  ProvingAssignment fork() const { return ProvingAssignment{aux.get_allocator()}; }

  /// Appends a sub-circuit's variables and constraints.
  template <class OtherAllocator, class OtherStorage>
  VariableMap absorb(const ProvingAssignment<F, OtherAllocator, OtherStorage>& other) {
    detail::require_other_system(this, &other);
    other.validate();
    const VariableMap map{inputs.size(), aux.size()};
    inputs.insert(inputs.end(), other.inputs.begin() + 1, other.inputs.end());
    aux.insert(aux.end(), other.aux.begin(), other.aux.end());
    a.insert(a.end(), other.a.begin(), other.a.end());
    b.insert(b.end(), other.b.begin(), other.b.end());
    c.insert(c.end(), other.c.begin(), other.c.end());
    a_aux_density.append(other.a_aux_density);
    b_aux_density.append(other.b_aux_density);
    b_input_density.append(other.b_input_density, 1);
    if (other.b_input_density[0]) b_input_density.set(0);
    return map;
  }

  /// Throws `InputError` unless the members agree, for callers who fill them by hand.
  void validate() const { detail::validate_assignment(*this); }

 private:
  const F& stored(Variable variable) const {
    const Vector& values = variable.is_input() ? inputs : aux;
    if (variable.index() >= values.size()) detail::refuse_variable(variable);
    return values[variable.index()];
  }

  [[gnu::flatten]] static void append(Vector& values, F value) {
    if (values.size() == values.capacity()) grow(values);
    if (values.size() == values.capacity()) __builtin_unreachable();
    values.push_back(value);
  }

  [[gnu::noinline]] static void grow(Vector& values) { detail::make_room(values, 16); }

  Variable extend_densities(std::size_t count) {
    const Variable first = Variable::aux(aux.size());
    a_aux_density.append(0, count);
    b_aux_density.append(0, count);
    return first;
  }

  // A variable counts as used only if its terms do not cancel. Finding that out takes a merge, so it is done only for
  // the few variables that are not marked as used yet.
  template <bool Tracked, class E>
  [[gnu::flatten]] F evaluate(const E& side, Bitmap* input_density, Bitmap* aux_density) {
    detail::TermSum<F> sum;
    std::size_t undecided = 0;
    Term<F> first;
    detail::visit_side<F>(side, [&](Variable variable, const auto& coefficient) {
      sum.add(coefficient, stored(variable));
      const Bitmap* density = variable.is_input() ? input_density : aux_density;
      if (!Tracked || density == nullptr || (*density)[variable.index()]) return;
      if (undecided++ == 0) {
        first = {variable, detail::as_element<F>(coefficient)};
      } else {
        defer(undecided == 2, variable, detail::as_element<F>(coefficient));
      }
    });
    if (undecided > 1) {
      defer(false, first.variable, first.coefficient);
      mark_dense(input_density, aux_density);
    } else if (undecided == 1 && !first.coefficient.is_zero()) {
      (first.variable.is_input() ? input_density : aux_density)->set(first.variable.index());
    }
    return sum.total();
  }

  [[gnu::noinline]] void defer(bool restart, Variable variable, F coefficient) {
    if (restart) undecided_.clear();
    undecided_.push_back({variable, coefficient});
  }

  [[gnu::noinline]] void mark_dense(Bitmap* input_density, Bitmap* aux_density) {
    for (const Term<F>& term : std::span{undecided_}.first(detail::normalize_terms<F>(undecided_)))
      (term.variable.is_input() ? input_density : aux_density)->set(term.variable.index());
  }

  std::vector<Term<F>> undecided_;
};

}  // namespace grothkit
