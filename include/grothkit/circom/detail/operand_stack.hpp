#pragma once

// Follows a function's stack while `Translator` reads it, and gives the values on it their registers.
//
// Most of what circom writes computes addresses. So an i32 on the stack stays a formula, register * scale + offset, for
// as long as it can, and usually ends up within the instruction that uses it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/circom/detail/program.hpp>
#include <grothkit/circom/detail/wasm_bytes.hpp>
#include <optional>
#include <vector>

namespace grothkit::detail::wasm {

/// Appends to `code_` the instructions that the values need. Each block sees only the stack above its own height.
class OperandStack {
 protected:
  static constexpr std::size_t most_nesting = 1 << 15;

  /// A constant has register 0. A register beyond the locals belongs to one value alone.
  struct Value {
    char type = i32;
    Register from = 0;
    std::uint32_t scale = 1, offset = 0;
  };

  struct Block {
    std::size_t height = 0;
    bool is_loop = false, is_dead = false;
    std::uint32_t start = 0;
    std::optional<std::uint32_t> test{};  ///< the jump of an `if` that has no target yet
    std::vector<std::uint32_t> exits{};
  };

  OperandStack(Function& function, std::vector<Instruction>& code, const Bytes& body)
      : function_(function), code_(code), body_(body) {}

  void push(const Value& value) {
    if (stack_.size() == most_nesting) body_.foreign("an expression that is nested too deep");
    stack_.push_back(value);
  }

  /// Type 0 takes any. Code that cannot be reached finds whatever it wants on an empty stack.
  Value pop(char type) {
    if (stack_.size() == blocks_.back().height) {
      if (!blocks_.back().is_dead) body_.damaged("an instruction lacks an operand");
      return {type};
    }
    const Value value = stack_.back();
    stack_.pop_back();
    settled_ = std::min(settled_, stack_.size());
    if (type != 0 && value.type != type) body_.damaged("an operand has the wrong type");
    return value;
  }

  bool is_temporary(Register which) const { return which >= function_.locals; }

  void release(Register which) {
    if (is_temporary(which)) free_.push_back(which);
  }

  Register allocate() {
    // Each temporary belongs to a value on the stack or to an operand, so their numbers fit a `Register`.
    if (free_.empty()) return static_cast<Register>(function_.registers++);
    const Register which = free_.back();
    free_.pop_back();
    return which;
  }

  /// Uses up the instruction's operands.
  std::uint32_t emit(const Instruction& instruction) {
    release(instruction.a);
    release(instruction.b);
    code_.push_back(instruction);
    return static_cast<std::uint32_t>(code_.size() - 1);
  }

  [[gnu::noinline]] Value produce(char type, const Instruction& instruction) {
    emit(instruction);
    code_.back().d = allocate();
    return {type, code_.back().d};
  }

  static Instruction copy_of(const Value& value) {
    if (value.type == i64) return {.op = Op::move, .a = value.from};
    return {.op = Op::affine, .a = value.from, .x = value.scale, .z = value.offset};
  }

  /// A register that holds the value itself.
  Register exact(const Value& value) {
    return value.scale == 1 && value.offset == 0 ? value.from : produce(value.type, copy_of(value)).from;
  }

  /// The value as a register and an offset.
  Value unscaled(const Value& value) { return value.scale == 1 ? value : Value{i32, exact(value)}; }

  /// Before a local may change, the values on the stack must stop referring to locals.
  [[gnu::noinline]] void settle() {
    for (; settled_ < stack_.size(); ++settled_) {
      Value& value = stack_[settled_];
      if (value.from != 0 && !is_temporary(value.from)) value = produce(value.type, copy_of(value));
    }
  }

  /// The place of the next instruction, as the target of a jump. Nothing is merged across it.
  std::uint32_t label() { return label_ = static_cast<std::uint32_t>(code_.size()); }

  Instruction* last_if(Op op) { return code_.size() > label_ && code_.back().op == op ? &code_.back() : nullptr; }

  /// The last instruction, if it is `op` and has made the temporary `which`.
  Instruction* maker_of(Register which, Op op) {
    Instruction* const last = last_if(op);
    return last != nullptr && is_temporary(which) && last->d == which ? last : nullptr;
  }

  Function& function_;
  std::vector<Instruction>& code_;
  Bytes body_;
  std::vector<Value> stack_;
  std::vector<Block> blocks_;

 private:
  std::vector<Register> free_;
  std::size_t settled_ = 0;  // no value below this height refers to a local
  std::uint32_t label_ = 0;
};

}  // namespace grothkit::detail::wasm
