#pragma once

// circom's witness generators for all commands, behind declarations, so that the interpreter is compiled once.

#include <cstddef>
#include <functional>
#include <grothkit/core/bigint.hpp>
#include <grothkit/io/input_file.hpp>
#include <string>
#include <string_view>

#include "generator_arguments.hpp"
#include "run.hpp"

namespace apps {

/// The symbols that are named, or else those that circom has left for the module. Empty if there are none.
std::string symbols_path(const GeneratorArguments& arguments);

/// A `grothkit::WitnessGenerator`, which copies of this share.
struct Generator {
  explicit Generator(const GeneratorArguments& arguments);

  grothkit::BigInt<4> prime;
  std::size_t wires = 0;
  bool has_native_field = false;
  std::function<std::string(const grothkit::InputFile&, const std::function<void(std::string_view)>&)> wtns;
};

inline constexpr const char* slow_generator_note =
    "note: this generator's field arithmetic is not one that grothkit knows, so it is interpreted, which is slow";

/// The bytes of a .wtns for the inputs at `path`. The circuit's log goes to standard error.
std::string generate_witness(Run& run, const GeneratorArguments& arguments, const std::string& path);

/// The .wtns at `path` or, if there is a generator, the one that it makes from the inputs there.
class WitnessFile {
 public:
  WitnessFile(Run& run, const GeneratorArguments& arguments, const std::string& path)
      : bytes_(arguments.wasm.empty() ? "" : generate_witness(run, arguments, path)),
        file_(arguments.wasm.empty() ? grothkit::InputFile{path}
                                     : grothkit::InputFile::from_memory(bytes_, "the witness from " + arguments.wasm)) {
  }
  WitnessFile(const WitnessFile&) = delete;
  WitnessFile& operator=(const WitnessFile&) = delete;

  const grothkit::InputFile& file() const noexcept { return file_; }

 private:
  std::string bytes_;
  grothkit::InputFile file_;
};

}  // namespace apps
