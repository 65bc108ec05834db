#pragma once

// The part of `prepare` that `filecoin prepare` shares.

#include <grothkit/io/prepared_key_file.hpp>
#include <grothkit/io/proving_key_file.hpp>
#include <string>

#include "../common/backend.hpp"
#include "../common/run.hpp"

namespace cli {

/// Writes and commits the prepared key. It goes on from `checkpoint` if that file is there, saves its progress in it,
/// and removes it at the end.
template <grothkit::PairingCurve C>
void prepare_key(apps::Run& run, const apps::AnyBackend& backend, const grothkit::ProvingKeyFile<C>& key,
                 const grothkit::R1cs<typename C::Fr>& r1cs, grothkit::OutputFile& output,
                 const std::string& checkpoint, grothkit::StoreMatrices store);

}  // namespace cli
