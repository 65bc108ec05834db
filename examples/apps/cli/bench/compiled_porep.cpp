#include "compiled_porep.hpp"

#include <grothkit/grothkit.hpp>

#include "../../../porep/porep.hpp"

namespace cli {

grothkit::R1cs<CompiledPorep::Fr> CompiledPorep::r1cs() const {
  return grothkit::record<Fr>(Porep{log_size, seed, workers}, workers);
}

void CompiledPorep::operator()(grothkit::WitnessOnly<Fr>& cs) const { Porep{log_size, seed, workers}(cs); }
void CompiledPorep::operator()(grothkit::ProvingAssignment<Fr>& cs) const { Porep{log_size, seed, workers}(cs); }

}  // namespace cli
