#pragma once

// The linker routes the CUDA runtime's allocations through faults.cpp, in builds with CUDA.

#include <cstddef>

namespace test {

/// Lets so many device or pinned allocations pass, and fails the next.
void fail_allocation_after(std::size_t spared);

/// Returns whether that failure happened.
bool stop_failing();

std::size_t pinned_blocks();

}  // namespace test
