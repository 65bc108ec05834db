#include "settings.hpp"

#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <boost/asio/ip/network_v4.hpp>
#include <climits>
#include <cstdint>
#include <functional>
#include <grothkit/core/processor.hpp>
#include <grothkit/io/detail/text_file.hpp>
#include <map>
#include <set>

#include "../common/parse_size.hpp"

namespace cuzk {
namespace {

namespace ip = boost::asio::ip;
using namespace grothkit::literals;
using grothkit::InputError;

ip::address_v6 as_v6(const ip::address& address) {
  return address.is_v6() ? address.to_v6() : ip::make_address_v6(ip::v4_mapped, address.to_v4());
}

std::string text_of(const toml::node& node) {
  const toml::value<std::string>* const text = node.as_string();
  if (text == nullptr) throw InputError("it must be a text in quotes");
  if (text->get().find('\0') != std::string::npos) throw InputError("it must not hold a zero byte");
  return text->get();
}

std::string filled_text_of(const toml::node& node) {
  std::string text = text_of(node);
  if (text.empty()) throw InputError("it must not be empty");
  return text;
}

bool flag_of(const toml::node& node) {
  const toml::value<bool>* const flag = node.as_boolean();
  if (flag == nullptr) throw InputError("it must be true or false");
  return flag->get();
}

std::size_t count_of(const toml::node& node, std::int64_t least = 0, std::int64_t most = INT64_MAX) {
  const toml::value<std::int64_t>* const number = node.as_integer();
  if (number != nullptr && number->get() >= least && number->get() <= most)
    return static_cast<std::size_t>(number->get());
  throw InputError(most == INT64_MAX ? fmt::format("it must be a whole number, at least {}", least)
                                     : fmt::format("it must be a whole number from {} to {}", least, most));
}

const toml::array& list_of(const toml::node& node) {
  if (!node.is_array()) throw InputError("it must be a list in square brackets");
  return *node.as_array();
}

std::size_t size_from(std::string_view text) {
  const std::optional<std::size_t> bytes = apps::parse_bytes(text);
  if (!bytes) throw InputError(R"(it must be a size such as "64GiB", "512MiB" or "50GB")");
  return *bytes;
}

std::chrono::seconds time_of(const toml::node& node) {
  const std::optional<std::chrono::seconds> seconds = apps::parse_time(text_of(node));
  if (!seconds) throw InputError(R"(it must be a time such as "90s", "5m" or "2h")");
  return *seconds;
}

using Reader = std::function<void(const toml::node&)>;

std::map<std::string, Reader> readers_into(Settings& to) {
  using Node = const toml::node&;
  return {{"daemon.listen", [&](Node node) { to.listen = filled_text_of(node); }},
          {"daemon.status_listen", [&](Node node) { to.status_listen = text_of(node); }},
          {"daemon.allowed_networks",
           [&](Node node) {
             std::vector<std::string> networks;
             for (Node item : list_of(node)) networks.push_back(text_of(item));
             to.allowed_networks = Networks{networks};
           }},
          {"daemon.max_message",
           [&](Node node) {
             to.max_message = size_from(text_of(node));
             if (to.max_message < 1_KiB || to.max_message > 1_GiB) throw InputError("it must be from 1KiB to 1GiB");
           }},
          {"daemon.result_lifetime",
           [&](Node node) {
             to.result_lifetime = time_of(node);
             if (to.result_lifetime.count() == 0) throw InputError("it must be at least a second");
           }},
          {"srs.param_cache", [&](Node node) { to.param_cache = filled_text_of(node); }},
          {"srs.preload",
           [&](Node node) {
             for (Node item : list_of(node)) to.preload.push_back(circuit_called(text_of(item)));
           }},
          {"srs.test_parameters", [&](Node node) { to.test_parameters = flag_of(node); }},
          {"memory.total_budget", [&](Node node) { to.total_budget = budget_from(text_of(node)); }},
          {"memory.safety_margin", [&](Node node) { to.safety_margin = size_from(text_of(node)); }},
          {"memory.eviction_min_idle", [&](Node node) { to.eviction_min_idle = time_of(node); }},
          {"gpus.backend",
           [&](Node node) {
             to.backend = text_of(node);
             if (!std::set<std::string>{"auto", "cpu", "cuda"}.contains(to.backend))
               throw InputError("it must be auto, cpu or cuda");
           }},
          {"gpus.devices",
           [&](Node node) {
             for (Node item : list_of(node)) {
               const auto device = static_cast<int>(count_of(item, 0, 1023));
               if (std::ranges::count(to.devices, device) != 0)
                 throw InputError(fmt::format("it has {} twice", device));
               to.devices.push_back(device);
             }
           }},
          {"gpus.memory_budget", [&](Node node) { to.memory_budget = budget_from(text_of(node)); }},
          {"scheduler.max_queue", [&](Node node) { to.max_queue = count_of(node, 1, 65536); }},
          {"synthesis.threads", [&](Node node) { to.threads = static_cast<unsigned>(count_of(node, 0, 4096)); }},
          {"logging.level", [&](Node node) { to.level = level_called(text_of(node)); }}};
}

/// These only check the type of a value, as cuzk would.
std::map<std::string, Reader> ignoring_readers() {
  std::map<std::string, Reader> readers;
  for (const char* key :
       {"gpus.gpu_threads", "gpus.gpu_workers_per_device", "scheduler.max_batch_size", "scheduler.max_batch_wait_ms",
        "synthesis.partition_workers", "pipeline.synthesis_lookahead", "pipeline.synthesis_concurrency",
        "pipeline.max_parallel_synthesis", "pipeline.slot_size", "pipeline.max_gpu_queue_depth"})
    readers[key] = [](const toml::node& node) { count_of(node); };
  for (const char* key : {"scheduler.sort_by_type", "pipeline.enabled"}) readers[key] = flag_of;
  for (const char* key : {"memory.pinned_budget", "memory.working_memory_budget", "logging.format"})
    readers[key] = text_of;
  return readers;
}

}  // namespace

Networks::Networks(const std::vector<std::string>& networks) {
  for (const std::string& text : networks) {
    const bool is_v6 = text.find(':') != std::string::npos;
    const std::string whole = text.find('/') != std::string::npos ? text : text + (is_v6 ? "/128" : "/32");
    try {
      if (is_v6) {
        networks_.push_back(ip::make_network_v6(whole).canonical());
      } else {
        const ip::network_v4 four = ip::make_network_v4(whole);
        networks_.emplace_back(as_v6(four.network()), 96 + four.prefix_length());
      }
    } catch (const std::exception&) {
      throw InputError(fmt::format("{} is no network such as 10.0.0.0/8", grothkit::detail::excerpt(text)));
    }
  }
}

bool Networks::admit(const ip::address& peer) const {
  const ip::address_v6 address{as_v6(peer).to_bytes()};  // without its scope
  if (address.is_loopback() || address == as_v6(ip::address_v4::loopback())) return true;
  return std::ranges::any_of(networks_, [&](const ip::network_v6& network) {
    return ip::network_v6{address, network.prefix_length()}.network() == network.network();
  });
}

std::optional<std::size_t> budget_from(std::string_view text) {
  if (text == "auto") return std::nullopt;
  const std::size_t bytes = size_from(text);
  if (bytes < 1_MiB) throw InputError("it must be \"auto\", or at least 1MiB; a number with no unit counts bytes");
  return bytes;
}

Settings read_settings(const std::string& path) {
  const grothkit::InputFile file{path};
  if (file.size() > 1_MiB) file.fail("it is too large to be a file of settings");
  const auto fail = [&](const toml::source_region& place, std::string_view problem) {
    file.fail(fmt::format("line {}: {}", place.begin.line, problem));
  };
  toml::table root;
  try {
    root = toml::parse(grothkit::detail::read_text(file));
  } catch (const toml::parse_error& error) {
    fail(error.source(), grothkit::printable(error.description()));
  }
  Settings settings;
  const std::map<std::string, Reader> used = readers_into(settings), unused = ignoring_readers();
  const std::set<std::string_view> tables{"daemon",    "srs",       "memory",   "gpus",
                                          "scheduler", "synthesis", "pipeline", "logging"};
  for (const auto& [table, members] : root) {
    if (!tables.contains(table.str()) || !members.is_table())
      fail(table.source(), fmt::format("{} is none of the tables {}", grothkit::detail::excerpt(table.str()),
                                       fmt::format("[{}]", fmt::join(tables, "], ["))));
    for (const auto& [key, value] : *members.as_table()) {
      const std::string name = fmt::format("{}.{}", table.str(), key.str());
      if (!used.contains(name) && !unused.contains(name))
        fail(key.source(), fmt::format("the key {} is unknown", grothkit::detail::excerpt(name)));
      if (unused.contains(name)) settings.ignored.push_back(name);
      try {
        (used.contains(name) ? used : unused).at(name)(value);
      } catch (const InputError& error) {
        fail(key.source(), fmt::format("{}: {}", name, error.what()));
      }
    }
  }
  return settings;
}

Budget::Budget(const Settings& settings) {
  const std::size_t usable = grothkit::usable_memory();
  if (!settings.total_budget && settings.safety_margin >= usable)
    throw InputError(fmt::format("memory.safety_margin is {}, which leaves nothing of this machine's {}",
                                 grothkit::format_bytes(settings.safety_margin), grothkit::format_bytes(usable)));
  total = settings.total_budget.value_or(usable - settings.safety_margin);
  requests = std::min<std::size_t>(total / 8, 4_GiB);
  results = std::min<std::size_t>(total / 256, 8_MiB);
  scratch = std::min<std::size_t>(total / 4, 3_GiB);
  engine = total - requests - results - scratch;
}

}  // namespace cuzk
