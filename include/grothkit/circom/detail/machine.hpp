#pragma once

// The interpreter. Validation has vouched for every register and jump, so it checks only what depends on values:
// addresses, divisors, the table, the depth of calls and the time.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ctime>
#include <functional>
#include <grothkit/circom/detail/linear_memory.hpp>
#include <grothkit/circom/detail/wasm_reader.hpp>
#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

namespace grothkit::detail::wasm {

/// One instance of a module, for one thread. After an exception it is of no further use.
class Machine {
 public:
  /// Answers an import, given its argument. It may call the machine.
  using Host = std::function<void(Import, std::uint32_t)>;

  Machine(const Module& module, std::size_t memory_limit, std::chrono::duration<double> time_limit, Host host)
      : program_(module.program),
        field_(module.field.value_or(Elements{})),
        memory_(program_.pages * page_bytes, memory_limit),
        host_(std::move(host)),
        seconds_(time_limit.count()) {
    for (const Segment& segment : program_.data)
      std::memcpy(memory_.data() + segment.address, segment.bytes.data(), segment.bytes.size());
  }

  std::span<std::byte> memory(std::size_t address, std::size_t bytes) const {
    if (address + bytes > memory_.size()) trap(outside);
    return {memory_.data() + address, bytes};
  }

  /// The arguments must fit the function, which takes and gives i32 only.
  std::uint32_t call(std::uint32_t function, std::initializer_list<std::uint32_t> arguments = {}) {
    std::copy(arguments.begin(), arguments.end(), arguments_);
    return static_cast<std::uint32_t>(run(enter(program_.functions[function], nullptr)));
  }

  /// For what the circuit's code does with these inputs, such as a division by zero.
  [[noreturn, gnu::cold, gnu::noinline]] static void trap(const char* deed) {
    throw UnsatisfiedError(fmt::format("the witness generator {}", deed));
  }

 private:
  static constexpr const char* outside = "reached outside its memory, as an index beyond an array's end can make it do";
  static constexpr std::size_t most_registers = 1 << 21;
  /// The clock is read after about so many instructions.
  static constexpr std::int64_t full_tank = 1 << 21;

  struct Frame {
    const Instruction* call;  ///< null if the host has called
    std::size_t first, end;   ///< its registers
  };

  static double thread_seconds() {
    std::timespec now{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
  }

  /// Loops and calls pay for all the instructions that they span, so nothing else needs to count.
  void spend(std::size_t steps) {
    fuel_ -= static_cast<std::int64_t>(steps);
    if (fuel_ < 0) refuel();
  }

  [[gnu::noinline]] void refuel() {
    fuel_ = full_tank;
    if (thread_seconds() - start_ > seconds_)
      throw ResourceError(fmt::format("the witness generator has not finished within its limit of {} s", seconds_));
  }

  [[gnu::noinline]] const Instruction* enter(const Function& function, const Instruction* call) {
    spend(std::size_t{function.length} + function.locals);
    const std::size_t first = frames_.empty() ? 0 : frames_.back().end, end = first + function.registers;
    if (end > registers_.size()) {
      if (end > most_registers) trap("nests its calls too deep");
      registers_.resize(std::min(2 * end, most_registers));
    }
    frames_.push_back({call, first, end});
    std::uint64_t* const own = registers_.data() + first;
    std::fill_n(own, function.locals, 0);
    std::copy_n(arguments_, function.parameters, own + 1);
    return program_.code.data() + function.first;
  }

  [[gnu::noinline]] const Function& table_entry(std::uint64_t entry, std::uint32_t signature) const {
    if (entry >= program_.table.size() || program_.table[entry] == no_function) trap("calls a component that it lacks");
    const Function& function = program_.functions[program_.table[entry]];
    if (program_.signatures[function.signature] != program_.signatures[signature])
      trap("calls a component of another type");
    return function;
  }

  /// Returns the earlier number of pages, or -1.
  [[gnu::noinline]] std::uint32_t grow(std::uint64_t more) {
    const std::size_t pages = memory_.size() / page_bytes;
    if (pages + more > program_.page_limit) return ~std::uint32_t{0};
    memory_.grow_to((pages + more) * page_bytes);
    return static_cast<std::uint32_t>(pages);
  }

  [[gnu::noinline]] void call_host(std::uint32_t index) {
    if (std::exchange(in_host_, true)) trap("writes a message within a message");
    spend(1024);
    host_(program_.imports[index], static_cast<std::uint32_t>(arguments_[0]));
    in_host_ = false;
  }

  static void copy_element(std::byte* to, const std::byte* from) {
    store(to, load<BigInt<2>>(from));
    store(to + 16, load<BigInt<2>>(from + 16));
    store(to + 32, load<std::uint64_t>(from + 32));
  }

  [[gnu::noinline, gnu::flatten]] std::uint64_t run(const Instruction* next) {
    using u32 = std::uint32_t;
    using u64 = std::uint64_t;
    const Instruction* const code = program_.code.data();
    // These are kept in locals, since the compiler must assume that a store to the memory changes any member.
    u64* r = registers_.data() + frames_.back().first;
    std::byte* base = memory_.data();
    std::size_t size = memory_.size();
    const auto at = [&](u64 address, u32 offset, u64 beyond, std::size_t bytes) {
      const u64 first = static_cast<u32>(address + offset) + beyond;
      if (first + bytes > size) trap(outside);
      return base + first;
    };
    for (;;) {
      const Instruction& i = *next++;
      const auto place = [&](std::size_t bytes) { return at(r[i.a], i.x, i.y, bytes); };
      const auto first = [&] { return at(r[i.a], i.x, 0, element_bytes); };
      const auto second = [&] { return at(r[i.b], i.y, 0, element_bytes); };
      const auto result = [&] { return at(r[i.d], i.z, 0, element_bytes); };
      const auto jump_if = [&](bool taken) {
        if (!taken) return;
        next = code + i.z;
        spend(i.y);
      };
      // clang-format off
      switch (i.op) {
        case Op::affine: r[i.d] = static_cast<u32>(r[i.a] * i.x + r[i.b] * i.y + i.z); break;
        case Op::constant: r[i.d] = u64{i.y} << 32 | i.x; break;
        case Op::move: r[i.d] = r[i.a]; break;
        case Op::is_zero: r[i.d] = r[i.a] == 0; break;
        case Op::equal: r[i.d] = r[i.a] == r[i.b]; break;
        case Op::unequal: r[i.d] = r[i.a] != r[i.b]; break;
        case Op::below: r[i.d] = r[i.a] < r[i.b]; break;
        case Op::not_below: r[i.d] = r[i.a] >= r[i.b]; break;
        case Op::less32: r[i.d] = static_cast<std::int32_t>(r[i.a]) < static_cast<std::int32_t>(r[i.b]); break;
        case Op::not_less32: r[i.d] = static_cast<std::int32_t>(r[i.a]) >= static_cast<std::int32_t>(r[i.b]); break;
        case Op::less64: r[i.d] = static_cast<std::int64_t>(r[i.a]) < static_cast<std::int64_t>(r[i.b]); break;
        case Op::not_less64: r[i.d] = static_cast<std::int64_t>(r[i.a]) >= static_cast<std::int64_t>(r[i.b]); break;
        case Op::add64: r[i.d] = r[i.a] + r[i.b]; break;
        case Op::subtract64: r[i.d] = r[i.a] - r[i.b]; break;
        case Op::multiply32: r[i.d] = static_cast<u32>(r[i.a] * r[i.b]); break;
        case Op::multiply64: r[i.d] = r[i.a] * r[i.b]; break;
        case Op::divide:
        case Op::remainder:
          if (r[i.b] == 0) trap("divides an integer by zero");
          r[i.d] = i.op == Op::divide ? r[i.a] / r[i.b] : r[i.a] % r[i.b];
          break;
        case Op::bit_and: r[i.d] = r[i.a] & r[i.b]; break;
        case Op::bit_or: r[i.d] = r[i.a] | r[i.b]; break;
        case Op::bit_xor: r[i.d] = r[i.a] ^ r[i.b]; break;
        case Op::left32: r[i.d] = static_cast<u32>(r[i.a] << r[i.b] % 32); break;
        case Op::left64: r[i.d] = r[i.a] << r[i.b] % 64; break;
        case Op::right32: r[i.d] = r[i.a] >> r[i.b] % 32; break;
        case Op::right64: r[i.d] = r[i.a] >> r[i.b] % 64; break;
        case Op::signed_right64: r[i.d] = static_cast<u64>(static_cast<std::int64_t>(r[i.a]) >> r[i.b] % 64); break;

        case Op::load8: r[i.d] = load<std::uint8_t>(place(1)); break;
        case Op::load32: r[i.d] = static_cast<u32>(load<u32>(place(4)) + r[i.b]); break;
        case Op::signed_load32: r[i.d] = static_cast<u64>(std::int64_t{load<std::int32_t>(place(4))}); break;
        case Op::load64: r[i.d] = load<u64>(place(8)); break;
        case Op::store8: store(place(1), static_cast<std::uint8_t>(r[i.b] + i.z)); break;
        case Op::store32: store(place(4), static_cast<u32>(r[i.b] + i.z)); break;
        case Op::store64: store(place(8), u64{r[i.b]}); break;
        case Op::memory_size: r[i.d] = size / page_bytes; break;
        case Op::memory_grow:
          r[i.d] = grow(r[i.a]);
          base = memory_.data();
          size = memory_.size();
          break;

        case Op::jump: jump_if(true); break;
        case Op::jump_if: jump_if(r[i.a] != 0); break;
        case Op::jump_unless: jump_if(r[i.a] == 0); break;
        case Op::pass64: arguments_[i.x] = r[i.a]; break;
        case Op::pass32: arguments_[i.x] = static_cast<u32>(r[i.a] + i.z); break;
        case Op::call:
        case Op::call_indirect:
          next = enter(i.op == Op::call ? program_.functions[i.x] : table_entry(r[i.a], i.x), &i);
          r = registers_.data() + frames_.back().first;
          break;
        case Op::call_host:
          call_host(i.x);
          r = registers_.data() + frames_.back().first;
          base = memory_.data();
          size = memory_.size();
          break;
        case Op::leave: {
          const u64 value = r[i.a];
          next = frames_.back().call;
          frames_.pop_back();
          if (next == nullptr) return value;
          r = registers_.data() + frames_.back().first;
          r[next++->d] = value;
          break;
        }
        case Op::trap: trap("reached code that must not run");

        case Op::copy: Elements::copy(result(), first()); break;
        case Op::copy_elements: {
          const u32 bytes = static_cast<u32>(r[i.b] + i.y) * u32{element_bytes};
          if (bytes == 0) break;
          std::byte* const to = at(r[i.d], i.z, 0, bytes);
          const std::byte* const from = at(r[i.a], i.x, 0, bytes);
          // From the front, as the module does, which matters if the two overlap.
          for (std::size_t k = 0; k + element_bytes <= bytes; k += element_bytes) copy_element(to + k, from + k);
          spend(bytes / element_bytes);
          break;
        }
        case Op::copy_constants: {
          const std::size_t count = i.y;
          std::byte* const to = at(r[i.d], i.z, 0, count * element_bytes);
          const u32* const sources = program_.sources.data() + i.x;
          for (std::size_t k = 0; k < count; ++k) copy_element(to + k * element_bytes, base + sources[k]);
          spend(count);
          break;
        }
        case Op::jump_if_true: jump_if(Elements::is_true(first())); break;
        case Op::jump_if_false: jump_if(!Elements::is_true(first())); break;
        case Op::is_true: r[i.d] = Elements::is_true(first()); break;
        case Op::to_int: r[i.d] = static_cast<u32>(u64{field_.to_int(first())} * i.y + r[i.b]); break;
        case Op::to_long: field_.to_long(first()); break;
        case Op::field_add: field_.add(result(), first(), second()); break;
        case Op::field_subtract: field_.subtract(result(), first(), second()); break;
        case Op::field_multiply: field_.multiply(result(), first(), second()); break;
        case Op::field_equal: Elements::set_small(result(), field_.equal(first(), second())); break;
        case Op::field_unequal: Elements::set_small(result(), !field_.equal(first(), second())); break;
        case Op::field_less: Elements::set_small(result(), field_.less(first(), second())); break;
        case Op::field_not_less: Elements::set_small(result(), !field_.less(first(), second())); break;
        case Op::field_greater: Elements::set_small(result(), field_.less(second(), first())); break;
        case Op::field_not_greater: Elements::set_small(result(), !field_.less(second(), first())); break;
        default:
          spend(64);
          if (!field_.apply(i.op, result(), first(), second())) trap("divides an integer by zero");
      }
      // clang-format on
    }
  }

  const Program& program_;
  Elements field_;
  LinearMemory memory_;
  Host host_;
  std::vector<std::uint64_t> registers_;
  std::vector<Frame> frames_;
  std::uint64_t arguments_[most_parameters]{};
  std::int64_t fuel_ = full_tank;
  double seconds_, start_ = thread_seconds();
  bool in_host_ = false;
};

}  // namespace grothkit::detail::wasm
