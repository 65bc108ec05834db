#pragma once

// Choosing between the CPU and a GPU at run time, for the command, the service, the drop-in libraries and the examples.

#include <concepts>
#include <grothkit/cpu/cpu.hpp>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "arguments.hpp"

#if GROTHKIT_EXAMPLE_CUDA
#include <grothkit/cuda/cuda.hpp>
#endif

namespace apps {

inline constexpr bool built_with_cuda = GROTHKIT_EXAMPLE_CUDA;

/// A `T<Cpu>` or, in a build with CUDA, a `T<Cuda>`.
#if GROTHKIT_EXAMPLE_CUDA
template <template <class> class T>
using PerBackend = std::variant<T<grothkit::Cpu>, T<grothkit::Cuda>>;
#else
template <template <class> class T>
using PerBackend = std::variant<T<grothkit::Cpu>>;
#endif

using AnyBackend = PerBackend<std::type_identity_t>;

/// Whether `make_backend` will try to start a GPU. For "auto" it asks the driver, and throws `DeviceError` if that is
/// unfit.
inline bool uses_cuda(const BackendArguments& arguments) {
#if GROTHKIT_EXAMPLE_CUDA
  if (arguments.kind == "auto") return grothkit::cuda_device_count() > 0;
#endif
  return arguments.kind == "cuda";
}

/// Throws `DeviceError` if a GPU is asked for and there is none: it never falls back to the CPU.
inline AnyBackend make_backend(const BackendArguments& arguments, grothkit::Timeline* timeline = nullptr) {
  if (!uses_cuda(arguments))
    return grothkit::Cpu{{.threads = arguments.threads, .timeline = timeline, .instructions = arguments.instructions}};
#if GROTHKIT_EXAMPLE_CUDA
  grothkit::CudaOptions options{
      .device = arguments.device.value_or(0), .threads = arguments.threads, .timeline = timeline};
  if (arguments.xyzz_only) options.tuning.affine_slice = ~0U;
  return grothkit::Cuda{options};
#else
  throw grothkit::DeviceError("no CUDA device is available: this build has no CUDA; install nvcc and build again");
#endif
}

/// Calls `work(std::vector<B>)` for one or more backends that are all of one type B.
template <class Work>
auto with_own_type(const std::vector<AnyBackend>& backends, Work work) {
  const auto unwrap = [&]<class B>(const B& /*first*/) {
    std::vector<B> all;
    all.reserve(backends.size());
    for (const AnyBackend& backend : backends) all.push_back(std::get<B>(backend));
    return work(std::move(all));
  };
  return std::visit(unwrap, backends.at(0));
}

inline grothkit::Workers workers_of(const AnyBackend& backend) {
  return std::visit([](const auto& own) { return own.workers(); }, backend);
}

inline grothkit::Timeline* timeline_of(const AnyBackend& backend) {
  return std::visit([](const auto& own) { return own.timeline(); }, backend);
}

}  // namespace apps
