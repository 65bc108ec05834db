#pragma once

// Takes circom's and snarkjs's binary files apart and puts them together, to damage them in chosen places.

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

namespace test {

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

struct Sections {
  std::string start;
  std::vector<std::pair<std::uint32_t, std::string>> list;

  explicit Sections(const std::string& file) : start(file.substr(0, 8)) {
    for (std::size_t at = 12; at < file.size(); at += 12 + list.back().second.size()) {
      std::uint32_t id = 0;
      std::uint64_t size = 0;
      std::memcpy(&id, &file[at], 4);
      std::memcpy(&size, &file[at + 4], 8);
      list.emplace_back(id, file.substr(at + 12, size));
    }
  }

  std::string& operator[](std::uint32_t id) {
    const auto found = std::find_if(list.begin(), list.end(), [&](const auto& section) { return section.first == id; });
    return found != list.end() ? found->second : list.emplace_back(id, "").second;
  }

  std::string file() const {
    std::string result = start + bytes_of(static_cast<std::uint32_t>(list.size()));
    for (const auto& section : list)
      result += bytes_of(section.first) + bytes_of(std::uint64_t{section.second.size()}) + section.second;
    return result;
  }
};

/// `file` with `value` written at `offset` in section `id`.
template <class T>
std::string patched(const std::string& file, std::uint32_t id, std::size_t offset, const T& value) {
  Sections sections{file};
  sections[id].resize(std::max(sections[id].size(), offset + sizeof value));
  sections[id].replace(offset, sizeof value, bytes_of(value));
  return sections.file();
}

}  // namespace test
