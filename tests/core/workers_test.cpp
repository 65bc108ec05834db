#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <future>
#include <grothkit/cpu/cpu.hpp>
#include <grothkit/curves/bn254.hpp>
#include <latch>

#include "support/msm_cases.hpp"
#include "support/test.hpp"

using namespace grothkit;

TEST_CASE("nested loops visit everything once", "[core]") {
  const Workers workers{3};
  std::vector<std::atomic<int>> visits(std::size_t{20} * 101);
  workers.for_each(20, [&](std::size_t row) {
    workers.for_ranges(101, 7, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) ++visits[101 * row + i];
    });
  });
  CHECK(std::count(visits.begin(), visits.end(), 1) == 2020);
}

TEST_CASE("a loop rethrows the error of its lowest task", "[core]") {
  const auto fail_from_40 = [](std::size_t task) {
    if (task >= 40) throw InputError("task " + std::to_string(task));
  };
  for (int round = 0; round < 50; ++round)
    CHECK(test::error_of<InputError>([&] { Workers{4}.for_each(100, fail_from_40); }) == "task 40");
}

TEST_CASE("the CPU backend runs on the caller's Asio pool, even from inside it", "[core]") {
  boost::asio::thread_pool pool{1};
  const Cpu backend{pool, {.threads = 2}};

  std::latch both{2};
  std::atomic<int> in_pool{0};
  backend.workers().for_each(2, [&](std::size_t) {
    both.arrive_and_wait();
    if (pool.get_executor().running_in_this_thread()) ++in_pool;
  });
  CHECK(in_pool == 1);

  auto random = test::generator();
  const auto one = test::uniform_case<G1Group<Bn254>>(100, random);
  std::promise<G1<Bn254>> sum;
  boost::asio::post(pool, [&] { sum.set_value(msm(backend, one.bases, one.scalars)); });
  CHECK(sum.get_future().get() == one.expected(100));
  pool.join();
}
