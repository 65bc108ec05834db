#pragma once

#include <cstddef>
#include <grothkit/io/input_file.hpp>
#include <vector>

namespace grothkit::detail {

/// Bytes that tell a key's file from any other setup's. A key is read long after it was opened, and another setup of
/// the same circuit would pass every other check, and then make right witnesses look wrong. A time stamp would also
/// refuse a file that was only touched.
class Landmark {
 public:
  Landmark() = default;

  Landmark(const InputFile& file, std::size_t begin, std::size_t end) : offset_(begin), bytes_(end - begin) {
    file.read(offset_, bytes_);
  }

  /// Call it after the read that it vouches for: a copy writes the front of the file first.
  void require_unchanged(const InputFile& file) const {
    if (Landmark{file, offset_, offset_ + bytes_.size()}.bytes_ != bytes_)
      file.fail("the key was overwritten after it was opened; open it again");
  }

 private:
  std::size_t offset_ = 0;
  std::vector<std::byte> bytes_;
};

}  // namespace grothkit::detail
