#pragma once

#include <fmt/format.h>

#include <grothkit/cpu/cpu.hpp>
#include <memory>
#include <string>

#include "run.hpp"

#if GROTHKIT_EXAMPLE_CUDA
#include <grothkit/cuda/cuda.hpp>
#endif

namespace apps {

template <class Backend, class Options, class Work>
void run_on(Run& run, const Options& options, const char* reason, Work& work) {
  std::unique_ptr<Backend> backend;
  run.timed("start backend", [&] {
    backend = std::make_unique<Backend>(options);
    if (reason == nullptr) return;
    if constexpr (std::is_same_v<Backend, grothkit::Cpu>) {
      run.note(fmt::format("backend: cpu ({} threads, {}; {})", backend->workers().threads(),
                           name_of(backend->instructions()), reason));
    } else {
      run.note(fmt::format("backend: cuda ({})", backend->device_name()));
    }
  });
  work(*backend);
  run.timed("stop backend", [&] { backend.reset(); });
}

/// Calls `work(backend)` with the backend that the arguments ask for. `auto` says what it chose, and does not even look
/// for a GPU if the work is `brief`.
template <class Work>
void with_backend(Run& run, const BackendArguments& arguments, Work work, [[maybe_unused]] bool brief = false) {
  const bool automatic = arguments.kind == "auto";
#if GROTHKIT_EXAMPLE_CUDA
  const char* no_cuda = brief ? "starting CUDA would take longer" : "no CUDA device was found";
  if (arguments.kind == "cuda" ||
      (automatic && !brief && run.timed("look for a GPU", grothkit::cuda_device_count) > 0)) {
    grothkit::CudaOptions options{
        .device = arguments.device.value_or(0), .threads = arguments.threads, .timeline = run.timeline()};
    if (arguments.xyzz_only) options.tuning.affine_slice = ~0U;
    return run_on<grothkit::Cuda>(run, options, automatic ? "" : nullptr, work);
  }
#else
  const char* no_cuda = "this build has no CUDA";
  if (arguments.kind == "cuda")
    throw grothkit::DeviceError("no CUDA device is available: this build has no CUDA; install nvcc and build again");
#endif
  const grothkit::CpuOptions options{
      .threads = arguments.threads, .timeline = run.timeline(), .instructions = arguments.instructions};
  run_on<grothkit::Cpu>(run, options, automatic ? no_cuda : nullptr, work);
}

}  // namespace apps
