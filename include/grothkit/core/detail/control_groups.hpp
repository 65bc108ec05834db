#pragma once

// Reads a container's limits on processors and memory, from which the library takes its defaults.

#include <fmt/format.h>
#include <mntent.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <grothkit/core/sizes.hpp>
#include <limits>
#include <memory>
#include <string>
#include <string_view>

namespace grothkit::detail {

/// The text of a small file, or nothing if there is no such file.
inline std::string short_file(const std::string& path) {
  std::string text(16_KiB, '\0');
  std::FILE* const file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};
  text.resize(std::fread(text.data(), 1, text.size(), file));
  (void)std::fclose(file);
  return text;
}

/// The limits that Linux's control groups, of version 1 or 2, put on a process. Each is the tightest of the process's
/// own group and those above it, or `unlimited`.
struct ControlGroups {
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

  std::string membership = short_file("/proc/self/cgroup");  ///< lines of "number:controllers:path"
  /// Version 1 has a mount for each set of controllers, and its folder need not be named as `membership` names the set.
  std::string mount_table = "/proc/self/mounts";

  /// The CPU quota in processors, rounded up.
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
  struct CloseTable {
    void operator()(std::FILE* table) const noexcept { ::endmntent(table); }
  };

  static bool lists(std::string_view names, std::string_view name) {
    return fmt::format(",{},", names).find(fmt::format(",{},", name)) != std::string::npos;
  }

  /// The process's group for a controller, with a slash at its end, or nothing. Version 2 lists no controller.
  std::string group_for(std::string_view controller) const {
    std::string_view rest = membership;
    const auto take = [&](char separator) {
      const std::string_view field = rest.substr(0, rest.find(separator));
      rest.remove_prefix(std::min(rest.size(), field.size() + 1));
      return field;
    };
    while (!rest.empty()) {
      take(':');
      const std::string_view controllers = take(':'), path = take('\n');
      if (path.starts_with('/') && lists(controllers, controller)) return fmt::format("{}/", path);
    }
    return {};
  }

  /// `read(folder, version2)` gives a limit, or no more than 0 for none, which the files write as "max" or -1.
  template <class Read>
  std::size_t least(std::string_view controller, Read read) const {
    std::size_t tightest = unlimited;
    const std::unique_ptr<std::FILE, CloseTable> table{::setmntent(mount_table.c_str(), "re")};
    char line[8192];
    for (mntent mount{}; table && ::getmntent_r(table.get(), &mount, line, sizeof line) != nullptr;) {
      const std::string_view type = mount.mnt_type;
      const bool version2 = type == "cgroup2";
      if (!version2 && (type != "cgroup" || !lists(mount.mnt_opts, controller))) continue;
      std::string path = group_for(version2 ? "" : controller);
      // A container sees its own group at the top of the mount, though the path begins with the groups above that.
      while (path.size() > 1 && ::access((mount.mnt_dir + path).c_str(), F_OK) != 0) path.erase(0, path.find('/', 1));
      while (path.rfind('/') != std::string::npos) {
        path.resize(path.rfind('/'));
        const long long limit = read(fmt::format("{}{}/", mount.mnt_dir, path), version2);
        if (limit > 0) tightest = std::min(tightest, static_cast<std::size_t>(limit));
      }
    }
    return tightest;
  }
};

}  // namespace grothkit::detail
