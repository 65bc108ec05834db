#pragma once

// What every writer writes to: a file that appears whole or not at all, and does not replace a key by mistake.

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <grothkit/core/random.hpp>
#include <grothkit/core/sizes.hpp>
#include <grothkit/core/text.hpp>
#include <grothkit/io/detail/commit_guards.hpp>
#include <grothkit/io/detail/descriptor.hpp>
#include <grothkit/io/detail/file_access.hpp>
#include <grothkit/io/detail/output_place.hpp>
#include <grothkit/io/replace_rule.hpp>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace grothkit {

/// A file that appears whole, on `commit`, or not at all; until then an earlier file at that path is untouched. Open it
/// before long work, so that a bad path fails early. A pipe, a character device or an open descriptor such as
/// /dev/stdout is written directly.
///
/// It throws `ProtectedFileError` rather than replace what `Replace` does not allow: as soon as its kind is declared,
/// or else on `commit`, when its content tells the kind.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path, Replace replace = Replace::own_kind)
      : path_(path), replace_(replace) {
    if (path.empty()) throw InputError("the path of an output is empty");
    std::error_code error;
    const std::filesystem::path place = detail::follow_links(path, error);
    struct stat earlier{};
    if (const std::optional<int> number = detail::own_descriptor(place)) {
      descriptor_ = detail::duplicate_descriptor(*number);
    } else if (::stat(path.c_str(), &earlier) != 0 ? errno == ENOENT : S_ISREG(earlier.st_mode)) {
      if (error || !place.has_filename()) fail(error ? error.value() : ENOENT);
      // Two spellings of one path must take one lock.
      target_ = std::filesystem::canonical(place.parent_path(), error) / place.filename();
      if (error) fail(error.value());
      open_temporary();
    } else {
      if (S_ISBLK(earlier.st_mode) && replace != Replace::anything) throw ProtectedFileError(name(), "a disk's data");
      descriptor_ = detail::open_descriptor(path, O_WRONLY);
    }
    if (!descriptor_.is_open()) fail();
  }

  OutputFile(const std::filesystem::path& path, OutputKind kind, Replace replace = Replace::own_kind)
      : OutputFile(path, replace) {
    declare(kind);
  }

  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  ~OutputFile() { drop_temporary_name(); }

  /// Says what will be written, so that a protected file is refused before the work. The `write_` functions call it.
  void declare(OutputKind kind) {
    if (kind_ == kind) return;
    const Locks locks = lock({this});
    if (const std::optional<InputFile> earlier = protected_file()) require_own_kind(*earlier, kind);
    kind_ = kind;
  }

  void write(std::span<const std::byte> bytes) {
    if (buffer_.size() + bytes.size() > buffer_limit) drain();
    if (bytes.size() > buffer_limit) return write_through(bytes);
    buffer_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }

  void write(std::string_view text) { write(std::as_bytes(std::span{text})); }

  /// Puts all that was written on the disk.
  void flush() {
    drain();
    if (!target_.empty() && ::fsync(descriptor_.get()) != 0 && errno != EINVAL) fail();
  }

  void commit() { commit_together({*this}); }

  /// Replaces all of the files or none, and takes turns with other threads and processes that commit to the same paths.
  /// The calling thread holds back SIGTERM and its like meanwhile. The earlier files are all moved aside first, so even
  /// a process that is killed never leaves a new file beside an old one: it leaves them as `.NAME.*.earlier`.
  static void commit_together(std::initializer_list<std::reference_wrapper<OutputFile>> outputs) {
    std::vector<OutputFile*> files;
    for (OutputFile& file : outputs) {
      file.flush();
      if (file.target_.empty()) continue;
      if (std::ranges::any_of(files, [&](const OutputFile* other) { return other->target_ == file.target_; }))
        throw InputError(fmt::format("{}: two outputs would go to this one file", file.name()));
      files.push_back(&file);
    }
    // Signals are held only once the wait for the locks is over, and until the locks' files are gone.
    std::optional<detail::HeldSignals> held;
    const Locks locks = lock(files);
    held.emplace();
    try {
      for (OutputFile* file : files) file->prepare();
      if (files.size() > 1) {
        for (OutputFile* file : files) file->move_earlier_aside();
      }
      for (OutputFile* file : files) file->take_place();
      for (const OutputFile* file : files) file->sync_folder();
    } catch (...) {
      if (files.size() > 1) undo(files);
      throw;
    }
    for (const OutputFile* file : files) {
      if (!file->aside_.empty()) ::unlink(file->aside_.c_str());
    }
    for (OutputFile& file : outputs) file.descriptor_ = detail::Descriptor{};
  }

 private:
  static constexpr std::size_t buffer_limit = 1_MiB;
  using Locks = std::map<std::filesystem::path, detail::FileLock>;

  std::string name() const { return detail::printable(path_.string()); }

  [[noreturn]] void fail(int code = errno) const {
    const std::string message = fmt::format("{}: cannot write it: {}", name(), detail::system_message(code));
    if (code == ENOSPC || code == EDQUOT || code == EFBIG || code == EIO || code == EPIPE) throw ResourceError(message);
    throw InputError(message);
  }

  /// Only the owner can open the file until `prepare` knows whether it is secret.
  void open_temporary() {
    if (::access(target_.c_str(), W_OK) != 0 && errno != ENOENT) fail();
    temporary_ = target_.parent_path() / fmt::format(".grothkit-{:016x}.tmp", SecureRandom{}());
    const auto create = [&](mode_t mode) {
      descriptor_ = detail::open_descriptor(temporary_, O_CREAT | O_EXCL | O_WRONLY, mode);
      if (!descriptor_.is_open()) fail();
      named_ = true;
    };
    // No call tells which permissions the umask and the folder's defaults give a new file, so make one and look.
    create(0666);
    struct stat usual{};
    if (::fstat(descriptor_.get(), &usual) == 0) usual_mode_ = usual.st_mode & 0777;
    drop_temporary_name();
    // A file with no name leaves nothing behind if the process is killed. Not every file system has them.
    descriptor_ = ::access("/proc/self/fd", X_OK) == 0
                      ? detail::open_descriptor(target_.parent_path(), O_TMPFILE | O_WRONLY, 0600)
                      : detail::Descriptor{};
    if (!descriptor_.is_open()) create(0600);
  }

  void drop_temporary_name() noexcept {
    if (std::exchange(named_, false)) ::unlink(temporary_.c_str());
  }

  /// Everyone locks in the order of the paths, so that no two wait for each other.
  static Locks lock(const std::vector<OutputFile*>& files) {
    std::map<std::filesystem::path, const OutputFile*> sorted;
    for (const OutputFile* file : files) {
      if (!file->target_.empty()) sorted.emplace(detail::lock_path_of(file->target_), file);
    }
    Locks locks;
    for (const auto& [path, file] : sorted) {
      try {
        locks.try_emplace(path, path);
      } catch (const std::system_error& error) {
        file->fail(error.code().value());
      }
    }
    return locks;
  }

  /// The earlier file, if there is one and the rule applies to it. Call it under the lock.
  std::optional<InputFile> protected_file() const {
    if (target_.empty() || replace_ == Replace::anything || ::access(target_.c_str(), F_OK) != 0) return std::nullopt;
    return InputFile::named(target_, path_.string());
  }

  /// The steps of a commit that can fail before any file has changed. The rule for replacing is applied again, since
  /// hours may have passed since the file was opened.
  void prepare() {
    const std::string self = fmt::format("/proc/self/fd/{}", descriptor_.get());
    if (!named_ && ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
    named_ = true;
    struct stat status{};
    const bool exists = ::stat(target_.c_str(), &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) fail(S_ISDIR(status.st_mode) ? EISDIR : EEXIST);

    const InputFile fresh = InputFile::named(temporary_, path_.string());
    const OutputKind kind = kind_ ? *kind_ : output_kind(fresh);
    if (const std::optional<InputFile> earlier = protected_file(); earlier && earlier->size() != 0) {
      require_own_kind(*earlier, kind);
      if (kind == OutputKind::verifying_key && earlier->head(fresh.size() + 1) != fresh.head(fresh.size()))
        throw ProtectedFileError(name(), "a verifying key that differs from the new one");
    }
    if (!exists) {
      if (kind != OutputKind::witness) (void)::fchmod(descriptor_.get(), usual_mode_);
      return;
    }
    // A witness keeps the access that a group was given to the earlier one. If everyone could read that, it came from
    // a default and not from a decision, so the new one is private.
    if (kind == OutputKind::witness && (status.st_mode & 0007) != 0) status.st_mode &= 0700;
    detail::inherit_access(descriptor_.get(), target_, status);
  }

  void move_earlier_aside() {
    std::filesystem::path aside = detail::hidden_beside(target_, fmt::format(".{:016x}.earlier", SecureRandom{}()));
    if (std::rename(target_.c_str(), aside.c_str()) == 0) {
      aside_ = std::move(aside);
    } else if (errno != ENOENT) {
      fail();
    }
  }

  void take_place() {
    if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
    named_ = false;
    placed_ = true;
  }

  /// A rename survives a power cut only once its folder is on the disk. One that cannot be read cannot be synced.
  void sync_folder() const {
    const detail::Descriptor folder = detail::open_descriptor(target_.parent_path(), O_RDONLY | O_DIRECTORY);
    if (folder.is_open() ? ::fsync(folder.get()) != 0 && errno != EINVAL : errno != EACCES) fail();
  }

  /// Removes all the new files before it puts an earlier one back, so that the two sets are never mixed.
  static void undo(const std::vector<OutputFile*>& files) {
    for (OutputFile* file : files) {
      if (std::exchange(file->placed_, false)) ::unlink(file->target_.c_str());
    }
    std::string stranded;
    for (OutputFile* file : files) {
      const std::filesystem::path aside = std::exchange(file->aside_, {});
      if (!aside.empty() && std::rename(aside.c_str(), file->target_.c_str()) != 0)
        stranded += fmt::format("; the earlier {} is now {}", file->name(), detail::printable(aside.string()));
    }
    if (!stranded.empty()) throw ResourceError("the outputs could be neither written nor put back" + stranded);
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

  std::filesystem::path path_;    // as the caller spelt it
  std::filesystem::path target_;  // empty for what is written directly
  std::filesystem::path temporary_, aside_;
  Replace replace_;
  std::optional<OutputKind> kind_;
  std::string buffer_;
  detail::Descriptor descriptor_;
  mode_t usual_mode_ = 0600;
  bool named_ = false, placed_ = false;
};

}  // namespace grothkit
