#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>

namespace grothkit::detail {

/// The machine's memory, or the least limit of this process's control group and of those above it. A container sees its
/// own group at the top of the mount, and perhaps none of the folders that its path names.
inline std::size_t usable_memory(const std::filesystem::path& groups = "/proc/self/cgroup",
                                 const std::filesystem::path& mount = "/sys/fs/cgroup") {
  auto least = static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  std::ifstream lines{groups};
  for (std::string number, controllers, group;
       std::getline(lines, number, ':') && std::getline(lines, controllers, ':') && std::getline(lines, group);) {
    const bool v2 = controllers.empty();
    if (!v2 && controllers != "memory") continue;
    for (auto folder = std::filesystem::path{group}.relative_path();; folder = folder.parent_path()) {
      std::ifstream file{mount / controllers / folder / (v2 ? "memory.max" : "memory.limit_in_bytes")};
      if (std::size_t limit = 0; file >> limit) least = std::min(least, limit);  // "max" is no number
      if (folder.empty()) break;
    }
  }
  return least;
}

}  // namespace grothkit::detail
