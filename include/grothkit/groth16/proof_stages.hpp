#pragma once

// What passes between `Prover::upload`, `start` and `finish`.

#include <cstddef>
#include <grothkit/groth16/assemble.hpp>
#include <grothkit/groth16/detail/list_sums.hpp>
#include <grothkit/groth16/prepared_key.hpp>
#include <grothkit/r1cs/backend_witness.hpp>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace grothkit {

/// A witness in the memory of a backend. Where that is the host's, it borrows the witness that it was made from.
template <PairingCurve C, ProverBackend<C> B>
class UploadedWitness {
  friend class Prover<C, B>;
  using Fr = typename C::Fr;

  UploadedWitness(const B& backend, const WitnessView<Fr>& host, std::optional<std::size_t> wide,
                  std::span<const Fr> inputs, bool aside)
      : values_(backend, host, host.whole_count == host.size ? 0 : wide.value_or(0), aside),
        wide_(wide),
        inputs_(inputs.begin(), inputs.end()) {}

  detail::BackendWitness<Fr, B> values_;
  std::optional<std::size_t> wide_;
  std::vector<Fr> inputs_;
};

/// Proofs whose work is queued on a backend.
template <PairingCurve C, ProverBackend<C> B>
class StartedProofs {
 public:
  std::size_t size() const noexcept { return inputs_.size(); }

  std::span<const typename C::Fr> public_values(std::size_t member = 0) const {
    detail::require_batch_member(member, size());
    return inputs_[member];
  }

  /// Waits for one proof's sums and finishes them on the host. Safe to call from many threads.
  ProofSums<C> sums(std::size_t member = 0, const Workers& workers = Workers{1}) const {
    detail::require_batch_member(member, size());
    const Batch& batch = batches_[member / batch_size_];
    const std::size_t i = member % batch_size_;
    ProofSums<C> sums;
    // In the order of the queue, so that one thread finishes each sum while the device works on the next.
    detail::in_parallel(
        workers, [&] { sums.b = batch.b.get(i); }, [&] { sums.a = batch.a.get(i); }, [&] { sums.l = batch.l.get(i); },
        [&] {
          if (with_b_g1_) sums.b_g1 = batch.b_g1.get(i);
        },
        [&] { sums.h = batch.h.get(i); });
    return sums;
  }

 private:
  friend class Prover<C, B>;

  struct Batch {
    detail::PendingTotal<G1Group<C>, B> a{}, b_g1{}, l{}, h{};
    detail::PendingTotal<G2Group<C>, B> b{};
  };

  StartedProofs(std::size_t batch_size, bool with_b_g1) : batch_size_(batch_size), with_b_g1_(with_b_g1) {}

  std::size_t batch_size_;
  bool with_b_g1_;
  std::vector<Batch> batches_;
  std::vector<std::vector<typename C::Fr>> inputs_;
};

}  // namespace grothkit
