#pragma once

// The jobs under tests/data/filecoin, and the answers that the Rust implementation gives for them.

#include <fstream>
#include <grothkit/filecoin/filecoin.hpp>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "test.hpp"

namespace test {

namespace fc = grothkit::filecoin;

inline std::vector<nlohmann::json> json_lines(const std::filesystem::path& path) {
  std::vector<nlohmann::json> lines;
  std::ifstream file{path};
  for (std::string line; std::getline(file, line);) lines.push_back(nlohmann::json::parse(line));
  REQUIRE(!lines.empty());
  return lines;
}

inline fc::Fr decimal(const nlohmann::json& text) { return fc::Fr::parse(text.get<std::string>()).value_or(fc::Fr{}); }

inline std::vector<fc::Fr> decimals(const nlohmann::json& list) {
  std::vector<fc::Fr> values;
  for (const auto& text : list) values.push_back(decimal(text));
  return values;
}

inline std::filesystem::path job_path(const std::string& name) { return own_data("filecoin/jobs/" + name + ".json"); }
inline fc::Job reference_job(const std::string& name) { return fc::read_job(job_path(name)); }

inline std::span<const std::byte> bytes_in(const std::string& text) { return std::as_bytes(std::span{text}); }

inline std::string from_hex(const std::string& digits) {
  std::string bytes;
  for (std::size_t i = 0; i < digits.size(); i += 2)
    bytes += static_cast<char>(std::stoi(digits.substr(i, 2), nullptr, 16));
  return bytes;
}

}  // namespace test
