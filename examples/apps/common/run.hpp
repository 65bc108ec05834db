#pragma once

// What a command prints beside its results: timings, a trace, notes and progress.

#include <cstdio>
#include <grothkit/core/timer.hpp>
#include <memory>
#include <string>

#include "arguments.hpp"
#include "outputs.hpp"

namespace apps {

/// The timings and the progress line of one command.
class Run {
 public:
  explicit Run(const TimingArguments& arguments);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  /// Null when nothing listens.
  grothkit::Timeline* timeline();

  /// Times `work()` as a span, and returns its result.
  template <class Work>
  auto timed(const char* name, Work work) {
    const grothkit::ScopedTimer timer{timeline(), name};
    return work();
  }

  /// These two are for the progress line, where there is one. A span announces itself.
  void announce(const std::string& stage);
  void advance(std::size_t done, std::size_t all);

  /// A line of diagnostics, for standard error.
  void note(const std::string& line);
  /// A line of results, for standard output.
  void result(const std::string& line);

  /// Prints the table and writes the trace. Call it when the work has succeeded and its memory is freed.
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

inline constexpr const char* forgeable_warning =
    "warning: anyone can forge proofs for this key, so it is fit only for development";

}  // namespace apps
