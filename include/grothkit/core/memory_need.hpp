#pragma once

// How a part of a prover reports the memory that it will allocate, so that a plan can add the parts up beforehand.

#include <cstddef>

namespace grothkit::detail {

/// A backend's `Stream` may hold this many chunks: one in use, and the next on its way.
inline constexpr std::size_t stream_slots = 2;

/// In bytes. All but `host` is in the backend's memory.
struct MemoryNeed {
  std::size_t kept = 0;      ///< from loading on
  std::size_t loading = 0;   ///< more, while the part is loaded
  std::size_t per_item = 0;  ///< more, for each point or term in a step that streams the part
  std::size_t host = 0;      ///< what is streamed from
};

}  // namespace grothkit::detail
