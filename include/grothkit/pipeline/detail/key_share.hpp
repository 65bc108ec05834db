#pragma once

// How much of a device's memory one key may plan for, given the engine's other keys.

#include <algorithm>
#include <cstddef>
#include <grothkit/pipeline/detail/work.hpp>
#include <iterator>
#include <memory>
#include <set>
#include <span>
#include <utility>

namespace grothkit::detail {

/// The most batches whose witnesses are on a device at once: the one that runs, and the next of each priority.
inline constexpr std::size_t batches_uploaded = 1 + std::size(by_urgency);

/// A memory plan would fill all the room that it is given with copies of the bases and with workspace. So this sets
/// room aside for uploads, and for the other keys that could stay beside this one, smallest first. A key's workspace
/// is estimated at half its size.
inline EngineKey::Share share_of(const EngineKey& key, std::span<const std::shared_ptr<EngineKey>> keys,
                                 std::size_t room) {
  std::multiset<std::pair<std::size_t, unsigned>> others;
  for (const auto& other : keys) {
    if (other.get() != &key && other->load) others.emplace(other->bytes, other->copies);
  }
  std::size_t taken = key.bytes * 3 / 2;
  auto beside = others.begin();
  for (; beside != others.end() && taken + beside->first <= room; ++beside) taken += beside->first;
  others.erase(beside, others.end());
  const auto spare = [&](unsigned copies) {
    std::size_t total = 0;
    for (const auto& [bytes, asked] : others) total += bytes * std::min(copies, asked);
    return total;
  };
  // All keys get the same limit on copies, so that the first to be loaded does not crowd out the rest.
  const auto fits = [&](unsigned copies) {
    return (key.bytes * std::min(copies, key.copies) + spare(copies)) * 3 / 2 <= room;
  };
  unsigned copies = MsmOptions::max_copies;
  while (copies > 1 && !others.empty() && !fits(copies)) --copies;
  // Uploads get at most a sixteenth: where plain witnesses would need more, the real ones are likely to be packed.
  return {room, spare(copies), std::min(batches_uploaded * key.upload_bytes, room / 16), copies};
}

}  // namespace grothkit::detail
