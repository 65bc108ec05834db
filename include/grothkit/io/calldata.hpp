#pragma once

// A proof as the arguments of a Solidity verifier.

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <grothkit/groth16/keys.hpp>
#include <span>
#include <string>

namespace grothkit {
namespace detail {

/// Quoted, with 64 hexadecimal digits unless it needs more.
template <Prime F>
std::string solidity_word(const F& element) {
  std::string digits;
  for (const std::uint64_t limb : element.to_int().limbs) digits.insert(0, fmt::format("{:016x}", limb));
  digits.erase(0, digits.find_first_not_of('0'));
  return fmt::format("\"0x{:0>64}\"", digits);
}

}  // namespace detail

/// The arguments of `verifyProof` in the contract that snarkjs exports, as `snarkjs zkey export soliditycalldata`
/// prints them. As Ethereum has it, Fq2 is c1 and then c0, and infinity is (0, 0).
template <PairingCurve C>
std::string to_solidity_calldata(const Proof<C>& proof, std::span<const typename C::Fr> public_values) {
  const auto pair = [](const auto& first, const auto& second) {
    return fmt::format("[{}, {}]", detail::solidity_word(first), detail::solidity_word(second));
  };
  std::string inputs;
  for (const auto& value : public_values) inputs += (inputs.empty() ? "" : ",") + detail::solidity_word(value);
  return fmt::format("{},[{},{}],{},[{}]", pair(proof.a.x, proof.a.y), pair(proof.b.x.c1, proof.b.x.c0),
                     pair(proof.b.y.c1, proof.b.y.c0), pair(proof.c.x, proof.c.y), inputs);
}

}  // namespace grothkit
