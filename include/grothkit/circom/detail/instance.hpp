#pragma once

// One run of a witness generator, through the functions that circom has it export and import.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <grothkit/circom/detail/machine.hpp>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace grothkit::detail {

/// The functions that are needed, by their indices.
struct GeneratorExports {
  GeneratorExports(const wasm::Program& program, const InputFile& file) {
    const auto find = [&](const char* name, std::size_t parameters, std::size_t results) {
      const auto found = program.exports.find(name);
      if (found == program.exports.end() ||
          program.signatures[program.functions[found->second].signature] !=
              wasm::Signature{std::string(parameters, wasm::i32), std::string(results, wasm::i32)})
        file.fail(fmt::format("it is not a witness generator of circom 2: it lacks the function {}", name));
      return found->second;
    };
    version = find("getVersion", 0, 1);
    buffer = find("getSharedRWMemoryStart", 0, 1);
    words = find("getFieldNumLen32", 0, 1);
    prime = find("getRawPrime", 0, 0);
    init = find("init", 1, 0);
    inputs = find("getInputSize", 0, 1);
    set_input = find("setInputSignal", 3, 0);
    wires = find("getWitnessSize", 0, 1);
    get_wire = find("getWitness", 1, 0);
    message = find("getMessageChar", 0, 1);
    if (program.exports.contains("getInputSignalSize")) input_size = find("getInputSignalSize", 2, 1);
  }

  std::uint32_t version, buffer, words, prime, init, inputs, set_input, wires, get_wire, message;
  std::uint32_t input_size = wasm::no_function;
};

class GeneratorInstance {
 public:
  using Log = std::function<void(std::string_view)>;

  GeneratorInstance(const wasm::Module& module, const GeneratorExports& exports, std::size_t memory_limit,
                    std::chrono::duration<double> time_limit, Log log)
      : exports_(exports),
        log_(std::move(log)),
        logs_text_(std::ranges::count(module.program.imports, wasm::Import::log_text) != 0),
        machine_(module, memory_limit, time_limit,
                 [this](wasm::Import which, std::uint32_t code) { answer(which, code); }) {
    buffer_ = machine_.call(exports_.buffer);
    const std::uint32_t words = machine_.call(exports_.words);
    if (machine_.call(exports_.version) != 2) wasm::Machine::trap("is not from circom 2");
    if (words == 0 || words > 8) wasm::Machine::trap("is for a field of more than 256 bits");
    value_bytes_ = std::size_t{4} * words;
  }

  std::size_t value_bytes() const noexcept { return value_bytes_; }
  std::size_t wires() { return machine_.call(exports_.wires); }
  std::size_t input_values() { return machine_.call(exports_.inputs); }
  void start() { machine_.call(exports_.init, {0}); }

  BigInt<4> prime() {
    machine_.call(exports_.prime);
    return buffered();
  }

  /// 0 for a name that is not an input's. Ask before setting any, which may spoil the answer for such a name.
  std::size_t size_of(std::string_view name) {
    const std::uint64_t hash = wasm::fnv(name);
    if (exports_.input_size == wasm::no_function) return size_in_table(hash);
    const std::uint32_t size = machine_.call(exports_.input_size, {high(hash), static_cast<std::uint32_t>(hash)});
    return size >> 31 == 0 ? size : 0;
  }

  /// The circuit runs when its last value is set.
  void set(std::string_view name, std::span<const BigInt<4>> values) {
    const std::uint64_t hash = wasm::fnv(name);
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::memcpy(buffer(), values[i].limbs, value_bytes_);
      machine_.call(exports_.set_input, {high(hash), static_cast<std::uint32_t>(hash), static_cast<std::uint32_t>(i)});
    }
  }

  BigInt<4> wire(std::size_t index) {
    machine_.call(exports_.get_wire, {static_cast<std::uint32_t>(index)});
    return buffered();
  }

 private:
  static constexpr std::size_t longest_text = 1 << 16, longest_trace = 4096;

  static std::uint32_t high(std::uint64_t hash) { return static_cast<std::uint32_t>(hash >> 32); }
  std::byte* buffer() const { return machine_.memory(buffer_, value_bytes_).data(); }

  BigInt<4> buffered() const {
    BigInt<4> value;
    std::memcpy(value.limbs, buffer(), value_bytes_);
    return value;
  }

  /// The first versions of circom 2 tell no sizes. After their buffer comes a table with the hash and the first signal
  /// of each input, and the inputs lie side by side.
  std::size_t size_in_table(std::uint64_t hash) {
    constexpr std::size_t entries = 256, entry_bytes = 12;
    const std::size_t total = input_values();
    const std::byte* const table = machine_.memory(buffer_ + value_bytes_ + 8, entries * entry_bytes).data();
    std::set<std::size_t> starts;
    std::size_t own = 0;
    for (std::size_t i = 0; i < entries; ++i) {
      const auto key = wasm::load<std::uint64_t>(table + i * entry_bytes);
      const auto start = wasm::load<std::uint32_t>(table + i * entry_bytes + 8);
      if (key != 0) starts.insert(start);
      if (key != 0 && key == hash) own = start;
    }
    if (own == 0) return 0;
    const auto next = starts.upper_bound(own);
    return (next == starts.end() ? *starts.begin() + total : *next) - own;
  }

  std::string message() {
    std::string text;
    for (std::uint32_t c = 0; text.size() < longest_text && (c = machine_.call(exports_.message)) != 0;)
      text += static_cast<char>(c);
    return text;
  }

  void answer(wasm::Import which, std::uint32_t code) {
    if (which == wasm::Import::exception) fail(code);
    if (which == wasm::Import::error_message) return add_place(message());
    if (!log_) return;
    const std::string piece = which == wasm::Import::log_text ? message() : buffered().to_string();
    if (piece != "\n") line_ += (line_.empty() ? "" : " ") + piece;
    // Before `log` took text, each value had a line to itself.
    if (piece == "\n" || !logs_text_ || line_.size() > longest_text) log_(std::exchange(line_, {}));
  }

  /// Messages read "Error in template Name_3 line: 12", from the innermost template outwards.
  void add_place(std::string_view text) {
    if (constexpr std::string_view start = "Error "; text.starts_with(start)) text.remove_prefix(start.size());
    if (!text.empty() && places_.size() < longest_trace) places_ += (places_.empty() ? " " : ", ") + printable(text);
  }

  [[noreturn]] void fail(std::uint32_t code) {
    if (code == 5) throw ResourceError("the witness generator needs more memory than WebAssembly has");
    if (places_.empty()) add_place(message());
    const std::string cause = code == 4   ? "an assertion failed"
                              : code == 7 ? "an index is beyond its array"
                                          : fmt::format("the witness generator stopped with error {}", code);
    throw UnsatisfiedError(cause + places_);
  }

  const GeneratorExports& exports_;
  Log log_;
  bool logs_text_;
  wasm::Machine machine_;
  std::size_t buffer_ = 0, value_bytes_ = 0;
  std::string line_, places_;
};

}  // namespace grothkit::detail
