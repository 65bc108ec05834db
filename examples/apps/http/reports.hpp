#pragma once

// The bodies of /v1/status and /metrics.

#include <fmt/format.h>

#include <atomic>
#include <boost/asio/steady_timer.hpp>
#include <chrono>
#include <cstddef>
#include <map>
#include <string>

#include "../common/metrics.hpp"
#include "proof_service.hpp"
#include "reply.hpp"

namespace apps {

/// What the connections count, and what they wait on.
struct Traffic {
  explicit Traffic(boost::asio::io_context& context) : news(context, std::chrono::steady_clock::time_point::max()) {}

  /// Never expires. Cancelling it wakes the long polls, which then look again.
  boost::asio::steady_timer news;
  std::atomic<std::size_t> connections{0}, body_bytes{0};  ///< a body is freed on whichever thread decodes it
  std::atomic<std::size_t> exchanges{0};                   ///< accepted requests whose reply is not yet written
  std::map<unsigned, std::size_t> replies;
  std::map<std::string, Histogram> latencies;  ///< by key
  bool stopping = false;
};

inline double seconds_of(std::chrono::nanoseconds time) { return std::chrono::duration<double>{time}.count(); }

inline Json status_report(const ProofService& service, const grothkit::JobBook& jobs, const Traffic& traffic,
                          const ServeLimits& limits) {
  const grothkit::EngineStatus status = service.status();
  Json keys = Json::array(), devices = Json::array();
  for (const auto& key : status.keys) {
    const ProofService::Key& shape = service.keys.at(key.name);
    keys.push_back({{"name", key.name},
                    {"curve", shape.curve},
                    {"wires", shape.wires},
                    {"public_values", shape.public_values},
                    {"loaded_on", key.devices},
                    {"loads", key.loads},
                    {"proofs", key.proofs}});
  }
  for (const auto& device : status.devices)
    devices.push_back({{"failure", device.failure ? Json(*device.failure) : Json()},
                       {"proofs", device.proofs},
                       {"batches", device.batches},
                       {"busy_seconds", seconds_of(device.busy)},
                       {"evictions", device.evictions},
                       {"used_bytes", device.used_bytes},
                       {"budget_bytes", device.budget}});
  return {{"version", GROTHKIT_VERSION},
          {"stopping", traffic.stopping},
          {"jobs",
           {{"pending", status.pending},
            {"succeeded", status.succeeded},
            {"failed", status.failed + status.refused},
            {"cancelled", status.cancelled},
            {"kept", jobs.kept()},
            {"uncollected", jobs.uncollected()}}},
          {"connections", traffic.connections.load()},
          {"memory",
           {{"body_bytes", traffic.body_bytes.load()},
            {"result_bytes", jobs.result_bytes()},
            {"witness_bytes", status.host_bytes},
            {"witness_budget_bytes", status.host_budget}}},
          {"keys", keys},
          {"devices", devices},
          {"limits",
           {{"max_body", limits.body.value_or(0)},
            {"body_budget", limits.body_budget.value_or(0)},
            {"max_connections", limits.connections},
            {"max_queue", limits.jobs},
            {"idle_timeout", limits.idle_seconds},
            {"result_budget", limits.result_budget.value_or(0)},
            {"keep_results", limits.results},
            {"keep_seconds", limits.result_seconds}}}};
}

/// In Prometheus's text format.
inline std::string metrics_report(const ProofService& service, const grothkit::JobBook& jobs, const Traffic& traffic) {
  Metrics metrics{"grothkit"};
  const auto add = [&](const char* label, const std::string& of, auto value) {
    metrics.add(Metrics::label(label, of), value);
  };
  const auto plain = [&](const char* name, const char* help, std::size_t value) {
    metrics.begin(name, help);
    metrics.add("", value);
  };
  const grothkit::EngineStatus status = service.status();
  const auto by_key = [&](const char* name, const char* help, auto value) {
    metrics.begin(name, help);
    for (const auto& key : status.keys) add("key", key.name, value(key));
  };
  const auto by_device = [&](const char* name, const char* help, auto value) {
    metrics.begin(name, help);
    for (std::size_t i = 0; i < status.devices.size(); ++i) add("device", std::to_string(i), value(status.devices[i]));
  };
  metrics.begin("jobs_total", "Jobs that have ended.");
  add("outcome", "succeeded", status.succeeded);
  add("outcome", "failed", status.failed + status.refused);
  add("outcome", "cancelled", status.cancelled);
  metrics.begin("job_seconds", "histogram", "Time from a job's acceptance to its proof.");
  for (const auto& [name, times] : traffic.latencies) metrics.add_histogram(Metrics::label("key", name), times);
  metrics.begin("replies_total", "Replies by HTTP status.");
  for (const auto& reply : traffic.replies) add("status", std::to_string(reply.first), reply.second);
  plain("jobs_pending", "Jobs that are accepted and have not ended.", status.pending);
  plain("results_kept", "Results that can be polled.", jobs.kept());
  plain("results_uncollected", "Those that no client has seen.", jobs.uncollected());
  plain("result_bytes", "Memory of results, with what is set aside for those to come.", jobs.result_bytes());
  plain("connections", "Open connections.", traffic.connections);
  plain("body_bytes", "Memory of request bodies, with what is set aside for those on their way.", traffic.body_bytes);
  plain("witness_bytes", "Host memory of decoded witnesses and spare buffers.", status.host_bytes);
  by_key("key_proofs_total", "Proofs made with the key.", [](const auto& key) { return key.proofs; });
  by_key("key_loads_total", "Loads of the key onto a device.", [](const auto& key) { return key.loads; });
  by_key("key_devices", "Devices that hold the key.", [](const auto& key) { return key.devices.size(); });
  by_device("device_up", "0 once the device is retired.", [](const auto& device) { return device.failure ? 0 : 1; });
  by_device("device_busy_seconds_total", "Time spent on batches.",
            [](const auto& device) { return seconds_of(device.busy); });
  by_device("device_batches_total", "Batches run.", [](const auto& device) { return device.batches; });
  by_device("device_evictions_total", "Keys evicted.", [](const auto& device) { return device.evictions; });
  by_device("device_bytes", "Memory planned for keys and their work.",
            [](const auto& device) { return device.used_bytes; });
  return metrics.text;
}

}  // namespace apps
