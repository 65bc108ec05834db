#pragma once

// How a caller wants a key to be prepared, and the places where its parts can go.

#include <cstddef>
#include <optional>
#include <string_view>

namespace grothkit {

/// Part `index` of `count` equal parts of each list of a key.
struct Shard {
  std::size_t index = 0, count = 1;

  std::size_t begin(std::size_t size) const noexcept { return size * index / count; }
  std::size_t end(std::size_t size) const noexcept { return size * (index + 1) / count; }
};

struct KeyOptions {
  /// Keeps B in G1, which only `ClassicBlinding` needs.
  bool keep_b_g1 = false;
  /// Checks every point's subgroup too, on the host.
  bool check_subgroups = false;
  /// The most of the backend's memory for the key and a proof. By default, nearly all that is free.
  std::optional<std::size_t> memory_budget{};
  /// Stores up to so many shifted copies of the bases, as far as they help and the whole key fits; see `PreparedBases`.
  unsigned copies = 1;
  /// Leaves room to start up to so many proofs as one batch, if the whole key is then resident.
  std::size_t batch = 1;
  /// Loads only this part of the bases. Such a key gives sums, not proofs; `Sharded` adds them up.
  Shard shard{};
  /// Leaves so much of the budget to other keys, as far as smaller workspaces for the MSMs can.
  std::size_t spare_bytes = 0;
  /// Streams every part, even if it would fit, so that a card that others share holds next to nothing between proofs.
  /// The steps then shrink too, to leave `spare_bytes`. It stores no copies and runs no batches.
  bool streamed = false;
  /// Reads B in G1 even if it is not kept, so that a key which is damaged there is refused. No proof depends on it.
  bool check_b_g1 = true;
};

enum class Placement {
  absent,
  streamed,    ///< kept in host memory, pinned for a GPU, and uploaded under the work of every proof
  resident,    ///< in the backend's memory
  precomputed  ///< there, with shifted copies
};

constexpr std::string_view name_of(Placement placement) {
  constexpr std::string_view names[] = {"absent", "streamed", "resident", "precomputed"};
  return names[static_cast<std::size_t>(placement)];
}

}  // namespace grothkit
