#pragma once

// From a job to the bytes that go on chain.

#include <fmt/format.h>

#include <algorithm>
#include <boost/asio/use_future.hpp>
#include <cstddef>
#include <grothkit/filecoin/filecoin.hpp>
#include <grothkit/filecoin/window_witness.hpp>
#include <grothkit/pipeline/engine.hpp>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace grothkit::filecoin {

/// The input of each partition of a job, for an engine on backends like this one. The engine makes each witness when it
/// has room for it, on this backend's host threads. A device makes that of a WindowPoSt itself.
template <ProverBackend<Curve> B>
std::vector<ProofInput<Fr>> inputs_of(const B& backend, const std::shared_ptr<const Job>& job) {
  const Workers& workers = backend.workers();
  std::vector<ProofInput<Fr>> inputs;
  if constexpr (grothkit::detail::TakesFills<B, Curve> && JobBackend<B, WindowWires> &&
                !ResidentArray<std::span<const Fr>, B>) {
    if (circuit_of(*job).kind == Kind::window) {
      inputs.emplace_back([=] { return window_witness<B>(job, workers); });
      return inputs;
    }
  }
  for (std::size_t k = 0; k < circuit_of(*job).partitions(); ++k) {
    if (std::holds_alternative<PostJob>(*job)) {
      inputs.emplace_back([=](std::span<Fr> wires) { fill_witness(*job, k, wires, workers); });
    } else {
      inputs.emplace_back([=] { return witness_of(*job, k, workers); });
    }
  }
  return inputs;
}

/// Joins the proofs that an engine made of a job. It has verified each against its witness's public values, so this
/// makes sure that those are the statement's.
inline std::vector<std::byte> join_proofs(const Statement& statement, std::span<const ProvedStatement<Curve>> proofs) {
  std::vector<std::byte> bytes;
  for (std::size_t k = 0; k < circuit_of(statement).partitions(); ++k) {
    if (k >= proofs.size() || proofs[k].public_values != public_values(statement, k))
      throw UnsatisfiedError(fmt::format("partition {}: there is no proof of the job's statement", k));
    const std::vector<std::byte> part = to_bellman(proofs[k].proof);
    bytes.insert(bytes.end(), part.begin(), part.end());
  }
  return bytes;
}

struct ProverOptions {
  KeyOptions key{};
  /// By default one witness is made at a time, since each takes all threads and the device waits for the first.
  EngineOptions engine{};
};

/// Keeps one circuit's key on one or more backends, and proves its jobs, from many threads at once if need be. The
/// witness of one partition is made while another is proved.
template <ProverBackend<Curve> B>
class Prover {
 public:
  /// `key` is read here and not kept. Throws `InputError` if it is another circuit's.
  template <KeySource Source>
  Prover(const B& backend, Circuit circuit, const Source& key, const ProverOptions& options = {})
      : Prover({backend}, circuit, key, matrices_of(circuit, backend.workers()), options) {}

  /// On several devices, which share a job's partitions, and with matrices that the caller has at hand.
  template <KeySource Source>
  Prover(const std::vector<B>& backends, Circuit circuit, const Source& key, const RepeatedR1cs<Fr>& matrices,
         const ProverOptions& options = {})
      : circuit_(circuit),
        engine_(backends, one_witness_at_a_time(options.engine)),
        backend_(backends[0]),
        key_(engine_.add_key(circuit.name(), with_circuit(key, matrices), {.key = options.key, .keep = true})) {}

  const KeyHeader<Curve>& header() const noexcept { return key_.header(); }
  EngineStatus status() const { return engine_.status(); }

  /// `proof_bytes` for each partition, all verified. Throws `UnsatisfiedError` as `witness_of` does.
  std::vector<std::byte> prove(Job job) {
    if (circuit_of(job) != circuit_)
      throw InputError(fmt::format("the job is for {}, but the key for {}", circuit_of(job).name(), circuit_.name()));
    const auto shared = std::make_shared<const Job>(std::move(job));
    auto proofs = engine_.async_prove(key_, inputs_of(backend_, shared), boost::asio::use_future);
    try {
      return join_proofs(statement_of(*shared), proofs.get());
    } catch (const UnsatisfiedError&) {
      check(*shared, backend_.workers());
      throw InputError(fmt::format("the vanilla proof holds, so the key is damaged or is not for {}", circuit_.name()));
    }
  }

 private:
  static EngineOptions one_witness_at_a_time(EngineOptions options) {
    if (options.synthesis_threads == 0) options.synthesis_threads = 1;
    return options;
  }

  Circuit circuit_;
  Engine<B> engine_;
  B backend_;
  KeyHandle<Curve> key_;
};

}  // namespace grothkit::filecoin
