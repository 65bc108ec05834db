// The program is linked so that these definitions win over the runtime's own.

#include "simulated_runtime.hpp"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <future>
#include <grothkit/core/sizes.hpp>
#include <map>
#include <mutex>
#include <set>
#include <string_view>
#include <utility>

namespace {

using namespace grothkit;

test::SimulatedMachine this_machine;

/// The thread's stack of contexts. A context is the address of its device's number.
int device_numbers[] = {0, 1};
thread_local int* contexts[16] = {};
thread_local std::size_t depth = 0;
thread_local cudaError_t last_error = cudaSuccess;

struct Block {
  const void* pool;
  std::size_t bytes;
};

struct PoolUse {
  std::uint64_t peak = 0, held = 0, threshold = 0;
};

/// The device of each stream, event or pool. A handle is never used twice, so a stale one is always noticed.
using Handles = std::map<const void*, int>;

struct State {
  std::mutex mutex;
  test::SimulatedRuntime seen;
  Handles streams, events, pools;
  std::map<const void*, Block> blocks;
  std::map<const void*, PoolUse> uses;
  std::set<const void*> pinned;
  std::uintptr_t last_handle = 4096;
  cudaError_t next_pin = cudaSuccess;

  void require(bool holds, const char* call, const char* fault) {
    if (!holds) seen.faults.push_back(fmt::format("{}: {}", call, fault));
  }

  void choose(int device) {
    depth = std::max<std::size_t>(depth, 1);
    contexts[depth - 1] = &device_numbers[device];
    seen.started.at(static_cast<std::size_t>(device)) = true;
  }

  /// For a call that needs a context.
  int current() {
    if (depth == 0) choose(0);
    return *contexts[depth - 1];
  }

  void touch(int device) { ++seen.calls.at(static_cast<std::size_t>(device)); }

  template <class Handle>
  void create(Handles& all, Handle* handle, int device) {
    *handle = reinterpret_cast<Handle>(++last_handle);  // NOLINT(performance-no-int-to-ptr): never dereferenced
    all[*handle] = device;
    touch(device);
  }

  int device_of(const Handles& all, const void* handle, const char* call) {
    const int own = current();
    const auto found = all.find(handle);
    require(found != all.end(), call, "the default stream, or a handle that was destroyed");
    return found != all.end() ? found->second : own;
  }

  void destroy(Handles& all, const void* handle, const char* call) {
    device_of(all, handle, call);
    all.erase(handle);
  }

  void queue(cudaStream_t stream, const char* call) {
    require(device_of(streams, stream, call) == current(), call, "the stream is not the current device's");
    touch(current());
  }

  std::size_t bytes_in(const void* pool) const {
    std::size_t bytes = 0;
    for (const auto& [memory, block] : blocks) bytes += pool == nullptr || block.pool == pool ? block.bytes : 0;
    return bytes;
  }

  void trim(const void* pool, std::uint64_t kept) {
    uses[pool].held = std::max<std::uint64_t>(bytes_in(pool), std::min(uses[pool].held, kept));
  }
};

cudaError_t with_state(const std::function<void(State&)>& work) {
  static State state;
  const std::lock_guard lock{state.mutex};
  work(state);
  return cudaSuccess;
}

cudaError_t queue(cudaStream_t stream, const char* call) {
  return with_state([&](State& state) { state.queue(stream, call); });
}

cudaError_t ask_current_device() {
  return with_state([](State& state) { state.touch(state.current()); });
}

cudaError_t start_device(int device) {
  return with_state([&](State& state) { state.seen.started.at(static_cast<std::size_t>(device)) = true; });
}

// The driver's calls.

cudaError_t get_device(int* handle, int device) {
  *handle = device;
  return device < 2 ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t primary_state(int device, unsigned* /*flags*/, int* started) {
  return with_state([&](const State& state) { *started = state.seen.started.at(static_cast<std::size_t>(device)); });
}

cudaError_t retain_primary(int** context, int device) {
  *context = &device_numbers[device];
  return start_device(device);
}

cudaError_t get_context(int** context) {
  *context = depth == 0 ? nullptr : contexts[depth - 1];
  return cudaSuccess;
}

cudaError_t push_context(int* context) {
  contexts[depth++] = context;
  return cudaSuccess;
}

cudaError_t pop_context(int** context) {
  *context = contexts[--depth];
  return cudaSuccess;
}

cudaError_t find_driver_call(std::string_view name, void** address) {
  const std::map<std::string_view, void*> calls{{"cuDeviceGet", reinterpret_cast<void*>(get_device)},
                                                {"cuDevicePrimaryCtxGetState", reinterpret_cast<void*>(primary_state)},
                                                {"cuDevicePrimaryCtxRetain", reinterpret_cast<void*>(retain_primary)},
                                                {"cuCtxGetCurrent", reinterpret_cast<void*>(get_context)},
                                                {"cuCtxPushCurrent", reinterpret_cast<void*>(push_context)},
                                                {"cuCtxPopCurrent", reinterpret_cast<void*>(pop_context)}};
  *address = calls.contains(name) ? calls.at(name) : nullptr;
  return cudaSuccess;
}

}  // namespace

void test::on_machine(const SimulatedMachine& chosen, const std::function<void()>& work) {
  with_state([](State& state) { state.seen.started = {}; });
  this_machine = chosen;
  std::future<void> done = std::async(std::launch::async, work);
  done.wait();
  this_machine = {};
  done.get();
}

test::SimulatedRuntime test::simulated_runtime() {
  SimulatedRuntime seen;
  with_state([&](const State& state) {
    seen = state.seen;
    seen.live = {state.streams.size(), state.events.size(), state.pools.size(), state.bytes_in(nullptr),
                 state.pinned.size()};
  });
  return seen;
}

void test::fail_next_pin(cudaError_t status) {
  with_state([&](State& state) { state.next_pin = status; });
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the runtime's names
extern "C" {

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error; }

#if CUDART_VERSION >= 12050
cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** address, unsigned /*version*/,
                                             unsigned long long /*flags*/,
                                             cudaDriverEntryPointQueryResult* /*result*/) {
  return find_driver_call(name, address);
}
#else
cudaError_t cudaGetDriverEntryPoint(const char* name, void** address, unsigned long long /*flags*/,
                                    cudaDriverEntryPointQueryResult* /*result*/) {
  return find_driver_call(name, address);
}
#endif

cudaError_t cudaDriverGetVersion(int* version) {
  *version = this_machine.driver_version;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  if (this_machine.driver_status == cudaSuccess) *count = 2;
  return this_machine.driver_status;
}

cudaError_t cudaGetDevice(int* device) {
  *device = depth == 0 ? 0 : *contexts[depth - 1];
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  if (device >= 2) return last_error = cudaErrorInvalidDevice;
  return with_state([&](State& state) { state.choose(device); });
}

cudaError_t cudaInitDevice(int device, unsigned /*device_flags*/, unsigned /*flags*/) { return start_device(device); }

cudaError_t cudaDeviceSynchronize() {
  return with_state([](State& state) { state.require(false, "cudaDeviceSynchronize", "it waits for all streams"); });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = {};
  std::strcpy(properties->name, "Simulated");
  properties->major = this_machine.capability / 10;
  properties->minor = this_machine.capability % 10;
  properties->memoryPoolsSupported = this_machine.has_pools ? 1 : 0;
  properties->totalGlobalMem = this_machine.device_bytes;
  properties->multiProcessorCount = 4;
  properties->l2CacheSize = 4_MiB;
  properties->sharedMemPerBlock = 48_KiB;
  properties->maxThreadsPerBlock = 1024;
  return with_state([&](State& state) { state.touch(device); });
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = *total = this_machine.device_bytes;
  return ask_current_device();
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* /*kernel*/, int /*threads*/,
                                                                   std::size_t /*shared*/, unsigned /*flags*/) {
  *blocks = 2;
  return ask_current_device();
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* /*kernel*/, void** /*arguments*/) {
  with_state([](State& state) { ++state.seen.launches; });
  return queue(config->stream, "a launch");
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return with_state([&](State& state) {
    state.require(flags == cudaStreamNonBlocking, "cudaStreamCreateWithFlags", "it would hold up the default stream");
    state.create(state.streams, stream, state.current());
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return with_state([&](State& state) { state.destroy(state.streams, stream, "cudaStreamDestroy"); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return with_state([&](State& state) {
    state.queue(stream, "cudaStreamSynchronize");
    for (const auto& pool : state.pools) state.trim(pool.first, state.uses[pool.first].threshold);
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  cudaEventQuery(event);
  return queue(stream, "cudaStreamWaitEvent");
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return with_state([&](State& state) { state.create(state.events, event, state.current()); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return with_state([&](State& state) { state.destroy(state.events, event, "cudaEventDestroy"); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return with_state([&](State& state) {
    const char* const call = "cudaEventRecord";
    state.require(state.device_of(state.events, event, call) == state.current(), call, "the event is another device's");
    state.queue(stream, call);
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return with_state([&](State& state) { state.device_of(state.events, event, "waiting for an event"); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) { return cudaEventQuery(event); }

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  *milliseconds = 1;
  cudaEventQuery(start);
  return cudaEventQuery(end);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return with_state([&](State& state) { state.create(state.pools, pool, properties->location.id); });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return with_state([&](State& state) { state.destroy(state.pools, pool, "cudaMemPoolDestroy"); });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, std::size_t kept) {
  return with_state([&](State& state) {
    state.device_of(state.pools, pool, "trimming a pool");
    state.trim(pool, kept);
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return with_state([&](State& state) {
    state.device_of(state.pools, pool, "configuring a pool");
    if (attribute == cudaMemPoolAttrReleaseThreshold) state.uses[pool].threshold = *static_cast<std::uint64_t*>(value);
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return with_state([&](State& state) {
    state.device_of(state.pools, pool, "asking about a pool");
    auto& bytes = *static_cast<std::uint64_t*>(value) = state.bytes_in(pool);
    if (attribute == cudaMemPoolAttrUsedMemHigh) bytes = state.uses[pool].peak;
    if (attribute == cudaMemPoolAttrReservedMemCurrent && this_machine.pools_keep) bytes = state.uses[pool].held;
  });
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t pool, cudaMemLocation* location) {
  return with_state([&](State& state) {
    const bool own = state.device_of(state.pools, pool, "asking about a pool") == location->id;
    *flags = own ? cudaMemAccessFlagsProtReadWrite : cudaMemAccessFlagsProtNone;
  });
}

cudaError_t cudaMallocFromPoolAsync(void** memory, std::size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  if (bytes > this_machine.device_bytes) return cudaErrorMemoryAllocation;
  *memory = std::calloc(1, bytes);
  return with_state([&](State& state) {
    const char* const call = "cudaMallocFromPoolAsync";
    state.require(state.device_of(state.pools, pool, call) == state.current(), call, "the pool is another device's");
    state.queue(stream, call);
    state.blocks[*memory] = {pool, bytes};
    PoolUse& use = state.uses[pool];
    use.peak = std::max<std::uint64_t>(use.peak, state.bytes_in(pool));
    use.held = std::max<std::uint64_t>(use.held, state.bytes_in(pool));
  });
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  return with_state([&](State& state) {
    state.queue(stream, "cudaFreeAsync");
    state.require(state.blocks.erase(memory) == 1, "cudaFreeAsync", "the memory is not allocated");
    std::free(memory);
  });
}

cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t stream) {
  std::memset(memory, value, bytes);
  return queue(stream, "cudaMemsetAsync");
}

cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                              std::size_t width, std::size_t rows, cudaMemcpyKind /*kind*/, cudaStream_t stream) {
  for (std::size_t row = 0; row < rows; ++row)
    std::memcpy(static_cast<char*>(to) + row * to_pitch, static_cast<const char*>(from) + row * from_pitch, width);
  return queue(stream, "a copy");
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

cudaError_t cudaHostRegister(void* memory, std::size_t /*bytes*/, unsigned /*flags*/) {
  cudaError_t status = cudaSuccess;
  with_state([&](State& state) {
    state.current();
    status = std::exchange(state.next_pin, cudaSuccess);
    if (status == cudaSuccess) state.pinned.insert(memory);
  });
  return status;
}

cudaError_t cudaHostUnregister(void* memory) {
  return with_state([&](State& state) {
    state.current();
    state.require(state.pinned.erase(memory) == 1, "cudaHostUnregister", "the memory is not pinned");
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* memory) {
  *attributes = {};
  return with_state([&](State& state) {
    state.current();
    attributes->type = state.pinned.contains(memory) ? cudaMemoryTypeHost : cudaMemoryTypeUnregistered;
  });
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
