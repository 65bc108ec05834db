#pragma once

// The readers and writers that grothkit::compiled has for each shipped curve; see groth16/detail/instances.hpp.

#include <grothkit/io/json.hpp>
#include <grothkit/io/proving_key_file.hpp>
#include <grothkit/io/r1cs.hpp>
#include <grothkit/io/zkey.hpp>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are keywords and types
#define GROTHKIT_DETAIL_FILES(how, C)                                                             \
  how class grothkit::ProvingKeyFile<C>;                                                          \
  how class grothkit::PreparedKeyFile<C>;                                                         \
  how class grothkit::Zkey<C>;                                                                    \
  how void grothkit::Zkey<C>::read(const grothkit::Workers&, grothkit::KeyList, std::size_t,      \
                                   std::span<grothkit::G1Affine<C>>) const;                       \
  how void grothkit::Zkey<C>::read(const grothkit::Workers&, grothkit::KeyList, std::size_t,      \
                                   std::span<grothkit::G2Affine<C>>) const;                       \
  how grothkit::Zkey<C> grothkit::open_zkey<C>(const grothkit::InputFile&);                       \
  how grothkit::R1cs<C::Fr> grothkit::read_r1cs<C::Fr>(const grothkit::InputFile&);               \
  how grothkit::Proof<C> grothkit::read_proof_json<C>(const grothkit::InputFile&);                \
  how std::vector<C::Fr> grothkit::read_public_json<C::Fr>(const grothkit::InputFile&);           \
  how grothkit::VerifyingKey<C> grothkit::read_verifying_key_json<C>(const grothkit::InputFile&); \
  how std::string grothkit::to_json<C>(const grothkit::Proof<C>&);                                \
  how std::string grothkit::to_json<C>(const grothkit::VerifyingKey<C>&)
// NOLINTEND(bugprone-macro-parentheses)
