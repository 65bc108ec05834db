#pragma once

// Shows a timeline in NVIDIA's profilers.

#include <nvtx3/nvToolsExt.h>

#include <grothkit/core/timer.hpp>

namespace grothkit {

/// Shows the spans that open from now on as NVTX ranges in Nsight. A `Cuda` backend does this for its own timeline.
inline void enable_nvtx(Timeline& timeline) noexcept {
  static constexpr detail::RangeMarkers markers{[](const char* name) { nvtxRangePushA(name); }, [] { nvtxRangePop(); }};
  timeline.markers_ = &markers;
}

}  // namespace grothkit
