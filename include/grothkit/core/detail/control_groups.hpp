#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <grothkit/core/sizes.hpp>
#include <limits>
#include <string>
#include <string_view>

namespace grothkit::detail {

/// Empty if there is no such file.
inline std::string short_file(const std::string& path) {
  std::FILE* const file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};
  std::string text(16_KiB, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file));
  (void)std::fclose(file);
  return text;
}

/// The limits that Linux's control groups, of version 1 or 2, put on a process. Each is the tightest of the process's
/// own group and those above it, or `unlimited`.
struct ControlGroups {
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

  std::string membership = short_file("/proc/self/cgroup");  ///< lines of "number:controllers:path"
  std::string mounts = "/sys/fs/cgroup";

  /// Rounded up.
  std::size_t processors() const {
    return least("cpu", [](const std::string& folder, bool version2) {
      const std::string text = version2
                                   ? short_file(folder + "cpu.max")
                                   : short_file(folder + "cpu.cfs_quota_us") + short_file(folder + "cpu.cfs_period_us");
      char* rest = nullptr;
      const long long quota = std::strtoll(text.c_str(), &rest, 10), period = std::strtoll(rest, nullptr, 10);
      return quota > 0 && period > 0 ? (quota - 1) / period + 1 : 0;
    });
  }

  std::size_t bytes() const {
    return least("memory", [](const std::string& folder, bool version2) {
      return std::strtoll(short_file(folder + (version2 ? "memory.max" : "memory.limit_in_bytes")).c_str(), nullptr,
                          10);
    });
  }

 private:
  /// `read(folder, version2)` gives a limit, or no more than 0 for none, which the files write as "max" or -1.
  template <class Read>
  std::size_t least(const std::string& controller, Read read) const {
    std::size_t tightest = unlimited;
    std::string_view rest = membership;
    const auto take = [&](char separator) {
      const std::string_view field = rest.substr(0, rest.find(separator));
      rest.remove_prefix(std::min(rest.size(), field.size() + 1));
      return std::string{field};
    };
    while (!rest.empty()) {
      take(':');
      const std::string controllers = take(':');
      std::string path = take('\n') + '/';
      if (!controllers.empty() &&
          fmt::format(",{},", controllers).find(fmt::format(",{},", controller)) == std::string::npos)
        continue;
      // A container may see its own group at the top of the mount, and none of the folders that its path names.
      while (path.rfind('/') != std::string::npos) {
        path.resize(path.rfind('/'));
        const long long limit = read(fmt::format("{}/{}{}/", mounts, controllers, path), controllers.empty());
        if (limit > 0) tightest = std::min(tightest, static_cast<std::size_t>(limit));
      }
    }
    return tightest;
  }
};

}  // namespace grothkit::detail
