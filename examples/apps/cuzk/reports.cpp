#include "reports.hpp"

#include <unistd.h>

#include <fstream>
#include <grothkit/core/config.hpp>
#include <nlohmann/json.hpp>
#include <string_view>

namespace cuzk {
namespace {

using apps::Metrics;

constexpr std::string_view tier_names[] = {"card", "host", "disk"};
constexpr std::string_view priority_names[] = {"low", "normal", "high", "critical"};

std::size_t resident_bytes() {
  std::size_t all = 0, resident = 0;
  std::ifstream{"/proc/self/statm"} >> all >> resident;
  return resident * static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
}

std::map<std::string_view, std::size_t> memory_uses(const Snapshot& now) {
  return {{"keys", now.engine.host_key_bytes},
          {"witnesses", now.engine.host_bytes - now.engine.host_key_bytes},
          {"requests", now.request_bytes},
          {"results", now.result_bytes}};
}

std::map<std::string_view, std::size_t> outcomes(const Tally& tally) {
  return {{"completed", tally.completed},
          {"failed", tally.failed},
          {"cancelled", tally.cancelled},
          {"refused", tally.refused}};
}

void add_jobs(Metrics& metrics, const Snapshot& now) {
  const auto by_kind = [&](auto add) {
    for (const auto& [kind, tally] : now.kinds) {
      const std::string own = fmt::format(R"(proof_kind="{}")", label_of(kind));
      add(tally, own,
          [&](std::string_view label, auto value) { return fmt::format(R"({},{}="{}")", own, label, value); });
    }
  };
  metrics.begin("jobs", "gauge", "Jobs that have not ended.");
  by_kind([&](const Tally& tally, const std::string& /*own*/, auto with) {
    metrics.add(with("state", "waiting"), tally.waiting);
    metrics.add(with("state", "running"), tally.running);
  });
  metrics.begin("jobs_total", "counter", "Jobs that have ended or were refused.");
  by_kind([&](const Tally& tally, const std::string& /*own*/, auto with) {
    for (const auto& [outcome, count] : outcomes(tally)) metrics.add(with("outcome", outcome), count);
  });
  metrics.begin("job_seconds", "histogram", "From a request to its proof.");
  by_kind(
      [&](const Tally& tally, const std::string& own, auto /*with*/) { metrics.add_histogram(own, tally.latency); });
  metrics.begin("stage_seconds_total", "counter", "Where completed jobs spent their time.");
  by_kind([&](const Tally& tally, const std::string& /*own*/, auto with) {
    metrics.add(with("stage", "queue"), seconds_of(tally.times.queue));
    metrics.add(with("stage", "key"), seconds_of(tally.times.load));
    metrics.add(with("stage", "synthesis"), seconds_of(tally.times.synthesis));
    metrics.add(with("stage", "device"), seconds_of(tally.times.device));
  });
  std::map<std::string_view, std::size_t> stages{{"queued", 0}, {"synthesis", 0}, {"ready", 0},
                                                 {"device", 0}, {"check", 0},     {"done", 0}};
  for (const Progress& job : now.jobs) {
    for (const Progress::Partition& partition : job.partitions) ++stages[partition.stage];
  }
  metrics.begin("partitions", "gauge", "The partitions of the jobs that have not ended.");
  for (const auto& [stage, count] : stages) metrics.add(fmt::format(R"(stage="{}")", stage), count);
}

void add_keys(Metrics& metrics, const Snapshot& now) {
  const auto labels = [](const grothkit::EngineStatus::Key& key, std::string_view place) {
    return fmt::format(R"(circuit="{}",place="{}")", key.name, place);
  };
  metrics.begin("key_bytes", "gauge", "The memory that a key takes, over all cards.");
  for (const grothkit::EngineStatus::Key& key : now.engine.keys) {
    metrics.add(labels(key, "card"), key.device_bytes);
    metrics.add(labels(key, "host"), key.host_bytes);
  }
  metrics.begin("key_place", "gauge", "1 for where a key is.");
  for (const grothkit::EngineStatus::Key& key : now.engine.keys) {
    for (std::size_t tier = 0; tier < std::size(tier_names); ++tier)
      metrics.add(labels(key, tier_names[tier]), tier == static_cast<std::size_t>(tier_of(key)) ? 1 : 0);
  }
  metrics.begin("key_loads_total", "counter", "Times that a parameter file was read.");
  for (const grothkit::EngineStatus::Key& key : now.engine.keys)
    metrics.add(fmt::format(R"(circuit="{}")", key.name), key.loads);
}

void add_cards(Metrics& metrics, const Snapshot& now) {
  using Device = grothkit::EngineStatus::Device;
  const auto by_card = [&](std::string_view name, std::string_view help, auto value) {
    metrics.begin(name, help);
    for (std::size_t i = 0; i < now.cards.size(); ++i)
      metrics.add(fmt::format(R"(card="{}")", now.cards[i].ordinal), value(now.engine.devices[i]));
  };
  by_card("card_up", "0 once the card is retired.", [](const Device& card) { return card.failure ? 0 : 1; });
  by_card("card_busy_seconds_total", "Time spent proving.", [](const Device& card) { return seconds_of(card.busy); });
  by_card("card_bytes", "Memory planned for keys and proofs.", [](const Device& card) { return card.used_bytes; });
  by_card("card_budget_bytes", "The most memory that may be.", [](const Device& card) { return card.budget; });
}

}  // namespace

std::string status_json(const Snapshot& now) {
  using Json = nlohmann::ordered_json;
  Json report{{"version", GROTHKIT_VERSION}, {"uptime_seconds", now.uptime.count()}, {"stopping", now.stopping}};
  for (const auto& [kind, tally] : now.kinds) {
    Json& own = report["kinds"][std::string{label_of(kind)}] = {{"waiting", tally.waiting}, {"running", tally.running}};
    for (const auto& [outcome, count] : outcomes(tally)) own[std::string{outcome}] = count;
    if (tally.completed != 0)
      own["mean_seconds"] = seconds_of(tally.times.total) / static_cast<double>(tally.completed);
  }
  for (const char* list : {"jobs", "keys", "cards"}) report[list] = Json::array();
  for (const Progress& job : now.jobs) {
    Json partitions = Json::array();
    for (const Progress::Partition& partition : job.partitions) {
      partitions.push_back(Json::object({{"stage", partition.stage}}));
      if (partition.card) partitions.back()["card"] = now.cards[*partition.card].ordinal;
    }
    report["jobs"].push_back({{"id", job.id},
                              {"request_id", job.request_id},
                              {"kind", label_of(job.kind)},
                              {"circuit", job.circuit},
                              {"priority", priority_names[static_cast<std::size_t>(job.priority)]},
                              {"seconds", seconds_of(Clock::now() - job.accepted)},
                              {"partitions", partitions}});
  }
  for (const grothkit::EngineStatus::Key& key : now.engine.keys)
    report["keys"].push_back({{"circuit", key.name},
                              {"place", tier_names[static_cast<std::size_t>(tier_of(key))]},
                              {"card_bytes", key.device_bytes},
                              {"host_bytes", key.host_bytes},
                              {"loads", key.loads}});
  for (std::size_t i = 0; i < now.cards.size(); ++i) {
    const grothkit::EngineStatus::Device& card = now.engine.devices[i];
    report["cards"].push_back({{"ordinal", now.cards[i].ordinal},
                               {"name", now.cards[i].name},
                               {"failure", card.failure ? Json(*card.failure) : Json()},
                               {"partitions", card.proofs},
                               {"used_bytes", card.used_bytes},
                               {"budget_bytes", card.budget}});
  }
  report["memory"] = {{"budget", now.budget.total}, {"resident", resident_bytes()}};
  for (const auto& [use, bytes] : memory_uses(now)) report["memory"][std::string{use}] = bytes;
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string metrics_text(const Snapshot& now) {
  Metrics metrics{"cuzk"};
  add_jobs(metrics, now);
  add_keys(metrics, now);
  add_cards(metrics, now);
  metrics.begin("host_bytes", "gauge", "Host memory that counts against the budget.");
  for (const auto& [use, bytes] : memory_uses(now)) metrics.add(fmt::format(R"(use="{}")", use), bytes);
  metrics.begin("host_budget_bytes", "gauge", "That budget.");
  metrics.add("", now.budget.total);
  metrics.begin("resident_bytes", "gauge", "The memory of the process, as the system counts it.");
  metrics.add("", resident_bytes());
  metrics.begin("uptime_seconds", "gauge", "Since the daemon started.");
  metrics.add("", now.uptime.count());
  return std::move(metrics.text);
}

}  // namespace cuzk
