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

TEST_CASE("loops nested on a pool with fewer threads than tasks finish", "[core]") {
  boost::asio::thread_pool pool{2};
  const Workers workers{pool.get_executor(), 8};
  std::atomic<int> visits{0};
  std::latch done{4};
  const auto nest = [&](auto inner) { return [&, inner](std::size_t) { workers.for_each(5, inner); }; };
  for (int i = 0; i < 4; ++i) {
    boost::asio::post(pool, [&] {
      nest(nest(nest([&](std::size_t) { ++visits; })))(0);
      done.count_down();
    });
  }
  done.wait();
  pool.join();
  CHECK(visits == 4 * 125);
}

TEST_CASE("the default thread count follows the affinity mask", "[core]") {
  unsigned count = 0;
  std::jthread{[&] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(static_cast<unsigned>(sched_getcpu()), &one);
    if (sched_setaffinity(0, sizeof one, &one) == 0) count = Workers{}.threads();
  }}.join();
  CHECK(count == 1);
}

TEST_CASE("a limit is the tightest of a control group and its parents", "[core]") {
  const test::ScratchFolder mounts;
  const auto write = [&](const std::string& name, const std::string& text) {
    create_directories((mounts / name).parent_path());
    test::write_file(mounts / name, text);
  };
  write("table", fmt::format("proc /proc proc rw 0 0\n"
                             "cgroup2 {0}unified cgroup2 rw,nosuid 0 0\n"
                             "cgroup {0}sets cgroup rw,cpuset 0 0\n"
                             "cgroup {0}cpu,cpuacct cgroup rw,nosuid,cpuacct,cpu 0 0\n"
                             "cgroup {0}any\\040name cgroup rw,memory 0 0\n",
                             (mounts / "").string()));
  const auto quota = [&](const char* membership) {
    return detail::ControlGroups{membership, mounts / "table"}.processors();
  };
  constexpr std::size_t none = ~std::size_t{0};
  write("unified/jobs/cpu.max", "250000 100000\n");
  write("unified/jobs/a:b/cpu.max", "max 100000\n");
  write("unified/jobs/small/cpu.max", "5000 100000\n");
  CHECK(quota("0::/jobs/a:b\n") == 3);
  CHECK(quota("0::/jobs/small\n") == 1);

  const auto write_quota = [&](const std::string& folder, const char* microseconds) {
    write(folder + "/cpu.cfs_quota_us", microseconds);
    write(folder + "/cpu.cfs_period_us", "50000\n");
  };
  write_quota("cpu,cpuacct", "-1\n");
  for (const char* unlimited : {"0::/\n", "2:cpu,cpuacct:/\n", "", "nonsense"}) CHECK(quota(unlimited) == none);
  write_quota("cpu,cpuacct", "400000\n");
  write_quota("cpu,cpuacct/inner", "100000\n");
  write_quota("sets", "50000\n");
  // Some kernels list the controllers in another order than their folder's name has, and a container sees only the end
  // of its path.
  CHECK(quota("5:cpuset:/\n3:cpuacct,cpu:/docker/not-mounted\n0::/\n") == 8);
  CHECK(quota("3:cpu,cpuacct:/docker/not-mounted/inner\n") == 2);
  write("unified/cpu.max", "600000 100000\n");
  CHECK(quota("0::/\n") == 6);

  const auto bytes = [&](const char* membership) {
    return detail::ControlGroups{membership, mounts / "table"}.bytes();
  };
  write("unified/jobs/small/memory.max", "max\n");
  CHECK(bytes("0::/jobs/small\n") == none);
  write("unified/jobs/memory.max", "5000\n");
  write("any name/memory.limit_in_bytes", "3000\n");
  CHECK(bytes("0::/jobs/small\n") == 5000);
  CHECK(bytes("5:cpu:/jobs\n4:memory:/not/mounted\n0::/\n") == 3000);
}

TEST_CASE("memory that the system will not give is a shortage", "[core]") {
  CHECK_ERROR(ShortageError, "cannot allocate", HostBuffer<char>{std::size_t{1} << 60});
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
