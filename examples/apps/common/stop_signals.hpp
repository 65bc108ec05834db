#pragma once

// The signals that stop a service.

#include <sys/un.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string>

namespace apps {

/// SIGTERM, SIGINT and SIGHUP. While the keys load, which cannot be interrupted, they end the process: no job has been
/// accepted by then, so only the socket's file is left to see to. After that they are counted for the server.
class StopSignals {
 public:
  /// Holds the signals back until `end_process_on_signal`, so that none falls between the making of the file and then.
  /// The process must have no other thread yet.
  StopSignals() {
    sigset_t signals;
    ::sigemptyset(&signals);
    for (const int signal : all) ::sigaddset(&signals, signal);
    ::pthread_sigmask(SIG_BLOCK, &signals, &before_);
  }

  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;

  /// The handlers stay, so that a late signal cannot kill a service that has all but stopped.
  ~StopSignals() {
    count_from_now();
    ::pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

  /// `socket_path` may be empty.
  void end_process_on_signal(const std::string& socket_path) {
    socket_path.copy(file, sizeof file - 1);
    for (const int signal : all) {
      // Whoever has had SIGHUP ignored, as nohup does, wants the service to outlive its terminal.
      if (std::signal(signal, handle) == SIG_IGN && signal == SIGHUP) (void)std::signal(signal, SIG_IGN);
    }
    ::pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

  static void count_from_now() noexcept { counting = true; }

  static bool wants_stop() noexcept { return requests != 0 || hung_up; }
  /// A terminal that closes can send SIGHUP twice, so that never counts towards the second signal.
  static bool wants_hurry() noexcept { return requests > 1; }

 private:
  static constexpr int all[] = {SIGTERM, SIGINT, SIGHUP};

  static void handle(int signal) {
    if (!counting) {
      if (file[0] != '\0') ::unlink(file);
      ::_exit(0);
    }
    if (signal == SIGHUP) {
      hung_up = true;
    } else {
      ++requests;
    }
  }

  static inline char file[sizeof(sockaddr_un::sun_path) + 1] = {};
  static inline std::atomic<bool> counting{false}, hung_up{false};
  static inline std::atomic<unsigned> requests{0};
  sigset_t before_{};
};

}  // namespace apps
