#pragma once

// The backend of one command: its start and its end are timed, and `auto` says what it chose.

#include <concepts>
#include <future>
#include <optional>
#include <variant>

#include "backend.hpp"
#include "run.hpp"

namespace apps {

/// If the work is `brief`, `auto` takes the CPU without looking for a GPU.
AnyBackend start_backend(Run& run, BackendArguments arguments, bool brief);

/// Has another thread start CUDA if `start_backend` is going to, which then finds it running. It reports nothing, since
/// `start_backend` meets the same failure. The future waits for the thread when it is destroyed.
[[nodiscard]] std::future<void> start_cuda_early(const BackendArguments& arguments, bool brief);

template <std::invocable<const AnyBackend&> Work>
void with_any_backend(Run& run, const BackendArguments& arguments, Work work, bool brief = false) {
  std::optional<AnyBackend> backend = start_backend(run, arguments, brief);
  work(*backend);
  run.timed("stop backend", [&] { backend.reset(); });
}

/// The same for work that needs the backend's own type, and so is compiled once for each.
template <std::invocable<const grothkit::Cpu&> Work>
void with_backend(Run& run, const BackendArguments& arguments, Work work) {
  with_any_backend(run, arguments, [&](const AnyBackend& backend) { std::visit(work, backend); });
}

}  // namespace apps
