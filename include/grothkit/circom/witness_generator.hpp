#pragma once

// A circuit's witness from its inputs, by running the .wasm that circom has compiled for it.

#include <fmt/format.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <grothkit/circom/detail/inputs.hpp>
#include <grothkit/circom/detail/instance.hpp>
#include <grothkit/circom/symbols.hpp>
#include <grothkit/io/wtns.hpp>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace grothkit {

struct GeneratorOptions {
  /// For each witness: the module's memory, and the processor time of the thread that runs it.
  std::size_t memory_limit = 4_GiB;
  std::chrono::duration<double> time_limit{600};
  /// The circuit's .sym. A module holds only hashes of its inputs' names, so a missing input is named through this.
  std::optional<InputFile> symbols{};
  /// False runs the module's own field functions even where they are recognised, which is many times slower.
  bool native_field = true;
};

/// A module that is read and validated once. It is not trusted: it reaches nothing but its own memory, which is fresh
/// for each witness. Safe to use from many threads.
class WitnessGenerator {
 public:
  /// Takes each line that the circuit writes with `log`. Those may hold any bytes, and private values.
  using Log = std::function<void(std::string_view)>;

  /// Throws `InputError` unless the file is a generator from circom 2.
  explicit WitnessGenerator(const InputFile& wasm, GeneratorOptions options = {})
      : options_(std::move(options)),
        module_(detail::wasm::Reader::read(wasm, options_.native_field)),
        exports_(module_.program, wasm) {
    try {
      detail::GeneratorInstance probe = instance({});
      prime_ = probe.prime();
      wires_ = probe.wires();
      value_bytes_ = probe.value_bytes();
    } catch (const UnsatisfiedError& error) {
      wasm.fail(error.what());
    }
    // Each wire is a signal in the module's memory, so the limit on that bounds the witness too.
    if (prime_.bit_width() < 31 || wires_ == 0 ||
        wires_ * value_bytes_ > module_.program.pages * detail::wasm::page_bytes)
      wasm.fail("the module is damaged: it has no such prime or number of wires as a circuit could");
  }

  std::size_t wires() const noexcept { return wires_; }
  const BigInt<4>& prime() const noexcept { return prime_; }
  /// Whether grothkit's arithmetic runs in place of the module's.
  bool has_native_field() const noexcept { return module_.field.has_value(); }

  /// The bytes of a .wtns file, for an input.json. Throws `InputError` for inputs that are not the circuit's,
  /// `UnsatisfiedError` if the circuit refuses their values, and `ResourceError` at a limit. This is a template so that
  /// only its callers compile the JSON parser.
  template <class Json = nlohmann::json>
  std::string wtns(const InputFile& input, const Log& log = {}) const {
    return run(detail::InputReader<Json>::read(input, prime_), input, log);
  }

  /// A value for every wire. F must be the circuit's field.
  template <Prime F, class Json = nlohmann::json>
  std::vector<F> witness(const InputFile& input, const Log& log = {}) const {
    const std::string bytes = wtns<Json>(input, log);
    return read_wtns<F>(InputFile::from_memory(bytes, "the generated witness"));
  }

 private:
  detail::GeneratorInstance instance(const Log& log) const {
    return {module_, exports_, options_.memory_limit, options_.time_limit, log};
  }

  std::string run(const detail::CircuitInputs& inputs, const InputFile& file, const Log& log) const {
    detail::GeneratorInstance circuit = instance(log);
    require_inputs(circuit, inputs, file);
    circuit.start();
    for (const auto& input : inputs) circuit.set(input.first, input.second);

    std::string bytes = "wtns";
    bytes.reserve(76 + wires_ * value_bytes_);
    const auto put = [&](const BigInt<4>& value, std::size_t size) {
      bytes.append(reinterpret_cast<const char*>(value.limbs), size);
    };
    for (const unsigned version_sections_and_first : {2U, 2U, 1U}) put({{version_sections_and_first}}, 4);
    put({{8 + value_bytes_}}, 8);
    put({{value_bytes_}}, 4);
    put(prime_, value_bytes_);
    put({{wires_}}, 4);
    put({{2}}, 4);
    put({{wires_ * value_bytes_}}, 8);
    for (std::size_t i = 0; i < wires_; ++i) {
      const BigInt<4> value = circuit.wire(i);
      if (value >= prime_) detail::wasm::Machine::trap("gives a value that is not below its prime");
      put(value, value_bytes_);
    }
    return bytes;
  }

  /// A generator itself notices none of these faults: it computes nothing, or takes one input's values for another's.
  void require_inputs(detail::GeneratorInstance& circuit, const detail::CircuitInputs& inputs,
                      const InputFile& file) const {
    std::size_t given = 0;
    for (const auto& [name, values] : inputs) {
      const std::size_t size = circuit.size_of(name);
      if (size == 0 && !values.empty())
        file.fail(fmt::format("the circuit has no input \"{}\"{}", printable(name),
                              name.starts_with("main.") ? "; leave out \"main.\"" : ""));
      if (size != values.size())
        file.fail(fmt::format("the input \"{}\" has {} value{} but the circuit takes {}", printable(name),
                              values.size(), values.size() == 1 ? "" : "s", size));
      given += size;
    }
    const std::size_t needed = circuit.input_values();
    if (given == needed) return;
    const std::string names = missing_names(circuit, inputs);
    file.fail(fmt::format("it gives {} of the circuit's {} input values; {}", given, needed,
                          names.empty() ? "circom's .sym file would tell which are missing" : "it lacks " + names));
  }

  /// Each name is confirmed by the module, so the symbols of another circuit cannot mislead.
  std::string missing_names(detail::GeneratorInstance& circuit, const detail::CircuitInputs& inputs) const {
    if (!options_.symbols) return "";
    const auto has_part_of = [&](const std::string& bus, char mark) {
      const auto next = inputs.lower_bound(bus + mark);
      return next != inputs.end() && next->first.starts_with(bus + mark);
    };
    std::set<std::string> missing;
    std::string text;
    for_each_symbol(*options_.symbols, [&](std::optional<std::size_t> /*wire*/, std::string_view signal) {
      if (!signal.starts_with("main.") || missing.size() == 16) return;
      signal.remove_prefix(5);
      // The shortest start of the signal's name that is an input, and of which nothing is given.
      for (std::size_t end = 0; end != std::string_view::npos;) {
        end = signal.find_first_of(".[", end + 1);
        const std::string name{signal.substr(0, end)};
        if (inputs.contains(name)) return;
        if (has_part_of(name, '.') || has_part_of(name, '[')) continue;
        if (circuit.size_of(name) != 0 && missing.insert(name).second)
          text += fmt::format("{}\"{}\"", text.empty() ? "" : ", ", printable(name));
        if (missing.contains(name) || name.find_first_of(".[") == std::string::npos) return;
      }
    });
    return text;
  }

  GeneratorOptions options_;
  detail::wasm::Module module_;
  detail::GeneratorExports exports_;
  BigInt<4> prime_;
  std::size_t wires_ = 0, value_bytes_ = 0;
};

}  // namespace grothkit
