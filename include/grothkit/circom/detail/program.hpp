#pragma once

// A WebAssembly module after its validation, in the form that the interpreter runs.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace grothkit::detail::wasm {

/// Operations on the registers of a function's frame. Register 0 holds zero, and an i32 is kept zero-extended, so most
/// unsigned operations serve both widths. Below, `a` and `b` stand for the registers' values.
enum class Op : std::uint8_t {
  affine,    ///< d = a x + b y + z, in 32 bits
  constant,  ///< d = x + 2^32 y
  move,
  is_zero,
  equal,
  unequal,
  below,
  not_below,
  less32,
  not_less32,
  less64,
  not_less64,
  add64,
  subtract64,
  multiply32,
  multiply64,
  divide,
  remainder,
  bit_and,
  bit_or,
  bit_xor,
  left32,
  left64,
  right32,
  right64,
  signed_right64,
  // The address is a + x in 32 bits, plus y. A store writes b + z, and `load32` adds b to what it reads.
  load8,
  load32,
  signed_load32,
  load64,
  store8,
  store32,
  store64,
  memory_size,
  memory_grow,
  // These go to instruction z. One that goes back has the length of its loop in y.
  jump,
  jump_if,
  jump_unless,
  pass64,
  pass32,         ///< a + z is argument x of the next call
  call,           ///< function x, with its result in d
  call_indirect,  ///< entry a of the table, which must have signature x
  call_host,      ///< import x
  leave,          ///< returns a
  trap,
  // In place of calls to circom's field functions. The operands are the elements at a + x and b + y, and the result is
  // the one at d + z.
  copy,
  copy_elements,   ///< b + y of them
  copy_constants,  ///< y elements, whose addresses are in `Program::sources` from x on
  jump_if_true,
  jump_if_false,
  is_true,  ///< into register d
  to_int,   ///< into register d, times y, plus b
  to_long,  ///< in place, as a plain integer
  field_add,
  field_subtract,
  field_multiply,
  field_equal,
  field_unequal,
  field_less,
  field_not_less,
  field_greater,
  field_not_greater,
  field_negate,
  field_divide,
  field_power,
  field_quotient,
  field_remainder,
  field_left,
  field_right,
  field_and,
  field_or,
  field_xor,
  field_complement,
  field_both,
  field_either,
  field_not
};

using Register = std::uint16_t;

struct Instruction {
  Op op = Op::trap;
  Register d = 0, a = 0, b = 0;
  std::uint32_t x = 0, y = 0, z = 0;
};

/// A signature is the types of the parameters, as `i32` and `i64`, and those of the results, of which there is one at
/// most.
inline constexpr char i32 = 'i', i64 = 'I';
inline constexpr std::size_t most_parameters = 16;

struct Signature {
  std::string parameters, results;

  friend bool operator==(const Signature&, const Signature&) = default;
};

struct Function {
  std::uint32_t signature = 0;
  std::uint32_t parameters = 0, locals = 0, registers = 0;
  std::uint32_t first = 0, length = 0;  ///< of its instructions
};

/// What a generator may import. Only the first takes an argument, and none has a result.
enum class Import : std::uint8_t { exception, error_message, log_text, log_value };

struct Segment {
  std::size_t address = 0;
  std::string bytes;
};

inline constexpr std::size_t page_bytes = 1 << 16, most_pages = 1 << 16;
inline constexpr std::uint32_t no_function = ~std::uint32_t{0};

struct Program {
  std::vector<Signature> signatures;
  std::vector<Import> imports;
  std::vector<Function> functions;  ///< the imports come first, and have no instructions
  std::vector<std::uint32_t> table;
  std::map<std::string, std::uint32_t, std::less<>> exports;
  std::size_t pages = 0, page_limit = most_pages;
  std::vector<Segment> data;
  std::vector<Instruction> code;
  std::vector<std::uint32_t> sources;  ///< each is that of an element within the memory
};

}  // namespace grothkit::detail::wasm
