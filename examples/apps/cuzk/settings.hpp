#pragma once

// The daemon's settings, from cuzk's TOML file, and how its one memory budget is shared out.

#include <boost/asio/ip/address.hpp>
#include <boost/asio/ip/network_v6.hpp>
#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "log.hpp"
#include "names.hpp"

namespace cuzk {

/// The addresses from which TCP connections are taken.
class Networks {
 public:
  /// Each is like "10.0.0.0/8" or "fd00::/8", or is one address. Throws `InputError` for any other text.
  explicit Networks(const std::vector<std::string>& networks);

  /// Also true of 127.0.0.1 and ::1.
  bool admit(const boost::asio::ip::address& peer) const;

 private:
  std::vector<boost::asio::ip::network_v6> networks_;  // those of IPv4 are mapped
};

/// The members are named as the file's keys are. docs/cuzk.md explains them.
struct Settings {
  std::string listen = "unix:///run/curio/cuzk.sock", status_listen{};
  Networks allowed_networks{{"127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"}};
  std::size_t max_message = std::size_t{128} << 20;
  std::chrono::seconds result_lifetime{3600};

  std::string param_cache = "/data/zk/params";
  std::vector<fc::Circuit> preload{};
  bool test_parameters = false;

  std::optional<std::size_t> total_budget{};
  std::size_t safety_margin = std::size_t{5} << 30;
  std::chrono::seconds eviction_min_idle{300};

  std::string backend = "auto";
  std::vector<int> devices{};
  std::optional<std::size_t> memory_budget{};
  unsigned threads = 0;
  std::size_t max_queue = 64;
  Level level = Level::info;

  std::vector<std::string> ignored{};  ///< the file's keys that are cuzk's and mean nothing here
};

/// Throws `InputError`, with the line and the key, for a key that is unknown or a value that is bad.
Settings read_settings(const std::string& path);

/// From a size such as "78GiB" or "50GB", or empty for "auto". Throws `InputError` for any other text.
std::optional<std::size_t> budget_from(std::string_view text);

/// The parts of the host's memory, which add up to `total`.
struct Budget {
  /// Throws `InputError` if the safety margin leaves nothing.
  explicit Budget(const Settings& settings);

  std::size_t total = 0;
  std::size_t requests = 0, results = 0;
  std::size_t scratch = 0;  ///< left free for parsing a request, and for the matrices of a key that is being loaded
  std::size_t engine = 0;   ///< keys and witnesses
};

}  // namespace cuzk
