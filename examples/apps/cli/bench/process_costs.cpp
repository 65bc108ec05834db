#include "process_costs.hpp"

#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <grothkit/core/error.hpp>
#include <new>

namespace {
thread_local std::size_t allocations = 0;
}

// The program's allocator is the usual one, with a count.
void* operator new(std::size_t size) {
  ++allocations;
  for (;;) {
    if (void* memory = std::malloc(size == 0 ? 1 : size)) return memory;
    const std::new_handler make_room = std::get_new_handler();
    if (make_room == nullptr) throw std::bad_alloc{};
    make_room();
  }
}
__attribute__((noinline)) void operator delete(void* memory) noexcept { std::free(memory); }
__attribute__((noinline)) void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

namespace cli {
namespace {

rusage usage() {
  rusage now{};
  ::getrusage(RUSAGE_SELF, &now);
  return now;
}

/// Counts from now on, in user space. The child's exit closes it.
int start_counter(std::uint64_t event) {
  perf_event_attr attributes{};
  attributes.type = PERF_TYPE_HARDWARE;
  attributes.size = sizeof attributes;
  attributes.config = event;
  attributes.exclude_kernel = attributes.exclude_hv = 1;
  return static_cast<int>(::syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0));
}

void measure(const std::function<void()>& work, ProcessCosts& costs) {
  const int counters[] = {start_counter(PERF_COUNT_HW_CPU_CYCLES), start_counter(PERF_COUNT_HW_INSTRUCTIONS),
                          start_counter(PERF_COUNT_HW_BRANCH_MISSES), start_counter(PERF_COUNT_HW_CACHE_MISSES)};
  const long faults = usage().ru_minflt;
  allocations = 0;
  const auto start = std::chrono::steady_clock::now();
  work();
  costs.milliseconds = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  costs.allocations = allocations;
  for (std::size_t i = 0; i < costs.counters.size(); ++i) {
    if (counters[i] < 0 || ::read(counters[i], &costs.counters[i], 8) != 8) costs.counters[i] = -1;
  }
  costs.page_faults = static_cast<std::size_t>(usage().ru_minflt - faults);
}

[[noreturn]] void run_child(const std::function<bool(const Meter&)>& job, int pipe) noexcept {
  ProcessCosts costs;
  const long start = usage().ru_maxrss;
  try {
    costs.right = job([&](const std::function<void()>& work) {
      measure(work, costs);
      costs.peak_bytes = 1024 * static_cast<std::size_t>(usage().ru_maxrss - start);
    });
  } catch (const std::exception& error) {
    (void)std::fprintf(stderr, "error: %s\n", error.what());
    ::_exit(1);
  }
  ::_exit(::write(pipe, &costs, sizeof costs) == sizeof costs ? 0 : 1);
}

}  // namespace

ProcessCosts costs_of(const std::function<bool(const Meter&)>& job) {
  int ends[2];
  if (::pipe(ends) != 0) throw grothkit::ResourceError("cannot open a pipe for the benchmark");
  const pid_t child = ::fork();
  if (child == 0) run_child(job, ends[1]);
  ::close(ends[1]);
  ProcessCosts costs;
  const bool reported = child > 0 && ::read(ends[0], &costs, sizeof costs) == sizeof costs;
  ::close(ends[0]);
  if (child > 0) ::waitpid(child, nullptr, 0);
  if (!reported) throw grothkit::ResourceError("the benchmark's process gave no result; it may have run out of memory");
  return costs;
}

}  // namespace cli
