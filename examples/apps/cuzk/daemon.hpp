#pragma once

// The daemon's life: it binds its sockets, starts the cards, serves, and drains.

#include "../common/arguments.hpp"
#include "settings.hpp"

namespace cuzk {

/// Returns after a signal, or when no card is left. The process must have no other thread yet.
apps::ExitStatus run_daemon(const Settings& settings);

}  // namespace cuzk
