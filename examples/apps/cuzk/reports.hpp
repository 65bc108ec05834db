#pragma once

// A snapshot of the daemon as JSON, and as Prometheus's metrics.

#include <chrono>
#include <string>

#include "desk.hpp"

namespace cuzk {

/// In the order of the protocol's numbers: whole on a card, all or in part in host memory, and only on disk.
enum class Tier { hot, warm, cold };

inline Tier tier_of(const grothkit::EngineStatus::Key& key) {
  return key.resident ? Tier::hot : key.devices.empty() ? Tier::cold : Tier::warm;
}

inline double seconds_of(std::chrono::nanoseconds time) { return std::chrono::duration<double>{time}.count(); }

std::string status_json(const Snapshot& now);
std::string metrics_text(const Snapshot& now);

}  // namespace cuzk
