#pragma once

// The settings of a ceremony's steps, and the error of a key that fails its check.

#include <cstddef>
#include <filesystem>
#include <functional>
#include <grothkit/core/error.hpp>

namespace grothkit {

/// A well-formed key does not come from that circuit, those powers of tau and its own contributions.
class CeremonyError : public Error {
 public:
  using Error::Error;
};

struct CeremonyOptions {
  /// Is told how much of the current stage is done. The stages are the spans of the backend's timeline.
  std::function<void(std::size_t done, std::size_t all)> on_progress{};
  /// The most points that `prepare` transforms in memory: a power of two, from 2. Longer lists go through a file.
  std::size_t points_in_memory = std::size_t{1} << 22;
  /// Where that file goes. Empty for the system's temporary folder.
  std::filesystem::path scratch_folder{};
  /// A key may name a beacon that takes centuries to check. One beyond this is refused.
  unsigned max_beacon_exponent = 32;
};

}  // namespace grothkit
