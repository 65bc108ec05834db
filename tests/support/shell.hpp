#pragma once

// Runs the built programs as a user would.

#include <sys/wait.h>

#include <grothkit/cpu/cpu.hpp>
#include <string>

#include "test.hpp"

namespace test {

struct Outcome {
  int status = 0;
  std::string out{}, err{};
};

/// A scratch folder with a sample's files in it, in which commands run.
class Shell {
 public:
  explicit Shell(const std::string& sample = "bn254/domain_edge") {
    std::filesystem::copy(own_data(sample), folder_ / ".");
  }

  std::string read(const std::string& name) const { return read_file(folder_ / name); }
  void write(const std::string& name, const std::string& content) const { write_file(folder_ / name, content); }

  /// `before` is shell text that goes in front of the command.
  Outcome run(const std::string& arguments, const std::string& before = "") const {
    return run_program("grothkit", arguments, before);
  }

  Outcome run_program(const std::string& name, const std::string& arguments, const std::string& before = "") const {
    const auto program = std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
    const std::string line =
        fmt::format("cd '{}' && {} '{}' {} >'{}' 2>'{}'", (folder_ / ".").string(), before, program.string(), arguments,
                    (logs_ / "out").string(), (logs_ / "err").string());
    const int status = std::system(line.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(logs_ / "out"), read_file(logs_ / "err")};
  }

  /// The command ends with that status and message, and leaves no new file.
  void refuses(const std::string& arguments, int status, const std::string& message,
               const std::string& before = "") const {
    CAPTURE(arguments);
    const std::size_t files = folder_.entries();
    const Outcome outcome = run(arguments, before);
    CHECK(outcome.status == status);
    CHECK_CONTAINS(outcome.err, message);
    CHECK(folder_.entries() == files);
  }

 private:
  ScratchFolder folder_, logs_;
};

template <class B>
std::string backend_flag(const B& /*backend*/) {
  return std::is_same_v<B, grothkit::Cpu> ? " --backend cpu" : " --backend cuda";
}

}  // namespace test
