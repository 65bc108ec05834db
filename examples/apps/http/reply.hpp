#pragma once

// HTTP replies, and errors in JSON.

#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <utility>

namespace apps {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8 become U+FFFD.
inline std::string text_of(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

struct Reply {
  unsigned status = 200;
  std::string body{};
  const char* content_type = "application/json";
  std::pair<std::string, std::string> header{};  ///< one more, unless its name is empty
};

/// Ends a request with a JSON error. `code` is for programs and never changes; the message is for people.
struct Refusal : std::runtime_error {
  Refusal(unsigned http_status, const char* error_code, const std::string& message, const char* allowed = "")
      : std::runtime_error(message), status(http_status), code(error_code), allow(allowed) {}

  Json json() const { return {{"status", status}, {"code", code}, {"message", what()}}; }

  Reply reply() const {
    Reply result{status, text_of({{"error", json()}})};
    if (status == 401) result.header = {"WWW-Authenticate", "Bearer"};
    if (status == 405) result.header = {"Allow", allow};
    if (status == 429 || status == 503) result.header = {"Retry-After", "1"};
    return result;
  }

  unsigned status;
  const char* code;
  const char* allow;
};

inline Refusal out_of_memory() { return {503, "out_of_memory", "the service is short of memory; try again later"}; }

}  // namespace apps
