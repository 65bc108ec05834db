#pragma once

// Gives a new file the owner and permissions of the file that it replaces.

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cstddef>
#include <filesystem>
#include <string>

namespace grothkit::detail {

/// Gives an open file the owner, group, access control list and permissions of the file at `path`, whose status is
/// `earlier`. Only root may give a file away, and some file systems keep none of these, so a step that fails leaves the
/// file with fewer readers and is no error.
inline void inherit_access(int file, const std::filesystem::path& path, const struct stat& earlier) {
  const bool same_group = ::fchown(file, earlier.st_uid, earlier.st_gid) == 0 ||
                          ::fchown(file, static_cast<uid_t>(-1), earlier.st_gid) == 0;
  constexpr const char* list_name = "system.posix_acl_access";
  std::string list(std::size_t{1} << 16, '\0');  // the most that an attribute can hold
  const ssize_t size = ::getxattr(path.c_str(), list_name, list.data(), list.size());
  (void)::fremovexattr(file, list_name);  // the folder's default, which the earlier file may not have had
  const bool same_list = size <= 0 || ::fsetxattr(file, list_name, list.data(), static_cast<std::size_t>(size), 0) == 0;
  // The group's permissions were meant for the earlier group, or as the mask of the earlier list. If either could
  // not be kept, the group gets only what everyone else does.
  const mode_t mode = earlier.st_mode & 0777;
  (void)::fchmod(file, same_group && same_list ? mode : (mode & 0707) | (mode & 0007) << 3);
}

}  // namespace grothkit::detail
