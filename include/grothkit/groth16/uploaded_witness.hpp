#pragma once

// The one form in which the stages of a proof take their input. A plain witness, a packed one, an assignment and
// a witness that the backend makes all become an `UploadedWitness`, through `PreparedKey::upload`.

#include <cstddef>
#include <functional>
#include <grothkit/curve/family.hpp>
#include <grothkit/msm/options.hpp>
#include <grothkit/r1cs/backend_witness.hpp>
#include <grothkit/r1cs/density.hpp>
#include <grothkit/r1cs/witness.hpp>
#include <optional>
#include <span>
#include <vector>

namespace grothkit {

/// When a witness is copied to the backend, and so into which memory.
enum class Upload {
  ahead,   ///< beside the proof in progress, into memory that the plan does not count
  in_turn  ///< after it, into the room that the plan has for the witnesses of one batch
};

/// The wires that a key's A and B lists have points for, if its form filters them.
template <BasicBackend B>
struct Densities {
  Density<B> a, b;
};

/// A witness that is made in a backend's memory, so that it is never on the host and needs no upload.
template <Prime F, BasicBackend B>
struct BackendFill {
  /// Writes a value for every wire, or queues the work that does. It may be called again, on another device.
  std::function<void(const B& backend, SpanOf<B, F> wires)> fill{};
  Repeats repeats{};           ///< among the wires; see `MsmOptions::repeats`
  std::size_t host_bytes = 0;  ///< what `fill` holds, for an engine's budget
};

namespace detail {

/// The rows' values that an assignment brings along, on the host.
template <Prime F>
struct AssignmentRows {
  CircuitSize size{};
  std::span<const F> inputs{}, a{}, b{}, c{};

  template <class Assignment>
  static AssignmentRows of(const Assignment& assignment) {
    return {assignment.size(), assignment.inputs, assignment.a, assignment.b, assignment.c};
  }
};

/// A packed copy of a witness that is mostly bits, for a backend that would have to upload it. Empty otherwise.
template <Prime F, BasicBackend B>
std::optional<Witness<F>> packed_for_upload(const B& backend, std::span<const F> witness, std::size_t public_count) {
  const ScalarSample sample{witness.size()};
  if (ResidentArray<std::span<const F>, B> || sample.size < ScalarSample::least_size ||
      !sample.is_mostly_bits([&](std::size_t k) { return witness[k * sample.stride]; }))
    return std::nullopt;
  const ScopedTimer timer{backend.timeline(), "pack witness"};
  return Witness<F>::pack(witness, public_count, backend.workers());
}

}  // namespace detail

/// One proof's input, where a backend can read it. It borrows what was not copied: a witness if the backend computes in
/// host memory, and the rows' values of an assignment.
template <PairingCurve C, BasicBackend B>
struct UploadedWitness {
  using Fr = typename C::Fr;

  std::vector<Fr> public_values{};
  detail::BackendWitness<Fr, B> wires{};

  /// From an assignment or a `BackendFill`: the value of every wire, which `wires` then borrows.
  BufferOf<B, Fr> witness{};
  Repeats repeats{};  ///< among the wires; see `MsmOptions::repeats`

  // Only an assignment sets the rest.
  std::optional<Densities<B>> densities{};
  std::optional<detail::AssignmentRows<Fr>> rows{};
};

}  // namespace grothkit
