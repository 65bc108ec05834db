#pragma once

// Bounds the wide values in a range of a packed witness, so that a step of an MSM can set room aside for them.

#include <algorithm>
#include <cstddef>
#include <grothkit/core/sizes.hpp>
#include <grothkit/r1cs/witness_view.hpp>
#include <vector>

namespace grothkit::detail {

/// Where a witness's wide values lie, to within a block of wires. It stays on the host when the witness goes to a
/// device, and has at most 1024 blocks, so that making it costs nothing beside the upload.
class WideCounts {
 public:
  WideCounts() = default;

  /// `total` is the number of the view's `wide_values`.
  template <Prime F>
  WideCounts(const WitnessView<F>& host, std::size_t total)
      : whole_(host.whole_count), block_(64 * (host.wide_words / 1024 + 1)), total_(total) {
    for (std::size_t word = 0; word < host.wide_words; word += block_ / 64) before_.push_back(host.wide[word].before);
  }

  /// No more of the wires in [first, end) than this are anything but packed bits. A device writes that many values
  /// unchecked, so both ends round outward.
  std::size_t most_in(std::size_t first, std::size_t end) const {
    const std::size_t whole_first = std::min(first, whole_), whole_end = std::min(end, whole_);
    return whole_end - whole_first + before(ceil_div(end - whole_end, block_)) - before((first - whole_first) / block_);
  }

 private:
  std::size_t before(std::size_t block) const { return block < before_.size() ? before_[block] : total_; }

  std::size_t whole_ = 0, block_ = 64, total_ = 0;
  std::vector<std::size_t> before_;
};

}  // namespace grothkit::detail
