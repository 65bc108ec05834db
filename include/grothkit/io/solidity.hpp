#pragma once

// A verifier for Ethereum, as the source of a contract. It uses the precompiles of EIP-196 and EIP-197.

#include <fmt/format.h>

#include <concepts>
#include <cstddef>
#include <grothkit/curves/bn254.hpp>
#include <grothkit/groth16/keys.hpp>
#include <grothkit/io/output_kind.hpp>
#include <string>

namespace grothkit {
namespace detail {

// The key's G2 points are negated here, so that the contract hands the proof to the precompiles as it comes. Those
// refuse a coordinate that is not below p and a point outside its group, but take any scalar: hence the test against r.
inline constexpr const char* solidity_verifier = R"(// SPDX-License-Identifier: UNLICENSED
{mark}
pragma solidity ^0.8.13;

contract Groth16Verifier {{
    /// Whether the proof (a, b, c) holds for these public values. In b, each coordinate has its imaginary part first.
    /// Anyone can turn a valid proof into another, so do not use its bytes to detect a replay.
    function verifyProof(
        uint256[2] calldata a,
        uint256[2][2] calldata b,
        uint256[2] calldata c,
        uint256[{count}] calldata values
    ) public view returns (bool valid) {{
        assembly ("memory-safe") {{
            // Adds value * (x, y) to the point at m. Fails for a value that is not below the group's order.
            function accumulate(m, value, x, y) -> ok {{
                let term := add(m, 0x40)
                mstore(term, x)
                mstore(add(m, 0x60), y)
                mstore(add(m, 0x80), value)
                ok := and(lt(value, {order}), staticcall(gas(), 7, term, 0x60, term, 0x40))
                ok := and(ok, staticcall(gas(), 6, m, 0x80, m, 0x40))
            }}

            // X = IC[0] + the sum of values[i] * IC[i + 1]
            let m := mload(0x40)
            valid := {start}
{sum}
            // e(X, -gamma) e(a, b) e(c, -delta) e(alpha, -beta) = 1
            if valid {{
{gamma}                calldatacopy(add(m, 0xc0), a, 0x40)
                calldatacopy(add(m, 0x100), b, 0x80)
                calldatacopy(add(m, 0x180), c, 0x40)
{rest}                valid := staticcall(gas(), 8, m, 0x300, m, 0x20)
                valid := and(valid, eq(mload(m), 1))
            }}
        }}
    }}
}}
)";

}  // namespace detail

/// A contract whose `verifyProof` takes what `to_solidity_calldata` gives. Throws `InputError` for a malformed key, and
/// `ForgeableKeyError` for a weak one.
template <std::same_as<Bn254> C>
std::string to_solidity_verifier(const VerifyingKey<C>& key) {
  key.validate();
  key.refuse_if_forgeable();
  const auto store = [](std::size_t indent, std::size_t offset, const auto&... words) {
    std::string lines;
    for (const std::string& word : {words.to_string()...}) {
      lines += fmt::format("{}mstore({}, {})\n", std::string(indent, ' '),
                           offset == 0 ? "m" : fmt::format("add(m, {:#x})", offset), word);
      offset += 32;
    }
    return lines;
  };
  const auto store_negated = [&](std::size_t offset, const G2Affine<C>& point) {
    return store(16, offset, point.x.c1, point.x.c0, -point.y.c1, -point.y.c0);
  };
  std::string sum = store(12, 0, key.ic[0].x, key.ic[0].y);
  for (std::size_t i = 1; i < key.ic.size(); ++i)
    sum += fmt::format(
        "{0}valid := and(valid, accumulate(m, calldataload(add(values, {1:#x})),\n{0}    {2},\n{0}    {3}))\n",
        std::string(12, ' '), 32 * (i - 1), key.ic[i].x.to_string(), key.ic[i].y.to_string());
  const bool none = key.public_count() == 0;  // Solidity has no array of length 0, so it takes an empty dynamic one
  return fmt::format(fmt::runtime(detail::solidity_verifier), fmt::arg("mark", detail::solidity_mark),
                     fmt::arg("count", none ? "" : std::to_string(key.public_count())),
                     fmt::arg("order", C::Fr::modulus.to_string()),
                     fmt::arg("start", none ? "iszero(values.length)" : "1"), fmt::arg("sum", sum),
                     fmt::arg("gamma", store_negated(0x40, key.gamma)),
                     fmt::arg("rest", store_negated(0x1c0, key.delta) + store(16, 0x240, key.alpha.x, key.alpha.y) +
                                          store_negated(0x280, key.beta)));
}

}  // namespace grothkit
