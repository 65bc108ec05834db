#pragma once

// A `KeySource` without its type, so that the loading of a key is compiled once for all kinds of source.

#include <cstddef>
#include <functional>
#include <grothkit/groth16/keys.hpp>
#include <grothkit/r1cs/repeated_r1cs.hpp>
#include <optional>
#include <span>
#include <tuple>

namespace grothkit::detail {

/// It borrows the source.
template <PairingCurve C>
struct SourceView {
  using Fr = typename C::Fr;
  template <Group G>
  using Read = std::function<void(const Workers&, KeyList, std::size_t, std::span<Affine<G>>)>;
  using UseMatrices = std::function<void(const KeyMatrices<Fr>&)>;
  using UseCircuit = std::function<void(const R1cs<Fr>&, const std::optional<Repetition>&)>;

  const KeyHeader<C>& header;
  std::tuple<Read<G1Group<C>>, Read<G2Group<C>>> reads;
  /// Calls the second function if the source has a circuit, and otherwise the first.
  std::function<void(const UseMatrices&, const UseCircuit&)> with_rows;

  /// The header is an argument of its own, because a source may return it by value.
  template <KeySource Source>
  static SourceView of(const Source& source, const KeyHeader<C>& header) {
    const auto read = [&source](const Workers& workers, KeyList list, std::size_t offset, auto out) {
      source.read(workers, list, offset, out);
    };
    const auto rows = [&source]([[maybe_unused]] const UseMatrices& matrices,
                                [[maybe_unused]] const UseCircuit& circuit) {
      if constexpr (requires { source.circuit().repetition; }) {
        circuit(source.circuit().stored, source.circuit().repetition);
      } else if constexpr (requires { source.circuit(); }) {
        circuit(source.circuit(), std::nullopt);
      } else {
        matrices(source.matrices());
      }
    };
    return {header, {read, read}, rows};
  }
};

}  // namespace grothkit::detail
