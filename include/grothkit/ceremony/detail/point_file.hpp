#pragma once

// An array of points on the disk, for transforms that do not fit memory.

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <grothkit/core/error.hpp>
#include <grothkit/core/random.hpp>
#include <grothkit/core/text.hpp>
#include <grothkit/io/detail/descriptor.hpp>
#include <span>

namespace grothkit::detail {

/// It has no name, so it is gone with the process. Places count elements of the array that is passed.
class PointFile {
 public:
  explicit PointFile(const std::filesystem::path& folder)
      : folder_(folder.empty() ? std::filesystem::temp_directory_path() : folder) {
    const std::filesystem::path path = folder_ / fmt::format(".grothkit-{:016x}.tmp", SecureRandom{}());
    descriptor_ = open_descriptor(path, O_CREAT | O_EXCL | O_RDWR, 0600);
    if (!descriptor_.is_open() || ::unlink(path.c_str()) != 0) fail();
  }

  template <class T>
  void read(std::size_t place, std::span<T> out) const {
    transfer(::pread, place * sizeof(T), std::as_writable_bytes(out));
  }

  template <class T>
  void write(std::size_t place, std::span<T> values) const {
    transfer(::pwrite, place * sizeof(T), std::as_bytes(values));
  }

 private:
  template <class Call, class Byte>
  void transfer(Call call, std::size_t offset, std::span<Byte> bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t moved =
          call(descriptor_.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
      if (moved > 0) {
        done += static_cast<std::size_t>(moved);
      } else if (moved == 0 || errno != EINTR) {
        fail();
      }
    }
  }

  [[noreturn]] void fail() const {
    throw ResourceError(
        fmt::format("{}: cannot keep a scratch file there: {}", printable(folder_.string()), system_message()));
  }

  std::filesystem::path folder_;
  Descriptor descriptor_;
};

}  // namespace grothkit::detail
