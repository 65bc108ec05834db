#pragma once

// File descriptors that close themselves and never take the number of a standard stream.

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <string>
#include <system_error>
#include <utility>

namespace grothkit::detail {

inline std::string system_message(int code = errno) { return std::generic_category().message(code); }

/// Owns a file descriptor; a negative one is none.
class Descriptor {
 public:
  explicit Descriptor(int descriptor = -1) noexcept : descriptor_(descriptor) {}
  Descriptor(Descriptor&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  /// Leaves `errno` alone, since a descriptor often goes between a call that failed and the report of it.
  ~Descriptor() {
    const int code = errno;
    if (is_open()) ::close(descriptor_);
    errno = code;
  }

  int get() const noexcept { return descriptor_; }
  bool is_open() const noexcept { return descriptor_ >= 0; }

 private:
  int descriptor_;
};

/// The copy is never one of the three standard streams.
inline Descriptor duplicate_descriptor(int number) {
  return Descriptor{::fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)};
}

/// Like `open`, but the file does not keep the number of a closed standard stream, where it would get all that the
/// program prints.
inline Descriptor open_descriptor(const std::filesystem::path& path, int flags, mode_t mode = 0) {
  Descriptor file{::open(path.c_str(), flags | O_CLOEXEC, mode)};
  if (file.is_open() && file.get() <= STDERR_FILENO) return duplicate_descriptor(file.get());
  return file;
}

}  // namespace grothkit::detail
