#pragma once

// What passes from `Prover::start` to `Prover::finish`.

#include <algorithm>
#include <cstddef>
#include <grothkit/groth16/protocol.hpp>
#include <span>
#include <utility>
#include <vector>

namespace grothkit {

/// Any number of proofs whose work is queued on a backend.
template <PairingCurve C, ProverBackend<C> B>
class StartedProofs {
 public:
  StartedProofs() = default;

  /// Queues them in batches of `key.plan().batch`.
  StartedProofs(const B& backend, const PreparedKey<C, B>& key, std::vector<UploadedWitness<C, B>> witnesses,
                bool classic)
      : batch_size_(key.plan().batch) {
    for (std::size_t first = 0; first < witnesses.size(); first += batch_size_) {
      std::vector<UploadedWitness<C, B>> batch;
      for (std::size_t i = first; i < std::min(first + batch_size_, witnesses.size()); ++i) {
        public_values_.push_back(witnesses[i].public_values);
        batch.push_back(std::move(witnesses[i]));
      }
      batches_.push_back(start_proofs(backend, key, std::move(batch), classic));
    }
  }

  std::size_t size() const noexcept { return public_values_.size(); }

  std::span<const typename C::Fr> public_values(std::size_t member = 0) const {
    detail::require_batch_member(member, size());
    return public_values_[member];
  }

  /// Waits for one proof's sums and finishes them on the host. Safe to call from many threads.
  ProofSums<C> sums(std::size_t member = 0, const Workers& workers = Workers{1}) const {
    detail::require_batch_member(member, size());
    return batches_[member / batch_size_].get(member % batch_size_, workers);
  }

  /// See `PendingSums::get_before_h`.
  std::pair<ProofSums<C>, LateSum<C>> sums_before_h(std::size_t member = 0) const {
    detail::require_batch_member(member, size());
    return batches_[member / batch_size_].get_before_h(member % batch_size_);
  }

 private:
  std::size_t batch_size_ = 1;
  std::vector<PendingSums<C, B>> batches_;
  std::vector<std::vector<typename C::Fr>> public_values_;
};

}  // namespace grothkit
