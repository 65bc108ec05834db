// grothkit serve: its start, the loop that accepts connections, and its end. All HTTP runs on the calling thread.

#include <sys/resource.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/signal_set.hpp>
#include <csignal>
#include <grothkit/core/processor.hpp>
#include <grothkit/io/input_file.hpp>
#include <list>

#include "connection.hpp"
#include "early_stop.hpp"
#include "listener.hpp"

namespace cli {
namespace {

using namespace grothkit::literals;

std::string read_token(const std::string& path) {
  if (path.empty()) return "";
  const grothkit::InputFile file{path};
  std::string token = file.head(1025);
  token.erase(token.find_last_not_of(" \t\r\n") + 1);
  if (token.size() < 16 || file.size() > 1024 ||
      !std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; }))
    file.fail("a token is one line of 16 to 1024 visible ASCII characters, such as `openssl rand -hex 32` prints");
  return token;
}

void require_consistent(const ServeLimits& limits) {
  if (limits.body && limits.body_budget && *limits.body > *limits.body_budget)
    throw grothkit::InputError(fmt::format("--max-body is {}, but --body-budget has only {} for all bodies together",
                                           grothkit::format_bytes(*limits.body),
                                           grothkit::format_bytes(*limits.body_budget)));
}

ServeLimits completed(ServeLimits limits, const ProofService& service) {
  std::size_t body = 64_MiB;
  for (const auto& named : service.keys) body = std::max(body, named.second.witness_bytes + 1_MiB);
  const std::size_t budget =
      limits.body_budget.value_or(std::max(grothkit::usable_memory() / 8, limits.body.value_or(body)));
  limits.body_budget = budget;
  limits.body = limits.body.value_or(std::min(body, budget));
  return limits;
}

class Server {
 public:
  Server(Run& run, asio::io_context& context, Listener& listener, const ProofService& service,
         const ServeArguments& arguments, std::string token)
      : run_(run),
        context_(context),
        listener_(listener),
        service_(service),
        limits_(completed(arguments.limits, service)),
        routes_(service, jobs_, traffic_, limits_, std::move(token)) {}

  /// Returns once a signal has come and nothing is left to do.
  void run() {
    wait_for_signal();
    spawn(accept());
    spawn(keep_house());
    run_.result("listening on " + listener_.name());
    context_.run();
  }

 private:
  /// A fault in one connection ends only that one.
  void spawn(asio::awaitable<void> work) {
    asio::co_spawn(context_, std::move(work), [this](const std::exception_ptr& error) {
      try {
        if (error) std::rethrow_exception(error);
      } catch (const std::exception& cause) {
        run_.note(fmt::format("error: {}", grothkit::printable(cause.what())));
      }
    });
  }

  void wait_for_signal() {
    signals_.async_wait([this](const boost::system::error_code& cancelled, int /*signal*/) {
      if (cancelled) return;
      hurrying_ = std::exchange(traffic_.stopping, true);
      run_.note(fmt::format("stopping: {} {} jobs", hurrying_ ? "cancelling" : "finishing", jobs_.pending()));
      service_.close();
      if (hurrying_) jobs_.cancel_all();
      wait_for_signal();
    });
  }

  asio::awaitable<void> pause(asio::steady_timer& timer) {
    timer.expires_after(std::chrono::milliseconds{50});
    co_await timer.async_wait(asio::use_awaitable);
  }

  asio::awaitable<void> accept() {
    for (asio::steady_timer timer{context_}; listener_.acceptor().is_open();) {
      boost::system::error_code error;
      Connection::Socket socket{context_};
      // Connections beyond the limit can watch and cancel jobs, but take descriptors too. The rest wait in the kernel.
      const bool full = traffic_.connections >= limits_.connections + 64;
      if (!full) co_await listener_.acceptor().async_accept(socket, asio::redirect_error(asio::use_awaitable, error));
      if (full || error || !listener_.acceptor().is_open()) {
        co_await pause(timer);
        continue;
      }
      auto connection =
          std::make_shared<Connection>(std::move(socket), Connection::Shared{routes_, jobs_, traffic_, limits_});
      connections_.push_back(connection);
      spawn(Connection::serve(std::move(connection)));
    }
  }

  /// While it stops, the service still answers, so that clients can collect their results.
  asio::awaitable<void> keep_house() {
    asio::steady_timer timer{context_};
    std::vector<bool> retired(service_.status().devices.size());
    for (auto last_busy = Jobs::Clock::now();;) {
      co_await pause(timer);
      jobs_.expire();
      std::erase_if(connections_, [](const auto& connection) { return connection.expired(); });
      const grothkit::EngineStatus status = service_.status();
      for (std::size_t i = 0; i < retired.size(); ++i) {
        const std::optional<std::string>& failure = status.devices[i].failure;
        if (failure && !retired[i]) run_.note(fmt::format("error: device {} is retired: {}", i, *failure));
        retired[i] = failure.has_value();
      }
      if (!traffic_.stopping || jobs_.pending() != 0) {
        last_busy = Jobs::Clock::now();
      } else if (hurrying_ || (traffic_.exchanges == 0 && !jobs_.has_undelivered()) ||
                 Jobs::Clock::now() - last_busy > std::chrono::duration<double>{limits_.grace_seconds}) {
        break;
      }
    }
    listener_.close();
    signals_.cancel();
    for (const auto& weak : connections_) {
      if (const auto connection = weak.lock()) connection->close();
    }
  }

  Run& run_;
  asio::io_context& context_;
  Listener& listener_;
  const ProofService& service_;
  ServeLimits limits_;
  Traffic traffic_;
  Jobs jobs_{run_, service_, limits_};
  Routes routes_;
  std::list<std::weak_ptr<Connection>> connections_;
  asio::signal_set signals_{context_, SIGTERM, SIGINT};
  bool hurrying_ = false;
};

}  // namespace

void serve(const ServeArguments& arguments) {
  (void)std::signal(SIGPIPE, SIG_IGN);
  if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    (void)::setrlimit(RLIMIT_NOFILE, &files);
  }
  require_consistent(arguments.limits);
  Run run{{.progress = false}};
  const std::string token = read_token(arguments.token_file);
  asio::io_context context;
  EarlyStop early_stop;
  Listener listener{context, arguments.listen, !token.empty()};  // before the keys, which may take minutes
  early_stop.arm(listener.path());
  with_proof_service(run, arguments, context, [&](const ProofService& service) {
    Server{run, context, listener, service, arguments, token}.run();
  });
}

}  // namespace cli
