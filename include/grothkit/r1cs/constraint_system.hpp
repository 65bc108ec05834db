#pragma once

// The interface that circuits are written against, and the functions that run a circuit.

#include <fmt/format.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <grothkit/core/text.hpp>
#include <grothkit/core/workers.hpp>
#include <grothkit/r1cs/linear_combination.hpp>
#include <new>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

namespace grothkit {

/// Names a scope, a variable or a constraint: `"round"`, or `{"round", 7}` for `round[7]`. It borrows its text, and
/// only the checker reads it.
struct Name {
  std::string_view text;
  std::optional<std::size_t> index;

  constexpr Name() = default;

  template <std::convertible_to<std::string_view> Text>
  constexpr Name(const Text& label) : text(label) {}  // NOLINT(google-explicit-constructor)

  template <std::integral Index>
  constexpr Name(std::string_view label, Index number) : text(label), index(static_cast<std::size_t>(number)) {}
};

/// How much room to set aside. `inputs` counts the constant.
struct CircuitSize {
  std::size_t constraints = 0, inputs = 1, aux = 0;
};

/// What a circuit is written against. A circuit must allocate and constrain the same whatever its values are.
///
/// - `allocate(value)` and `allocate_input(value)` make a private and a public variable.
/// - `allocate_bits(word, count)` makes up to 64 aux variables in a row from the low bits of `word`, and returns the
///   first. Like `allocate`, it adds no constraint.
/// - `enforce(a, b, c)` adds the constraint a * b = c. Each side is a `LinearExpression`, or a function that returns
///   one and is called only if `reads_constraints`. Where that is false, `skip_constraints(n)` stands for n calls.
/// - `scope(name)` returns a guard, and names what is added while it lives.
/// - `fork()` gives an empty system for a sub-circuit, which `absorb` appends.
template <class CS>
concept ConstraintSystem =
    Prime<typename CS::Field> && LinearExpression<typename CS::Combination> &&
    requires(CS& cs, const typename CS::Field& value, Variable x, const typename CS::Combination& sum, Name name) {
      typename std::bool_constant<CS::reads_constraints>;
      { cs.allocate(value, name) } -> std::same_as<Variable>;
      { cs.allocate_input(value, name) } -> std::same_as<Variable>;
      { cs.allocate_bits(std::uint64_t{}, std::size_t{}, name) } -> std::same_as<Variable>;
      { cs.value(x) } -> std::convertible_to<typename CS::Field>;
      cs.enforce(x, sum, x + x, name);
      cs.scope(name);
      { cs.absorb(cs.fork()) } -> std::same_as<VariableMap>;
    };

/// A circuit's own code threw. That exception is nested in this one.
class SynthesisError : public Error {
 public:
  using Error::Error;
};

/// Runs `circuit(cs)`, and turns any exception but the library's own and `std::bad_alloc` into `SynthesisError`.
template <ConstraintSystem CS, std::invocable<CS&> Circuit>
void synthesize(CS& cs, Circuit&& circuit) {
  try {
    circuit(cs);
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    std::throw_with_nested(SynthesisError(fmt::format("the circuit threw: {}", detail::printable(error.what()))));
  } catch (...) {
    std::throw_with_nested(SynthesisError("the circuit threw something that is not a std::exception"));
  }
}

/// Runs `part(sub_system, i)` for each i below `count` in parallel, and absorbs the results in order. A part may use
/// only its own variables and the constant; the returned maps let the caller tie the parts together afterwards.
template <ConstraintSystem CS, std::invocable<CS&, std::size_t> Part>
std::vector<VariableMap> synthesize_parallel(CS& cs, const Workers& workers, std::size_t count, Part&& part) {
  std::vector<CS> parts;
  parts.reserve(count);
  for (std::size_t i = 0; i < count; ++i) parts.push_back(cs.fork());
  workers.for_each(count, [&](std::size_t i) {
    CS own = std::move(parts[i]);  // neighbours in `parts` would share cache lines
    part(own, i);
    parts[i] = std::move(own);
  });
  std::vector<VariableMap> maps;
  maps.reserve(count);
  for (CS& done : parts) maps.push_back(cs.absorb(CS{std::move(done)}));  // frees each part as it goes
  return maps;
}

namespace detail {

template <class T>
concept Side = LinearExpression<T> || LinearExpression<std::remove_cvref_t<std::invoke_result_t<const T&>>>;

template <Prime F, Side E, class Sink>
void visit_side(const E& side, Sink&& sink) {
  if constexpr (LinearExpression<E>) {
    visit_terms<F>(side, Plus{}, sink);
  } else {
    visit_terms<F>(side(), Plus{}, sink);
  }
}

/// The guard of a scope that nobody names.
struct [[maybe_unused]] NoScope {
  ~NoScope() {}  // NOLINT(modernize-use-equals-default): keeps compilers from calling the guard unused
};

[[noreturn, gnu::noinline]] inline void refuse_variable(Variable variable) {
  throw InputError(fmt::format("{} variable {} does not exist in this constraint system; it comes from another one",
                               variable.is_input() ? "input" : "aux", variable.index()));
}

inline void require_word(std::size_t count) {
  if (count > 64) throw InputError(fmt::format("a word has 64 bits to allocate, not {}", count));
}

inline void require_other_system(const void* absorbing, const void* absorbed) {
  if (absorbing == absorbed) throw InputError("a constraint system cannot absorb itself");
}

}  // namespace detail
}  // namespace grothkit
