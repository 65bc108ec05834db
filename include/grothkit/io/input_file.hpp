#pragma once

// What every reader reads from: a file, a pipe or bytes in memory.

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <filesystem>
#include <grothkit/core/sizes.hpp>
#include <grothkit/core/text.hpp>
#include <grothkit/io/detail/descriptor.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace grothkit {

/// Bytes to read, with a name for error messages. Every reader takes one, or a path in its place. Copies share the
/// open file, and reads are safe from many threads.
class InputFile {
 public:
  /// A pipe is read into memory at once, up to this size.
  static constexpr std::size_t longest_stream = 16_GiB;

  template <std::convertible_to<std::filesystem::path> Path>
  InputFile(const Path& path) : state_(open(path, std::nullopt)) {}  // NOLINT(google-explicit-constructor)

  /// Errors call it `name` and not by its path.
  static InputFile named(const std::filesystem::path& path, std::string_view name) {
    InputFile file;
    file.state_ = open(path, name);
    return file;
  }

  /// Borrows `bytes`, which must outlive this file and whatever reads from it later.
  static InputFile from_memory(std::span<const std::byte> bytes, std::string_view name) {
    InputFile file;
    file.state_ =
        std::make_shared<State>(State{.name = detail::printable(name), .size = bytes.size(), .memory = bytes.data()});
    return file;
  }

  static InputFile from_memory(std::string_view text, std::string_view name) {
    return from_memory(std::as_bytes(std::span{text}), name);
  }

  const std::string& name() const noexcept { return state_->name; }
  std::size_t size() const noexcept { return state_->size; }

  /// Throws `InputError` with the file's name in front of `problem`.
  [[noreturn]] void fail(std::string_view problem) const { throw InputError(fmt::format("{}: {}", name(), problem)); }

  // It reads rather than maps: a mapped file that shrinks kills the process, and mapped pages count as its memory.
  void read(std::size_t offset, std::span<std::byte> out) const {
    if (offset > size() || out.size() > size() - offset)
      fail(fmt::format("the file is truncated: it has {} bytes but {} are needed at offset {}", size(), out.size(),
                       offset));
    if (state_->memory != nullptr && !out.empty()) {
      std::memcpy(out.data(), state_->memory + offset, out.size());
      return;
    }
    for (std::size_t done = 0; done < out.size();) {
      const ssize_t got =
          ::pread(state_->descriptor.get(), out.data() + done, out.size() - done, static_cast<off_t>(offset + done));
      if (got == 0) fail("the file was truncated while it was being read");
      if (got < 0 && errno != EINTR) fail("cannot read it: " + detail::system_message());
      done += static_cast<std::size_t>(std::max<ssize_t>(got, 0));
    }
  }

  /// The first `count` bytes, or all if there are fewer.
  std::string head(std::size_t count) const {
    std::string text(std::min(count, size()), '\0');
    read(0, std::as_writable_bytes(std::span{text}));
    return text;
  }

 private:
  struct State {
    std::string name{};
    std::size_t size = 0;
    const std::byte* memory = nullptr;
    detail::Descriptor descriptor{};
    std::string stream{};
  };

  InputFile() = default;

  static std::shared_ptr<const State> open(const std::filesystem::path& path, std::optional<std::string_view> name) {
    if (path.empty()) throw InputError("the path of an input is empty");
    auto state = std::make_shared<State>(State{.name = detail::printable(name.value_or(path.native()))});
    const auto refuse = [&](const std::string& why) { return InputError(fmt::format("{}: {}", state->name, why)); };
    state->descriptor = detail::open_descriptor(path, O_RDONLY);
    struct stat status{};
    if (!state->descriptor.is_open() || ::fstat(state->descriptor.get(), &status) != 0)
      throw refuse("cannot open it: " + detail::system_message());
    if (S_ISDIR(status.st_mode)) throw refuse("it is a folder, not a file");
    if (S_ISREG(status.st_mode)) {
      state->size = static_cast<std::size_t>(status.st_size);
      return state;
    }
    std::string block(64_KiB, '\0');
    for (ssize_t got = 0; (got = ::read(state->descriptor.get(), block.data(), block.size())) != 0;) {
      if (got < 0 && errno != EINTR) throw refuse("cannot read it: " + detail::system_message());
      const auto count = static_cast<std::size_t>(std::max<ssize_t>(got, 0));
      if (count > longest_stream - state->stream.size())
        throw refuse(fmt::format("a pipe may carry {} at most; save it to a file", format_bytes(longest_stream)));
      state->stream.append(block, 0, count);
    }
    state->size = state->stream.size();
    state->memory = reinterpret_cast<const std::byte*>(state->stream.data());
    return state;
  }

  std::shared_ptr<const State> state_;
};

}  // namespace grothkit
