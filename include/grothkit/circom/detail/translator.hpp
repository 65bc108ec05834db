#pragma once

// Validates the body of a function, and turns its stack code into instructions on registers.

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <grothkit/circom/detail/field_library.hpp>
#include <grothkit/circom/detail/operand_stack.hpp>
#include <grothkit/circom/detail/operators.hpp>
#include <grothkit/circom/detail/program.hpp>
#include <grothkit/circom/detail/wasm_bytes.hpp>
#include <string>
#include <utility>
#include <vector>

namespace grothkit::detail::wasm {

class Translator : OperandStack {
 public:
  /// With `replaces`, calls to the field library become single instructions.
  Translator(Program& program, std::size_t index, const Bytes& body, bool replaces)
      : OperandStack(program.functions[index], program.code, body),
        program_(program),
        signature_(program.signatures[function_.signature]),
        replaces_(replaces) {}

  /// Appends the function to the program's code.
  [[gnu::noinline, gnu::flatten]] void run() {
    types_ = i32 + signature_.parameters;
    for (std::uint32_t groups = body_.count(); groups > 0; --groups) {
      const std::uint32_t count = body_.number();
      if (types_.size() + count > most_locals) body_.foreign("a function with too many locals");
      types_.append(count, read_type(body_));
    }
    function_.parameters = static_cast<std::uint32_t>(signature_.parameters.size());
    function_.locals = function_.registers = static_cast<std::uint32_t>(types_.size());
    function_.first = label();
    blocks_.emplace_back();
    while (!blocks_.empty()) translate(body_.byte());
    if (!body_.empty()) body_.damaged("a function goes on after its end");
    function_.length = label() - function_.first;
  }

  static char read_type(Bytes& bytes) {
    const std::uint8_t code = bytes.byte();
    if (code != 0x7f && code != 0x7e) bytes.foreign("a value that is not an integer");
    return code == 0x7f ? i32 : i64;
  }

 private:
  static constexpr std::size_t most_locals = 1024;

  void translate(std::uint8_t code) {
    switch (code) {
      case 0x00:
        emit({Op::trap});
        return die();
      case 0x01:
        return;
      case 0x02:
      case 0x03:
      case 0x04:
        return open(code == 0x03, code == 0x04);
      case 0x05:
        return otherwise();
      case 0x0b:
        return close();
      case 0x0c:
        branch(emit({Op::jump}));
        return die();
      case 0x0d:
        return branch(jump_on(pop(i32), true));
      case 0x0f:
        leave();
        return die();
      case 0x10:
        return call();
      case 0x11:
        return call_indirect();
      case 0x1a:
        return release(pop(0).from);
      case 0x20:
        return push(local());
      case 0x21:
      case 0x22:
        return set_local(code == 0x22);
      case 0x28:
        return load(Op::load32, i32, 2);
      case 0x29:
        return load(Op::load64, i64, 3);
      case 0x2d:
        return load(Op::load8, i32, 0);
      case 0x34:
        return load(Op::signed_load32, i64, 2);
      case 0x35:
        return load(Op::load32, i64, 2);
      case 0x36:
        return store(Op::store32, i32, 2);
      case 0x37:
        return store(Op::store64, i64, 3);
      case 0x3a:
        return store(Op::store8, i32, 0);
      case 0x3e:
        return store(Op::store32, i64, 2);
      case 0x3f:
      case 0x40:
        if (body_.byte() != 0) body_.foreign("a second memory");
        return code == 0x3f ? push(produce(i32, {Op::memory_size})) : unary(Op::memory_grow, i32, i32);
      case 0x41:
        return push({.offset = static_cast<std::uint32_t>(body_.signed_number(32))});
      case 0x42: {
        const std::uint64_t value = body_.signed_number(64);
        return push(produce(i64, {.op = Op::constant,
                                  .x = static_cast<std::uint32_t>(value),
                                  .y = static_cast<std::uint32_t>(value >> 32)}));
      }
      case 0x45:
      case 0x50:
        return unary(Op::is_zero, code == 0x45 ? i32 : i64, i32);
      case 0x6a:
      case 0x6b:
        return add(code == 0x6b);
      case 0x6c:
        return multiply();
      case 0xa7:
        return push(produce(i32, {.op = Op::affine, .a = exact(pop(i64)), .x = 1}));
      case 0xad:
        return push({i64, exact(pop(i32))});
      default:
        return binary(code);
    }
  }

  // Control.

  [[gnu::noinline]] void die() {
    while (stack_.size() > blocks_.back().height) release(pop(0).from);
    blocks_.back().is_dead = true;
  }

  /// A jump with no target yet. It takes the place of the tests that have just made its condition.
  [[gnu::noinline]] std::uint32_t jump_on(const Value& condition, bool sense) {
    Register tested = exact(condition);
    release(tested);
    if (const Instruction* const negation = maker_of(tested, Op::is_zero)) {
      tested = negation->a;
      sense = !sense;
      code_.pop_back();
    }
    if (Instruction* const test = maker_of(tested, Op::is_true)) {
      test->op = sense ? Op::jump_if_true : Op::jump_if_false;
    } else {
      code_.push_back({.op = sense ? Op::jump_if : Op::jump_unless, .a = tested});
    }
    return static_cast<std::uint32_t>(code_.size() - 1);
  }

  [[gnu::noinline]] void open(bool is_loop, bool is_if) {
    if (body_.byte() != 0x40) body_.foreign("a block with a result");
    if (blocks_.size() == most_nesting) body_.foreign("blocks that are nested too deep");
    const Value condition = is_if ? pop(i32) : Value{};
    settle();
    Block block{.height = stack_.size(), .is_loop = is_loop};
    if (is_if) block.test = jump_on(condition, false);
    block.start = label();
    blocks_.push_back(std::move(block));
  }

  void require_balance() const {
    if (stack_.size() != blocks_.back().height) body_.damaged("a block leaves values behind");
  }

  [[gnu::noinline]] void otherwise() {
    Block& block = blocks_.back();
    if (!block.test) body_.damaged("an else has no if");
    const std::uint32_t test = *block.test;
    require_balance();
    block.exits.push_back(emit({Op::jump}));
    code_[test].z = label();
    block.test.reset();
    block.is_dead = false;
  }

  [[gnu::noinline]] void close() {
    if (blocks_.size() == 1) leave();
    require_balance();
    Block& block = blocks_.back();
    if (block.test) block.exits.push_back(*block.test);
    for (const std::uint32_t exit : block.exits) code_[exit].z = label();
    blocks_.pop_back();
  }

  [[gnu::noinline]] void branch(std::uint32_t jump) {
    const std::uint32_t depth = body_.number();
    if (depth >= blocks_.size() - 1) body_.foreign("a branch out of its function");
    Block& target = blocks_[blocks_.size() - 1 - depth];
    if (!target.is_loop) return target.exits.push_back(jump);
    code_[jump].z = target.start;
    code_[jump].y = jump - target.start + 1;
  }

  [[gnu::noinline]] void leave() {
    emit({.op = Op::leave, .a = signature_.results.empty() ? Register{0} : exact(pop(signature_.results[0]))});
  }

  [[gnu::noinline]] void pass_arguments(const Signature& signature) {
    for (auto i = static_cast<std::uint32_t>(signature.parameters.size()); i-- > 0;) {
      const Value value = unscaled(pop(signature.parameters[i]));
      emit({.op = value.type == i64 ? Op::pass64 : Op::pass32, .a = value.from, .x = i, .z = value.offset});
    }
  }

  /// A function with no result returns register 0 to register 0.
  void finish_call(const Signature& signature, const Instruction& instruction) {
    signature.results.empty() ? (void)emit(instruction) : push(produce(signature.results[0], instruction));
  }

  void call() {
    const std::uint32_t index = body_.number();
    if (index >= program_.functions.size()) body_.damaged("it calls a function that it does not have");
    const std::size_t imports = program_.imports.size();
    if (replaces_) {
      for (const Replacement& each : replacements) {
        if (imports + each.place == index) return replace(each);
      }
    }
    const Signature& signature = program_.signatures[program_.functions[index].signature];
    pass_arguments(signature);
    finish_call(signature, {.op = index < imports ? Op::call_host : Op::call, .x = index});
  }

  [[gnu::noinline]] void call_indirect() {
    const std::uint32_t index = body_.number();
    if (index >= program_.signatures.size() || body_.number() != 0) body_.damaged("an indirect call has no such type");
    const Signature& signature = program_.signatures[index];
    const Register entry = exact(pop(i32));
    pass_arguments(signature);
    finish_call(signature, {.op = Op::call_indirect, .a = entry, .x = index});
  }

  void replace(const Replacement& call) {
    const Value b = call.parameters == 3 ? unscaled(pop(i32)) : Value{}, a = unscaled(pop(i32));
    Instruction instruction{.op = call.op, .a = a.from, .b = b.from, .x = a.offset, .y = b.offset};
    if (call.op == Op::to_int) instruction.y = 1;
    if (call.results == 1) return push(produce(i32, instruction));
    if (call.parameters == 1) return (void)emit(instruction);
    const Value result = unscaled(pop(i32));
    instruction.d = result.from;
    instruction.z = result.offset;
    if (call.op != Op::copy || !extends_copy(instruction)) emit(instruction);
    release(result.from);
  }

  /// A template fills its arrays of constants element by element, each time that it runs. Those copies become one.
  bool extends_copy(const Instruction& next) {
    Instruction* const last = last_if(Op::copy) != nullptr ? last_if(Op::copy) : last_if(Op::copy_constants);
    const auto is_constant = [&](const Instruction& copy) {
      return copy.a == 0 && copy.x + element_bytes <= program_.pages * page_bytes;
    };
    if (last == nullptr || last->d != next.d || !is_constant(next)) return false;
    const bool is_first = last->op == Op::copy;
    if ((is_first && !is_constant(*last)) || next.z != last->z + (is_first ? 1 : last->y) * element_bytes) return false;
    if (is_first) {
      program_.sources.push_back(last->x);
      *last = {Op::copy_constants, last->d, 0, 0, static_cast<std::uint32_t>(program_.sources.size() - 1), 1, last->z};
    }
    program_.sources.push_back(next.x);
    ++last->y;
    return true;
  }

  // Locals, memory and arithmetic.

  Value local() {
    const std::uint32_t index = body_.number();
    if (index >= types_.size() - 1) body_.damaged("it uses a local that it does not have");
    return {types_[index + 1], static_cast<Register>(index + 1)};
  }

  [[gnu::noinline]] void set_local(bool keeps) {
    const Value target = local(), value = pop(target.type);
    settle();
    const bool is_fresh = value.scale == 1 && value.offset == 0 &&
                          (maker_of(value.from, Op::load32) != nullptr || maker_of(value.from, Op::call) != nullptr);
    is_fresh ? release(value.from) : (void)emit(copy_of(value));
    code_.back().d = target.from;
    if (keeps) push(target);
  }

  Instruction access(Op op, std::uint32_t log_size, Register value) {
    if (body_.number() > log_size) body_.damaged("an alignment is too large");
    const Value address = unscaled(pop(i32));
    return {.op = op, .a = address.from, .b = value, .x = address.offset, .y = body_.number()};
  }

  [[gnu::noinline]] void load(Op op, char type, std::uint32_t log_size) {
    push(produce(type, access(op, log_size, 0)));
  }

  [[gnu::noinline]] void store(Op op, char type, std::uint32_t log_size) {
    const Value value = unscaled(pop(type));
    emit(access(op, log_size, value.from));
    code_.back().z = value.offset;
  }

  [[gnu::noinline]] void unary(Op op, char operand, char result) {
    push(produce(result, {.op = op, .a = exact(pop(operand))}));
  }

  [[gnu::noinline]] void binary(std::uint8_t code) {
    for (const Arithmetic& rule : arithmetic) {
      if (rule.code != code) continue;
      const Register b = exact(pop(rule.operands)), a = exact(pop(rule.operands));
      return push(produce(rule.result, {.op = rule.op, .a = rule.swaps ? b : a, .b = rule.swaps ? a : b}));
    }
    body_.foreign(fmt::format("the instruction 0x{:02x}", code));
  }

  static Value times(const Value& value, std::uint32_t factor) {
    return {i32, value.from, value.from == 0 ? 1 : value.scale * factor, value.offset * factor};
  }

  /// The instruction that has just made the value, if it can also add a register: that of an index or of a pointer.
  Instruction* adder_of(const Value& value) {
    Instruction* last = maker_of(value.from, Op::to_int);
    if (last == nullptr && value.scale == 1) last = maker_of(value.from, Op::load32);
    return last != nullptr && last->b == 0 ? last : nullptr;
  }

  void add(bool subtracts) {
    Value b = times(pop(i32), subtracts ? ~std::uint32_t{0} : 1), a = pop(i32);
    const std::uint32_t offset = a.offset + b.offset;
    if (a.from == 0 || adder_of(b) != nullptr) std::swap(a, b);
    if (b.from == 0) return push({i32, a.from, a.scale, offset});
    if (Instruction* const last = adder_of(a); last != nullptr && b.scale == 1) {
      if (last->op == Op::to_int) last->y = a.scale;
      last->b = b.from;
      release(b.from);
      return push({i32, a.from, 1, offset});
    }
    push({i32, produce(i32, {.op = Op::affine, .a = a.from, .b = b.from, .x = a.scale, .y = b.scale}).from, 1, offset});
  }

  void multiply() {
    const Value b = pop(i32), a = pop(i32);
    if (a.from == 0) return push(times(b, a.offset));
    if (b.from == 0) return push(times(a, b.offset));
    push(produce(i32, {.op = Op::multiply32, .a = exact(a), .b = exact(b)}));
  }

  Program& program_;
  const Signature& signature_;
  bool replaces_;
  std::string types_;  // of register 0 and the locals
};

}  // namespace grothkit::detail::wasm
