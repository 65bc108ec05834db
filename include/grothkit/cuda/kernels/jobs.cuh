#pragma once

// The kernel that gives each item of a job a thread, and its launcher.

#include <cstddef>
#include <grothkit/cuda/detail/launchers.hpp>
#include <grothkit/cuda/kernels/launch.cuh>

namespace grothkit::detail {

template <ItemJob Job>
__global__ void __launch_bounds__(default_threads) job_kernel(const Job job, std::size_t count) {
  if (thread_index() < count) job.run(thread_index());
}

template <ItemJob Job>
void JobLauncher<Job>::run(const DeviceQueue& queue, std::size_t count, const Job& job) {
  launch(queue, "running a job's items", {count}, job_kernel<Job>, job, count);
}

}  // namespace grothkit::detail
