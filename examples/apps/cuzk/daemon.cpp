#include "daemon.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <future>
#include <grothkit/core/config.hpp>
#include <optional>
#include <thread>

#include "../common/stop_signals.hpp"
#include "service.hpp"
#include "status_page.hpp"

namespace cuzk {
namespace {

/// Looks at the signals and the cards a few times a second, on the desk's thread, until the daemon has drained.
class Watch {
 public:
  Watch(boost::asio::io_context& context, Desk& desk, Service& service, Door& door)
      : timer_(context), desk_(desk), service_(service), door_(door) {
    wait();
  }

  std::future<apps::ExitStatus> drained() { return drained_.get_future(); }

 private:
  void wait() {
    timer_.expires_after(std::chrono::milliseconds{100});
    timer_.async_wait([this](const boost::system::error_code& /*error*/) { look(); });
  }

  void look() {
    const bool has_card = desk_.tend();
    if ((apps::StopSignals::wants_stop() || !has_card) && !std::exchange(stopping_, true)) {
      desk_.close();
      service_.report_stopping();
      if (!has_card) log(Level::error, "no card is left");
      log(Level::info, "stopping once {} jobs have ended; a second signal cancels them", desk_.pending());
    }
    if (stopping_ && apps::StopSignals::wants_hurry() && !std::exchange(hurrying_, true)) {
      desk_.cancel_all();
      log(Level::info, "cancelling {} jobs", desk_.pending());
    }
    if (!stopping_ || desk_.pending() != 0) return wait();
    door_.close();
    desk_.finish();
    drained_.set_value(has_card ? apps::success : apps::failure);
  }

  boost::asio::steady_timer timer_;
  Desk& desk_;
  Service& service_;
  Door& door_;
  std::promise<apps::ExitStatus> drained_;
  bool stopping_ = false, hurrying_ = false;
};

}  // namespace

apps::ExitStatus run_daemon(const Settings& settings) {
  apps::StopSignals signals;
  boost::asio::io_context context;
  // Before the cards and the keys, so that a second daemon stops before it takes their memory.
  Door door{context, settings.listen, settings.allowed_networks};
  std::optional<Door> status_door;
  if (!settings.status_listen.empty()) status_door.emplace(context, settings.status_listen, settings.allowed_networks);
  signals.end_process_on_signal(door.path());

  const Logging logging{settings.level};
  log(Level::info, "grothkit-cuzk {}, with the parameters in {}", GROTHKIT_VERSION,
      grothkit::printable(settings.param_cache));
  for (const std::string& key : settings.ignored) log(Level::info, "{} means nothing here, and is ignored", key);
  if (settings.test_parameters) log(Level::warn, "test parameters are accepted; the chain rejects their proofs");
  Desk desk{context, settings};
  Service service{context, desk, settings.max_message};
  Watch watch{context, desk, service, door};

  apps::StopSignals::count_from_now();
  door.open([&](Door::Socket socket) {
    boost::system::error_code error;
    if (!socket.native_non_blocking(true, error)) service.serve(socket.release());
  });
  if (status_door) {
    status_door->open([&](Door::Socket socket) { serve_status_page(std::move(socket), desk); });
    log(Level::info, "status is at {}", status_door->name());
  }
  log(Level::info, "listening on {}", door.name());

  std::future<apps::ExitStatus> drained = watch.drained();
  const auto busy = boost::asio::make_work_guard(context);
  const std::jthread desk_thread{[&] { context.run(); }};
  const apps::ExitStatus status = drained.get();
  service.stop();
  context.stop();
  log(Level::info, "stopped");
  return status;
}

}  // namespace cuzk
