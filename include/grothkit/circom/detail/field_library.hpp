#pragma once

// Recognises the field functions with which every generator starts, so that ours can run in their place.
//
// They are known by a hash of their code and constants, not by their names. A module whose library differs in any byte
// runs as it is, only slower. The hash need not resist forgery: a module decides its own witness anyway.

#include <cstddef>
#include <cstdint>
#include <grothkit/circom/detail/elements.hpp>
#include <grothkit/circom/detail/program.hpp>
#include <grothkit/circom/detail/wasm_bytes.hpp>
#include <grothkit/curves/bls12_381.hpp>
#include <grothkit/curves/bn254.hpp>
#include <optional>
#include <span>
#include <string_view>

namespace grothkit::detail::wasm {

/// FNV-1a, which is also how a generator looks up the name of an input.
constexpr std::uint64_t fnv(std::string_view bytes, std::uint64_t hash = 0xcbf29ce484222325) {
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

inline constexpr std::size_t library_functions = 81;

struct Replacement {
  std::uint32_t place;  ///< among the library's functions
  Op op;
  std::size_t parameters = 3, results = 0;
};

/// Those that a circuit's code calls.
inline constexpr Replacement replacements[] = {{33, Op::copy, 2},
                                               {34, Op::copy_elements},
                                               {35, Op::is_true, 1, 1},
                                               {39, Op::to_long, 1},
                                               {41, Op::field_negate, 2},
                                               {43, Op::to_int, 1, 1},
                                               {44, Op::field_add},
                                               {45, Op::field_subtract},
                                               {48, Op::field_equal},
                                               {49, Op::field_unequal},
                                               {50, Op::field_greater},
                                               {51, Op::field_not_less},
                                               {52, Op::field_less},
                                               {53, Op::field_not_greater},
                                               {54, Op::field_multiply},
                                               {55, Op::field_quotient},
                                               {56, Op::field_remainder},
                                               {58, Op::field_divide},
                                               {59, Op::field_power},
                                               {68, Op::field_left},
                                               {69, Op::field_right},
                                               {71, Op::field_and},
                                               {73, Op::field_or},
                                               {75, Op::field_xor},
                                               {77, Op::field_complement, 2},
                                               {78, Op::field_both},
                                               {79, Op::field_either},
                                               {80, Op::field_not, 2}};

/// Calls are hashed by their place in the library, since versions of circom differ in how many imports come before it.
inline std::uint64_t hash_code(Bytes body, std::size_t imports, std::uint64_t hash) {
  for (std::uint32_t groups = body.count(); groups > 0; --groups) {
    hash = (hash ^ body.number()) * 31;
    hash = fnv(body.take(1), hash);
  }
  while (!body.empty()) {
    const std::string_view start = body.rest();
    const std::uint8_t code = body.byte();
    if (code == 0x10) {
      hash = fnv(start.substr(0, 1), hash ^ (body.number() - imports));
      continue;
    }
    const bool accesses = code >= 0x28 && code <= 0x3e;
    if (accesses) body.number();
    if ((code >= 0x02 && code <= 0x04) || code == 0x0c || code == 0x0d || (code >= 0x20 && code <= 0x42))
      body.signed_number(64);
    hash = fnv(start.substr(0, start.size() - body.rest().size()), hash);
  }
  return hash;
}

/// The arithmetic that can replace the first functions of `program`, whose bodies these are. They must be valid.
inline std::optional<Elements> recognise_library(const Program& program, std::span<const Bytes> bodies) {
  const std::size_t imports = program.imports.size();
  for (const Replacement& each : replacements) {
    const Signature& found = program.signatures[program.functions[imports + each.place].signature];
    if (found != Signature{std::string(each.parameters, i32), std::string(each.results, i32)}) return std::nullopt;
  }
  std::uint64_t hash = fnv("");
  for (const Bytes& body : bodies) hash = hash_code(body, imports, hash);
  constexpr std::size_t first_constant = 8, end_of_constants = 1984;
  for (const Segment& segment : program.data) {
    if (segment.address + segment.bytes.size() > first_constant && segment.address < end_of_constants)
      hash = fnv(segment.bytes, hash ^ segment.address);
  }
  // circom has had one library for each curve, up to 2.2.3 at least.
  if (hash == 0x03b10762545027d4) return Elements::over<Bn254::Fr>();
  if (hash == 0x1323a704645419b9) return Elements::over<Bls12_381::Fr>();
  return std::nullopt;
}

}  // namespace grothkit::detail::wasm
