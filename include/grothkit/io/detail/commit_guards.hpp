#pragma once

// A lock and a signal mask, which keep other processes and stop signals out while outputs are renamed into place.

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>
#include <grothkit/io/detail/descriptor.hpp>
#include <string>
#include <string_view>
#include <system_error>

namespace grothkit::detail {

/// A hidden name in the folder of `target`, short enough for any file system.
inline std::filesystem::path hidden_beside(const std::filesystem::path& target, std::string_view ending) {
  return target.parent_path() / ('.' + target.filename().string().substr(0, 200).append(ending));
}

inline std::filesystem::path lock_path_of(const std::filesystem::path& target) {
  return hidden_beside(target, ".grothkit-lock");
}

/// Excludes other threads and processes, by a file that exists only while it is held. The output itself cannot be
/// locked, since it is replaced, and a lock on the folder would wait for ever under `flock FOLDER COMMAND`.
class FileLock {
 public:
  /// Waits for its turn. Throws `std::system_error` if the file cannot be made.
  explicit FileLock(std::filesystem::path path) : path_(std::move(path)) {
    while (!try_lock()) {
    }
  }

  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock() { ::unlink(path_.c_str()); }

 private:
  /// False if the file was made or removed meanwhile by another holder.
  bool try_lock() {
    // In a folder such as /tmp, O_CREAT is refused for another user's file, so making and opening are two steps.
    file_ = open_descriptor(path_, O_RDWR | O_CREAT | O_EXCL, 0666);
    if (file_.is_open()) {
      (void)::fchmod(file_.get(), 0666);
    } else if (errno == EEXIST) {
      file_ = open_descriptor(path_, O_RDWR | O_NOFOLLOW);
      if (!file_.is_open() && errno == ENOENT) return false;
    }
    if (!file_.is_open()) throw std::system_error(errno, std::generic_category());
    // Any failure but an interruption means that the file system has no locks, and its files must still be written.
    if (::flock(file_.get(), LOCK_EX) != 0) return errno != EINTR;
    struct stat held{}, named{};
    if (::fstat(file_.get(), &held) != 0 || ::lstat(path_.c_str(), &named) != 0) return false;
    return held.st_dev == named.st_dev && held.st_ino == named.st_ino;
  }

  std::filesystem::path path_;
  Descriptor file_;
};

/// The signals with which a user or a supervisor stops a program.
inline constexpr int stop_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

/// Keeps the stop signals from this thread until the end of the scope.
class HeldSignals {
 public:
  HeldSignals() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : stop_signals) sigaddset(&held, signal);
    ::pthread_sigmask(SIG_BLOCK, &held, &earlier_);
  }

  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { ::pthread_sigmask(SIG_SETMASK, &earlier_, nullptr); }

 private:
  sigset_t earlier_{};
};

}  // namespace grothkit::detail
