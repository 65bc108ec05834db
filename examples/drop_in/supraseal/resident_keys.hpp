#pragma once

// Keys that stay on their devices between calls. Both forms of the interface share this part.

#include <grothkit/curves/bls12_381.hpp>
#include <grothkit/groth16/assemble.hpp>
#include <grothkit/r1cs/assignment_view.hpp>
#include <memory>
#include <optional>
#include <string>

namespace supraseal {

using Curve = grothkit::Bls12_381;

/// An open Parameters file. It is loaded again if it was evicted, and leaves all devices when it is destroyed.
class Key;

/// Opens a key and loads it on the default device.
std::shared_ptr<const Key> open_key(const std::string& path);

grothkit::Proof<Curve> prove(const Key& key, std::optional<int> device,
                             const grothkit::AssignmentView<Curve::Fr>& assignment,
                             const grothkit::ClassicBlinding<Curve::Fr>& blinding);

}  // namespace supraseal
