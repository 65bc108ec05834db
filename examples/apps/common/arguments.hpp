#pragma once

// The settings that all programs here share, whether they come from a command line or from the environment.

#include <cstddef>
#include <grothkit/core/processor.hpp>
#include <optional>
#include <string>
#include <vector>

namespace apps {

enum ExitStatus : int { success = 0, rejected = 1, bad_input = 2, failure = 3 };

struct BackendArguments {
  std::string kind = "auto";  ///< or "cpu", or "cuda"
  std::optional<int> device{};
  unsigned threads = 0;  ///< 0 for all that the process may use
  std::optional<grothkit::Instructions> instructions{};
  bool xyzz_only = false;  ///< turns a GPU's affine additions off, to measure what they gain
};

struct TimingArguments {
  bool table = false;
  std::string log{}, trace{};
  bool progress = true;  ///< on a terminal
  bool always = false;   ///< keeps a timeline even with no sink of the command's own
};

struct EngineArguments {
  std::vector<int> devices;
  std::size_t batch = 1;
  double batch_wait_ms = 0;
  unsigned synthesis_threads = 0;
  std::optional<std::size_t> host_budget, device_budget;
};

}  // namespace apps
