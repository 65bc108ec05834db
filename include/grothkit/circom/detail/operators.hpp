#pragma once

// The operators of WebAssembly that become one instruction each.

#include <cstdint>
#include <grothkit/circom/detail/program.hpp>

namespace grothkit::detail::wasm {

/// An instruction that takes two numbers, by its code in a module.
struct Arithmetic {
  std::uint8_t code;
  Op op;
  char operands, result;
  bool swaps = false;
};

inline constexpr Arithmetic arithmetic[] = {{0x46, Op::equal, i32, i32},
                                            {0x47, Op::unequal, i32, i32},
                                            {0x48, Op::less32, i32, i32},
                                            {0x49, Op::below, i32, i32},
                                            {0x4a, Op::less32, i32, i32, true},
                                            {0x4b, Op::below, i32, i32, true},
                                            {0x4c, Op::not_less32, i32, i32, true},
                                            {0x4d, Op::not_below, i32, i32, true},
                                            {0x4e, Op::not_less32, i32, i32},
                                            {0x4f, Op::not_below, i32, i32},
                                            {0x51, Op::equal, i64, i32},
                                            {0x52, Op::unequal, i64, i32},
                                            {0x53, Op::less64, i64, i32},
                                            {0x54, Op::below, i64, i32},
                                            {0x55, Op::less64, i64, i32, true},
                                            {0x56, Op::below, i64, i32, true},
                                            {0x57, Op::not_less64, i64, i32, true},
                                            {0x58, Op::not_below, i64, i32, true},
                                            {0x59, Op::not_less64, i64, i32},
                                            {0x5a, Op::not_below, i64, i32},
                                            {0x6e, Op::divide, i32, i32},
                                            {0x70, Op::remainder, i32, i32},
                                            {0x71, Op::bit_and, i32, i32},
                                            {0x72, Op::bit_or, i32, i32},
                                            {0x73, Op::bit_xor, i32, i32},
                                            {0x74, Op::left32, i32, i32},
                                            {0x76, Op::right32, i32, i32},
                                            {0x7c, Op::add64, i64, i64},
                                            {0x7d, Op::subtract64, i64, i64},
                                            {0x7e, Op::multiply64, i64, i64},
                                            {0x80, Op::divide, i64, i64},
                                            {0x82, Op::remainder, i64, i64},
                                            {0x83, Op::bit_and, i64, i64},
                                            {0x84, Op::bit_or, i64, i64},
                                            {0x85, Op::bit_xor, i64, i64},
                                            {0x86, Op::left64, i64, i64},
                                            {0x87, Op::signed_right64, i64, i64},
                                            {0x88, Op::right64, i64, i64}};

}  // namespace grothkit::detail::wasm
