#pragma once

#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <string>

namespace cli {

/// Ends the process on SIGTERM or SIGINT while the keys load, which cannot be interrupted. No job has been accepted by
/// then, so only the socket's file is left to see to. The server's own handlers replace these.
class EarlyStop {
 public:
  /// Holds the signals back until `arm`, so that none falls between the making of the file and then.
  EarlyStop() {
    sigset_t signals;
    ::sigemptyset(&signals);
    for (const int signal : {SIGTERM, SIGINT}) ::sigaddset(&signals, signal);
    ::pthread_sigmask(SIG_BLOCK, &signals, &before_);
  }

  EarlyStop(const EarlyStop&) = delete;
  EarlyStop& operator=(const EarlyStop&) = delete;

  ~EarlyStop() {
    for (const int signal : {SIGTERM, SIGINT}) (void)std::signal(signal, SIG_DFL);
    ::pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

  /// `socket_path` may be empty.
  void arm(const std::string& socket_path) {
    socket_path.copy(file, sizeof file - 1);
    for (const int signal : {SIGTERM, SIGINT}) (void)std::signal(signal, stop);
    ::pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  static void stop(int /*signal*/) {
    if (file[0] != '\0') ::unlink(file);
    ::_exit(0);
  }

  static inline char file[sizeof(sockaddr_un::sun_path) + 1] = {};
  sigset_t before_{};
};

}  // namespace cli
