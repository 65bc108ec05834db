#pragma once
#include <grothkit/io/input_file.hpp>
namespace grothkit::detail {
inline std::string read_text(const InputFile& f) { return f.head(f.size()); }
}  // namespace grothkit::detail
