#pragma once

// Which device a thread's CUDA calls go to. The runtime alone cannot put that back: it reports device 0 for a thread
// that has chosen none, and choosing device 0 again would start a context there, which takes memory and fails on a card
// that another process has to itself. The driver has a stack of contexts for each thread, and that can be empty.

#include <cuda_runtime_api.h>

namespace grothkit::detail {

/// The driver's `CUctx_st`.
struct DriverContext;

/// The driver's calls, found through the runtime, so that a program still starts on a machine with no driver. Each
/// returns 0 or an error that has the same number in the runtime.
struct Driver {
  cudaError_t (*get_device)(int* handle, int device) = nullptr;
  cudaError_t (*primary_state)(int handle, unsigned* flags, int* started) = nullptr;
  cudaError_t (*retain_primary)(DriverContext** context, int handle) = nullptr;
  cudaError_t (*get_current)(DriverContext** context) = nullptr;
  cudaError_t (*push)(DriverContext* context) = nullptr;
  cudaError_t (*pop)(DriverContext** context) = nullptr;
  cudaError_t status = cudaSuccess;  ///< the calls may be used only if this is success

  static const Driver& get() noexcept {
    static const Driver driver;
    return driver;
  }

 private:
  Driver() noexcept {
    find("cuDeviceGet", get_device);
    find("cuDevicePrimaryCtxGetState", primary_state);
    find("cuDevicePrimaryCtxRetain", retain_primary);
    find("cuCtxGetCurrent", get_current);
    find("cuCtxPushCurrent", push);
    find("cuCtxPopCurrent", pop);
  }

  template <class Function>
  void find(const char* name, Function*& function) noexcept {
    if (status != cudaSuccess) return;
    void* address = nullptr;
#if CUDART_VERSION >= 12050
    status = cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault, nullptr);
#else
    status = cudaGetDriverEntryPoint(name, &address, cudaEnableDefault, nullptr);
#endif
    if (status == cudaSuccess && address == nullptr) status = cudaErrorSymbolNotFound;
    function = reinterpret_cast<Function*>(address);
  }
};

/// Null if the calling thread has none.
inline DriverContext* current_context() noexcept {
  const Driver& driver = Driver::get();
  DriverContext* context = nullptr;
  return driver.status == cudaSuccess && driver.get_current(&context) == cudaSuccess ? context : nullptr;
}

/// For calls that need some context but belong to no device: the thread's own, or else that of a device which the
/// process already uses. Null if there is neither.
inline DriverContext* any_started_context() noexcept {
  DriverContext* context = current_context();
  const Driver& driver = Driver::get();
  if (driver.status != cudaSuccess) return nullptr;
  for (int device = 0, handle = 0; context == nullptr && driver.get_device(&handle, device) == cudaSuccess; ++device) {
    unsigned flags = 0;
    int started = 0;
    if (driver.primary_state(handle, &flags, &started) == cudaSuccess && started != 0)
      (void)driver.retain_primary(&context, handle);
  }
  return context;
}

/// Makes a context current for a scope, and then leaves the thread as it was. Every call of the runtime that concerns
/// a stream, an event or memory needs one, or on a new thread it would start device 0. A null context does nothing, and
/// a failure here shows in the calls that follow.
class DeviceScope {
 public:
  explicit DeviceScope(DriverContext* context) noexcept
      : pushed_(context != nullptr && Driver::get().push(context) == cudaSuccess) {}
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope() {
    if (DriverContext* own = nullptr; pushed_) (void)Driver::get().pop(&own);
  }

 private:
  bool pushed_;
};

}  // namespace grothkit::detail
