#pragma once

// A prover whose backend is chosen at run time.

#include <grothkit/groth16/prover.hpp>
#include <memory>
#include <variant>

#include "backend.hpp"

namespace apps {

/// Takes the arguments that `grothkit::Prover` does.
template <grothkit::PairingCurve C>
class AnyProver {
  template <class B>
  using Held = std::unique_ptr<const grothkit::Prover<C, B>>;

 public:
  template <grothkit::KeySource Source>
  AnyProver(const AnyBackend& backend, const Source& key, const grothkit::KeyOptions& options = {},
            const grothkit::LoadHooks& hooks = {})
      : prover_(std::visit(
            [&]<class B>(const B& own) -> PerBackend<Held> {
              return std::make_unique<const grothkit::Prover<C, B>>(own, key, options, hooks);
            },
            backend)) {}

  template <class Values>
    requires requires(const grothkit::Prover<C, grothkit::Cpu>& prover, const Values& values) { prover.prove(values); }
  grothkit::Proof<C> prove(const Values& values, const grothkit::ProveOptions<typename C::Fr>& options = {}) const {
    return std::visit([&](const auto& prover) { return prover->prove(values, options); }, prover_);
  }

 private:
  PerBackend<Held> prover_;
};

}  // namespace apps
