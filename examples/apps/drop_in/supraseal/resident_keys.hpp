#pragma once

// Keys that stay loaded between calls. Both forms of the interface share this part.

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

/// Opens a key, and starts to load it for the default device. A fault in its points shows in its first proof.
std::shared_ptr<const Key> open_key(const std::string& path);

class Device;

/// The proofs of one call, with one key on one device.
class Call {
 public:
  Call(const Key& key, std::optional<int> device);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  grothkit::Proof<Curve> prove(const grothkit::AssignmentView<Curve::Fr>& assignment,
                               const grothkit::ClassicBlinding<Curve::Fr>& blinding) const;

 private:
  const Key& key_;
  Device& device_;
};

}  // namespace supraseal
