#pragma once

// /status and /metrics over HTTP, for a person and for Prometheus, which has no gRPC.

#include "desk.hpp"
#include "door.hpp"

namespace cuzk {

/// Answers one request, and closes the socket.
void serve_status_page(Door::Socket socket, const Desk& desk);

}  // namespace cuzk
