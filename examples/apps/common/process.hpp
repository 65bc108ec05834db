#pragma once

// Settings of the whole process, which a program may change and a library may not.

#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <grothkit/core/error.hpp>
#include <grothkit/io/detail/commit_guards.hpp>

namespace apps {

/// Call it first in `main`.
inline void prepare_process() {
  // The next file or socket would get the number of a closed standard stream, and then all that is printed. /dev/null,
  // opened the wrong way round, takes the number and fails every use as the closed stream did.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0 && ::open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) != stream)
      throw grothkit::ResourceError("a standard stream is closed, and /dev/null cannot be opened in its place");
  }
  (void)std::signal(SIGXFSZ, SIG_IGN);  // a file size limit then fails the write, which is reported
  // A core dump would put a witness or a setup's trapdoor on the disk. Lowering a limit cannot fail.
  const rlimit none{0, 0};
  (void)::setrlimit(RLIMIT_CORE, &none);
}

/// For a program that makes one proof, before it has other threads. By default CUDA sets up eight hardware queues of
/// each kind, which takes longer than most proofs. The user's own setting stands.
inline void ask_for_one_cuda_queue() { (void)::setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0); }

/// The system hands a signal to any thread that does not hold it back, and CUDA's own threads never end. From this call
/// on, those pass a stop signal to the caller, where it ends the process as usual once a commit no longer holds it.
inline void take_stop_signals_on_this_thread() {
  static pthread_t taker;
  taker = ::pthread_self();
  struct sigaction pass_on{};
  pass_on.sa_flags = SA_RESTART;
  pass_on.sa_handler = [](int signal) {
    if (::pthread_equal(::pthread_self(), taker) != 0) (void)std::signal(signal, SIG_DFL);
    ::pthread_kill(taker, signal);
  };
  for (const int signal : grothkit::detail::stop_signals) {
    struct sigaction now{};
    if (::sigaction(signal, nullptr, &now) == 0 && now.sa_handler == SIG_DFL) ::sigaction(signal, &pass_on, nullptr);
  }
}

}  // namespace apps
