#pragma once

// The HTTP service's settings and its entry point.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "../common/arguments.hpp"
#include "../common/generator_arguments.hpp"

namespace apps {

struct ServeLimits {
  std::optional<std::size_t> body, body_budget, result_budget;  ///< bytes; by default from the keys and the machine
  std::size_t connections = 256, jobs = 1024, results = 1024;
  double idle_seconds = 30, result_seconds = 600, grace_seconds = 5;
};

struct ServeArguments {
  std::string listen = "127.0.0.1:8416", token_file;
  std::vector<std::string> keys, circuits, generators;
  GeneratorArguments generator{.seconds = 60};  ///< the limits for them all
  bool on_demand = false;
  unsigned copies = 1;
  ServeLimits limits;
  BackendArguments backend;
  EngineArguments engine;
};

/// Returns once a signal has stopped the service.
void serve(const ServeArguments& arguments);

}  // namespace apps
