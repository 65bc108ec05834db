#pragma once

// The forms in which an engine takes a proof's input: a witness, a circuit, or a function that makes a witness.

#include <any>
#include <concepts>
#include <cstddef>
#include <functional>
#include <grothkit/curve/family.hpp>
#include <grothkit/groth16/uploaded_witness.hpp>
#include <grothkit/pipeline/detail/work.hpp>
#include <grothkit/r1cs/proving_assignment.hpp>
#include <grothkit/r1cs/witness.hpp>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace grothkit {
namespace detail {

/// A `BackendFill` without its type.
struct AnyFill {
  std::any fill;
  std::size_t bytes = 0;
};

template <class T, class F>
inline constexpr bool is_backend_fill = false;
template <Prime F, BasicBackend B>
inline constexpr bool is_backend_fill<BackendFill<F, B>, F> = true;

template <Prime F>
struct Values final : HostValues {
  std::variant<std::vector<F>, Witness<F>, WitnessOnly<F>, ProvingAssignment<F>, AnyFill> held;

  /// The `T` that is held, so that its memory is used again, or else a new one.
  template <class T>
  T& reused() {
    return std::holds_alternative<T>(held) ? std::get<T>(held) : held.template emplace<T>();
  }

  std::size_t bytes() const override {
    if (const auto* plain = std::get_if<std::vector<F>>(&held)) return plain->capacity() * sizeof(F);
    if (const auto* packed = std::get_if<Witness<F>>(&held)) return packed->bytes();
    if (const auto* system = std::get_if<WitnessOnly<F>>(&held)) return system->witness.bytes();
    if (const auto* fill = std::get_if<AnyFill>(&held)) return fill->bytes;
    const auto* all = std::get_if<ProvingAssignment<F>>(&held);
    return all == nullptr ? 0 : (all->inputs.size() + all->aux.size() + 3 * all->a.size()) * sizeof(F);
  }

  bool is_buffer() const noexcept override { return !std::holds_alternative<AnyFill>(held); }
};

/// What a task must know of its key before that is loaded.
struct KeyShape {
  CircuitSize most;
  bool has_matrices = true;
};

template <class Circuit, class F>
concept CircuitOver = std::invocable<Circuit&, WitnessOnly<F>&> && std::invocable<Circuit&, ProvingAssignment<F>&>;

template <PairingCurve C>
struct ProofTask;

}  // namespace detail

/// What one proof is made from: a witness, or something that an engine runs on a CPU worker once there is memory for
/// the result. It is destroyed before its job completes.
template <Prime F>
class ProofInput {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  /// A value for every wire.
  ProofInput(std::vector<F> witness) : values_(std::make_unique<detail::Values<F>>()) {
    values_->held = std::move(witness);
  }
  ProofInput(Witness<F> witness) : values_(std::make_unique<detail::Values<F>>()) {
    values_->held = std::move(witness);
  }

  /// A circuit, as for `Prover::prove_circuit`.
  template <detail::CircuitOver<F> Circuit>
  ProofInput(Circuit circuit) : is_circuit_(true) {
    keep(std::move(circuit), [](Circuit& own, detail::Values<F>& values, const detail::KeyShape& key) {
      const auto run = [&](auto& cs) {
        cs.clear();
        cs.reserve(key.most);
        synthesize(cs, own);
      };
      key.has_matrices ? run(values.template reused<WitnessOnly<F>>())
                       : run(values.template reused<ProvingAssignment<F>>());
    });
  }

  /// A function that writes every wire's value to a buffer, which may hold an earlier witness.
  template <class Fill>
    requires(!detail::CircuitOver<Fill, F>) && std::invocable<Fill&, std::span<F>>
  ProofInput(Fill fill) {
    keep(std::move(fill), [](Fill& own, detail::Values<F>& values, const detail::KeyShape& key) {
      auto& wires = values.template reused<std::vector<F>>();
      wires.resize(key.most.inputs + key.most.aux);
      own(std::span{wires});
    });
  }

  /// A function that returns a packed witness.
  template <class Make>
    requires std::same_as<std::invoke_result_t<Make&>, Witness<F>>
  ProofInput(Make make) : is_circuit_(true) {
    keep(std::move(make), [](Make& own, detail::Values<F>& values, const detail::KeyShape&) { values.held = own(); });
  }

  /// A function that returns a `BackendFill` for the engine's type of backend.
  template <class Make>
    requires detail::is_backend_fill<std::invoke_result_t<Make&>, F>
  ProofInput(Make make) {
    keep(std::move(make), [](Make& own, detail::Values<F>& values, const detail::KeyShape&) {
      auto fill = own();
      const std::size_t bytes = fill.host_bytes;
      values.held = detail::AnyFill{std::move(fill), bytes};
    });
  }
  // NOLINTEND(google-explicit-constructor)

 private:
  template <PairingCurve C>
  friend struct detail::ProofTask;

  // `std::function` must be copyable and a source need not be, so it is held through a pointer.
  template <class Source, class Use>
  void keep(Source source, Use use) {
    make_ = [own = std::make_shared<Source>(std::move(source)), use](auto& values, const auto& key) {
      use(*own, values, key);
    };
  }

  std::unique_ptr<detail::Values<F>> values_;
  std::function<void(detail::Values<F>&, const detail::KeyShape&)> make_;
  bool is_circuit_ = false;
};

}  // namespace grothkit
