#pragma once

// The gRPC front of a desk, with gRPC's health and reflection services.

#include <cstddef>
#include <memory>

#include "desk.hpp"

namespace cuzk {

/// It has no socket of its own: gRPC's listener would take any peer, and any path or port from a daemon that has it.
class Service {
 public:
  Service(boost::asio::io_context& context, Desk& desk, std::size_t max_message);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service();

  /// Takes over a connected socket that does not block.
  void serve(int descriptor);

  /// Has the health service say NOT_SERVING from now on.
  void report_stopping();

  /// Gives the last replies a moment to leave, and closes all connections. Another thread must still run the context.
  void stop();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace cuzk
