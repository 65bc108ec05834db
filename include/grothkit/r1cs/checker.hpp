#pragma once

// The constraint system for debugging: it names the constraint that fails, and the variables that none uses.

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <grothkit/r1cs/detail/name_tree.hpp>
#include <grothkit/r1cs/recorder.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace grothkit {

/// A path is the names of the enclosing scopes and then the thing's own, joined by '/'.
struct NamedConstraint {
  std::size_t index = 0;
  std::string path;
};

struct NamedVariable {
  Variable variable;
  std::string path;
};

struct ScopeCount {
  std::string path;
  std::size_t constraints = 0;  ///< with those of the scopes inside it

  friend bool operator==(const ScopeCount&, const ScopeCount&) = default;
};

/// The system for finding faults in a circuit, and the only one that keeps names.
template <Prime F, TermStorage Storage = RecycledStorage>
class Checker {
  using Node = detail::NameTree::Node;

 public:
  using Field = F;
  using Combination = LinearCombination<F, Storage>;
  static constexpr bool reads_constraints = true;

  /// Ends its scope when it is destroyed. The checker must not move before then.
  class [[nodiscard]] Scope {
   public:
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { current_ = outer_; }

   private:
    friend Checker;
    Scope(Node& current, Node inner) : current_(current), outer_(std::exchange(current, inner)) {}

    Node& current_;
    Node outer_;
  };

  Variable allocate(const F& value, const Name& name = {}) {
    aux_names_.push_back(names_.child(scope_, name));
    return recorder_.allocate(value);
  }

  Variable allocate_input(const F& value, const Name& name = {}) {
    input_names_.push_back(names_.child(scope_, name));
    return recorder_.allocate_input(value);
  }

  Variable allocate_bits(std::uint64_t word, std::size_t count, const Name& name = {}) {
    const Variable first = recorder_.allocate_bits(word, count);
    aux_names_.insert(aux_names_.end(), count, names_.child(scope_, name));
    return first;
  }

  F value(Variable variable) const { return recorder_.value(variable); }

  template <detail::Side A, detail::Side B, detail::Side C>
  [[gnu::noinline]] void enforce(const A& a, const B& b, const C& c, const Name& name = {}) {
    recorder_.enforce(a, b, c);
    rows_.push_back({scope_, names_.child(scope_, name)});
  }

  Scope scope(const Name& name) { return {scope_, names_.child(scope_, name)}; }
  static Checker fork() { return {}; }

  /// The sub-circuit's paths continue the current one.
  VariableMap absorb(const Checker& other) {
    const VariableMap map = recorder_.absorb(other.recorder_);
    const std::vector<Node> places = names_.graft(scope_, other.names_);
    for (std::size_t i = 1; i < other.input_names_.size(); ++i) input_names_.push_back(places[other.input_names_[i]]);
    for (const Node name : other.aux_names_) aux_names_.push_back(places[name]);
    for (const Row& row : other.rows_) rows_.push_back({places[row.scope], places[row.name]});
    return map;
  }

  std::size_t constraints() const noexcept { return rows_.size(); }

  std::optional<NamedConstraint> first_unsatisfied() const {
    const auto row = detail::first_unsatisfied<F>(recorder_.r1cs(), recorder_.witness().view(), Workers{1});
    if (!row) return std::nullopt;
    return NamedConstraint{*row, names_.path(rows_[*row].name)};
  }

  /// Throws `UnsatisfiedError`, naming the first constraint that fails.
  void check() const {
    const std::optional<NamedConstraint> failed = first_unsatisfied();
    if (!failed) return;
    throw UnsatisfiedError(detail::unsatisfied_message(failed->index, constraints()) +
                           (failed->path.empty() ? "" : ": " + failed->path));
  }

  /// The variables that no constraint uses, inputs first. A prover can give these any value.
  std::vector<NamedVariable> unconstrained() const {
    const R1cs<F> r1cs = recorder_.r1cs();
    Bitmap used{r1cs.wires};
    for (const SparseMatrix<F>* matrix : {&r1cs.a, &r1cs.b, &r1cs.c}) {
      for (const MatrixTerm& term : matrix->terms()) used.set(term.wire);
    }
    std::vector<NamedVariable> unused;
    const std::size_t inputs = input_names_.size();
    for (std::size_t wire = 1; wire < r1cs.wires; ++wire) {
      if (used[wire]) continue;
      unused.push_back(wire < inputs
                           ? NamedVariable{Variable::input(wire), names_.path(input_names_[wire])}
                           : NamedVariable{Variable::aux(wire - inputs), names_.path(aux_names_[wire - inputs])});
    }
    return unused;
  }

  /// The scopes that have constraints, in the order they were first named. The first, with no path, is the circuit.
  std::vector<ScopeCount> constraint_counts() const {
    std::vector<std::size_t> totals(names_.size());
    for (const Row& row : rows_) ++totals[row.scope];
    for (auto node = static_cast<Node>(totals.size()); node-- > 1;) totals[names_.parent(node)] += totals[node];
    std::vector<ScopeCount> counts;
    for (Node node = 0; node < totals.size(); ++node) {
      if (node == 0 || totals[node] != 0) counts.push_back({names_.path(node), totals[node]});
    }
    return counts;
  }

 private:
  struct Row {
    Node scope, name;
  };

  Recorder<F, Storage> recorder_;
  detail::NameTree names_;
  Node scope_ = 0;
  std::vector<Node> input_names_{0}, aux_names_;
  std::vector<Row> rows_;
};

}  // namespace grothkit
