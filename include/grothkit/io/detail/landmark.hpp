#pragma once

// Notices that a key's file was overwritten between its opening and a later read.

#include <concepts>
#include <cstddef>
#include <grothkit/core/error.hpp>
#include <grothkit/io/input_file.hpp>
#include <vector>

namespace grothkit::detail {

/// A copy of some bytes of a key's file that differ in every setup. A key's points can be read long after its header.
/// If another setup of the same circuit had been copied over it meanwhile, the points would pass every other check,
/// and right witnesses would look wrong. Comparing time stamps instead would refuse a file that was only touched.
class Landmark {
 public:
  Landmark() = default;

  Landmark(const InputFile& file, std::size_t begin, std::size_t end) : offset_(begin), bytes_(end - begin) {
    file.read(offset_, bytes_);
  }

  /// Calls `read`, and checks afterwards, since a copy writes the front of the file first. If `read` finds a fault, an
  /// overwrite is reported in its place, as the cause; so is a file that is now too short for the landmark, as
  /// truncated.
  template <std::invocable Read>
  void guard(const InputFile& file, Read read) const {
    try {
      read();
    } catch (const InputError&) {
      require_unchanged(file);
      throw;
    }
    require_unchanged(file);
  }

 private:
  void require_unchanged(const InputFile& file) const {
    if (Landmark{file, offset_, offset_ + bytes_.size()}.bytes_ != bytes_)
      file.fail("the key was overwritten after it was opened; open it again");
  }

  std::size_t offset_ = 0;
  std::vector<std::byte> bytes_;
};

}  // namespace grothkit::detail
