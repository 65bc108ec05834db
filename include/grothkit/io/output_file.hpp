#pragma once

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <grothkit/core/random.hpp>
#include <grothkit/core/sizes.hpp>
#include <grothkit/core/text.hpp>
#include <grothkit/io/detail/descriptor.hpp>
#include <span>
#include <string>
#include <string_view>

namespace grothkit {

/// A file that appears whole, on `commit`, or not at all; until then an earlier file at that path is untouched. Open it
/// before long work, so that a bad path fails early. A pipe, a device or an open descriptor such as
/// /dev/stdout is written directly.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path) : name_(detail::printable(path.string())) {
    std::error_code error;
    const std::filesystem::path place = follow_links(path, error);
    if (is_own_descriptor(place)) {
      descriptor_ = detail::Descriptor{::fcntl(descriptor_number(place), F_DUPFD_CLOEXEC, 0)};
      if (!descriptor_.is_open()) fail();
      return;
    }
    struct stat earlier{};
    const bool exists = ::stat(path.c_str(), &earlier) == 0;
    if (exists && !S_ISREG(earlier.st_mode)) {
      descriptor_ = detail::Descriptor{::open(path.c_str(), O_WRONLY | O_CLOEXEC)};
      if (!descriptor_.is_open()) fail();
      return;
    }
    if ((!exists && errno != ENOENT) || (exists && ::access(path.c_str(), W_OK) != 0)) fail();
    target_ = place;
    if (error || !target_.has_filename()) fail(error ? error.value() : ENOENT);
    temporary_ = target_.parent_path() / fmt::format(".grothkit-{:016x}.tmp", SecureRandom{}());
    // A file with no name leaves nothing behind if the process is killed. Not every file system has them.
    if (::access("/proc/self/fd", X_OK) == 0)
      descriptor_ = detail::Descriptor{::open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666)};
    if (!descriptor_.is_open()) {
      descriptor_ = detail::Descriptor{::open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666)};
      if (!descriptor_.is_open()) fail();
      named_ = true;
    }
    if (exists) ::fchmod(descriptor_.get(), earlier.st_mode & 0777);
  }

  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  ~OutputFile() {
    if (named_) ::unlink(temporary_.c_str());
  }

  void write(std::span<const std::byte> bytes) {
    if (buffer_.size() + bytes.size() > buffer_limit) drain();
    if (bytes.size() > buffer_limit) return write_through(bytes);
    buffer_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }

  void write(std::string_view text) { write(std::as_bytes(std::span{text})); }

  /// Does all that can fail for lack of space. Call it on each of several files before committing any of them.
  void flush() {
    drain();
    if (target_.empty()) return;
    if (::fsync(descriptor_.get()) != 0 && errno != EINVAL) fail();
    const std::string self = fmt::format("/proc/self/fd/{}", descriptor_.get());
    if (!named_ && ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
    named_ = true;
  }

  void commit() {
    flush();
    if (!target_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
    named_ = false;
    descriptor_ = detail::Descriptor{};
  }

 private:
  static constexpr std::size_t buffer_limit = 1_MiB;

  static bool is_own_descriptor(const std::filesystem::path& place) {
    std::error_code ignored;
    return std::filesystem::equivalent(place.parent_path(), "/proc/self/fd", ignored);
  }

  static int descriptor_number(const std::filesystem::path& place) {
    const std::string digits = place.filename().string();
    int number = -1;
    const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return result.ptr == digits.data() + digits.size() ? number : -1;
  }

  /// Where a write would go, even if nothing is there yet.
  static std::filesystem::path follow_links(const std::filesystem::path& path, std::error_code& error) {
    std::filesystem::path place = std::filesystem::absolute(path, error);
    std::error_code ignored;
    for (int links = 0; links < 40 && !error && !is_own_descriptor(place) && is_symlink(place, ignored); ++links)
      place = place.parent_path() / read_symlink(place, error);
    return place;
  }

  [[noreturn]] void fail(int code = errno) const {
    const std::string message = fmt::format("{}: cannot write it: {}", name_, detail::system_message(code));
    if (code == ENOSPC || code == EDQUOT || code == EFBIG || code == EIO || code == EPIPE) throw ResourceError(message);
    throw InputError(message);
  }

  void drain() {
    write_through(std::as_bytes(std::span{buffer_}));
    buffer_.clear();
  }

  void write_through(std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
      const ssize_t written = ::write(descriptor_.get(), bytes.data(), bytes.size());
      if (written < 0 && errno != EINTR) fail();
      bytes = bytes.subspan(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
    }
  }

  std::string name_, buffer_;
  std::filesystem::path target_, temporary_;
  detail::Descriptor descriptor_;
  bool named_ = false;
};

}  // namespace grothkit
