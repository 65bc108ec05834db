#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <boost/asio/packaged_task.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <cfenv>
#include <csignal>
#include <future>
#include <latch>
#include <memory>
#include <thread>

#include "support/backends.hpp"
#include "support/squares.hpp"

using namespace grothkit;

namespace {

/// The calling thread's name, processors, signal handling, priority and rounding.
std::string thread_settings() {
  char name[16] = "";
  ::pthread_getname_np(::pthread_self(), name, sizeof name);
  std::string settings = fmt::format("{}, rounding {}, priority {}", +name, std::fegetround(), ::nice(0));
  cpu_set_t allowed;
  sigset_t blocked;
  ::sched_getaffinity(0, sizeof allowed, &allowed);
  ::pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  for (std::size_t i = 0; i < CPU_SETSIZE; ++i) settings += CPU_ISSET(i, &allowed) ? fmt::format(" cpu {}", i) : "";
  for (int signal = 1; signal < 32; ++signal) {
    struct sigaction action{};
    ::sigaction(signal, nullptr, &action);
    settings += fmt::format(" {}{}", sigismember(&blocked, signal), reinterpret_cast<void*>(action.sa_handler));
  }
  return settings;
}

std::ptrdiff_t thread_count() { return std::distance(std::filesystem::directory_iterator{"/proc/self/task"}, {}); }

struct CountOnExit {
  std::shared_ptr<std::atomic<int>> count;
  ~CountOnExit() {
    if (count) ++*count;
  }
};

template <class B>
void prove_and_fail(const B& backend) {
  const test::Squares<Bn254::Fr> circuit{3, 5000};
  const Prover prover{backend, setup<Bn254>(backend, record<Bn254::Fr>(circuit))};
  prover.prove(circuit.witness());
  CHECK_THROWS_AS(prover.prove(circuit.wrong_witness()), UnsatisfiedError);
}

}  // namespace

BACKEND_TEST_CASE(calling_thread, "proving leaves the calling thread as it was", "[groth16]") {
  std::fesetround(FE_UPWARD);
  const std::string before = thread_settings();
  prove_and_fail(backend);
  CHECK(thread_settings() == before);
  std::fesetround(FE_TONEAREST);
}

TEST_CASE("a backend's threads end with it, and on the caller's pool it starts none", "[groth16]") {
  boost::asio::thread_pool pool{1};
  const auto pool_settings = [&] { return post(pool, std::packaged_task<std::string()>{thread_settings}).get(); };
  const std::string settings = pool_settings();
  const std::ptrdiff_t before = thread_count();
  const Cpu borrowing{pool, {.threads = 2}};
  prove_and_fail(borrowing);
  CHECK(thread_count() <= before);
  CHECK(pool_settings() == settings);
  // The kernel lists a thread for a moment after it has been joined, so each thread reports its own end.
  const auto ended = std::make_shared<std::atomic<int>>(0);
  {
    const Cpu owning{{.threads = 4}};
    prove_and_fail(owning);
    std::latch all_four{4};
    owning.workers().for_each(4, [&, caller = std::this_thread::get_id()](std::size_t) {
      thread_local CountOnExit farewell;
      if (std::this_thread::get_id() != caller) farewell.count = ended;
      all_four.arrive_and_wait();
    });
    CHECK((thread_count() > before && thread_count() <= before + 3));
    CHECK(*ended == 0);
  }
  CHECK(*ended == 3);
}
