#include "run_backend.hpp"

#include <fmt/format.h>

#include <string>

namespace apps {

std::future<void> start_cuda_early(const BackendArguments& arguments, bool brief) {
  if (!built_with_cuda || arguments.kind == "cpu" || (arguments.kind == "auto" && brief)) return {};
  // Where no thread can start, the call is deferred, and so never made.
  return std::async(std::launch::async | std::launch::deferred, [arguments] {
    if (uses_cuda(arguments)) (void)make_backend({.kind = "cuda", .device = arguments.device, .threads = 1});
  });
}

AnyBackend start_backend(Run& run, BackendArguments arguments, bool brief) {
  const bool automatic = arguments.kind == "auto";
  if (automatic) {
    const bool found = built_with_cuda && !brief && run.timed("look for a GPU", [&] { return uses_cuda(arguments); });
    arguments.kind = found ? "cuda" : "cpu";
  }
  const char* const why_cpu = !built_with_cuda ? "this build has no CUDA"
                              : brief          ? "starting CUDA would take longer"
                                               : "no CUDA device was found";
  const auto describe = [&]<class B>(const B& backend) -> std::string {
    if constexpr (std::same_as<B, grothkit::Cpu>) {
      return fmt::format("cpu ({} threads, {}; {})", backend.workers().threads(), name_of(backend.instructions()),
                         why_cpu);
    } else {
      return fmt::format("cuda ({})", backend.device_name());
    }
  };
  return run.timed("start backend", [&] {
    AnyBackend backend = make_backend(arguments, run.timeline());
    if (automatic) run.note("backend: " + std::visit(describe, backend));
    return backend;
  });
}

}  // namespace apps
