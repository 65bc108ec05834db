#include <atomic>
#include <future>
#include <numeric>
#include <thread>

#include "support/backends.hpp"
#include "support/msm_cases.hpp"

using namespace grothkit;

namespace {

bool is_pinned(const void* memory) {
  cudaPointerAttributes attributes{};
  check_cuda(cudaPointerGetAttributes(&attributes, memory), "asking about a pointer");
  return attributes.type == cudaMemoryTypeHost;
}

struct SpanLog {
  std::vector<TimedSpan> spans;
  void record(const TimedSpan& span) { spans.push_back(span); }
};

/// Holds a stream until `open` is set.
void block(cudaStream_t stream, std::atomic<bool>& open) {
  const auto wait = [](void* flag) { static_cast<std::atomic<bool>*>(flag)->wait(false); };
  check_cuda(cudaLaunchHostFunc(stream, wait, &open), "blocking the stream");
}

}  // namespace

TEST_CASE("a missing device is an error that says so", "[cuda]") {
  CHECK_ERROR(DeviceError, "no CUDA device", Cuda{{.device = cuda_device_count()}});
}

TEST_CASE("pinned vectors are pinned, recycled and limited", "[cuda][gpu]") {
  test::on_gpu([](const Cuda& backend) {
    const PinnedPool pool{1_MiB};
    const int* first = nullptr;
    {
      PinnedVector<int> values(100000, pool);
      std::iota(values.begin(), values.end(), 0);
      first = values.data();
      CHECK(is_pinned(first));
      CHECK(to_host(backend, to_backend(backend, values)).back() == 99999);
      CHECK_ERROR(ResourceError, "limit of 1.0 MiB", PinnedVector<int>(200000, pool));
    }
    CHECK(PinnedVector<int>(100000, pool).data() == first);
    CHECK(pool.statistics().blocks_pinned == 1);
    CHECK(pool.statistics().bytes_in_use == 0);
    CHECK(PinnedAllocator<int>{pool} == PinnedAllocator<char>{pool});
    CHECK(PinnedAllocator<int>{pool} != PinnedAllocator<int>{PinnedPool{1_MiB}});
  });
}

TEST_CASE("a guard pins the caller's memory for its scope", "[cuda][gpu]") {
  test::on_gpu([](const Cuda&) {
    const std::vector<int> values(100000);
    {
      const ScopedPin pin{values};
      CHECK(is_pinned(values.data()));
    }
    CHECK_FALSE(is_pinned(values.data()));
  });
}

TEST_CASE("device spans use the caller's stream and never wait for it", "[cuda][gpu]") {
  test::on_gpu([](const Cuda& owner) {
    SpanLog recorder;
    Timeline timeline;
    timeline.attach(recorder);
    const Cuda backend{{.stream = owner.stream(), .timeline = &timeline}};
    CHECK(backend.stream() == owner.stream());
    std::atomic<bool> open{false};
    {
      const ScopedTimer outer{backend, "outer"};
      const ScopedTimer inner{backend, "inner"};
      block(owner.stream(), open);
    }
    CHECK(recorder.spans.empty());  // a timer that synchronised would have hung above
    open = true;
    open.notify_all();
    backend.synchronize();
    REQUIRE(recorder.spans.size() == 2);
    CHECK(recorder.spans[0].path == std::vector<std::string>{"outer", "inner"});
    CHECK(recorder.spans[0].device == 0);
    CHECK(recorder.spans[0].duration.count() > 0);
    CHECK(recorder.spans[1].duration >= recorder.spans[0].duration);
  });
}

TEST_CASE("running out of device memory leaves the backend usable", "[cuda][gpu]") {
  test::on_gpu([](const Cuda& backend) {
    CHECK_ERROR(ResourceError, "out of memory", backend.allocate<char>(2048_GiB));
    CHECK(to_host(backend, to_backend(backend, std::vector{1, 2})) == std::vector{1, 2});
  });
}

TEST_CASE("fill crosses its staging chunks", "[cuda][gpu]") {
  test::on_gpu([](const Cuda& backend) {
    std::vector<std::size_t> expected(70_MiB / 8 + 3);
    std::iota(expected.begin(), expected.end(), std::size_t{0});
    auto buffer = backend.allocate<std::size_t>(expected.size());
    backend.fill(buffer.span(), [](std::size_t offset, auto chunk) { std::iota(chunk.begin(), chunk.end(), offset); });
    CHECK((to_host(backend, buffer) == expected));
  });
}

TEST_CASE("every tuning gives the same sum", "[cuda][gpu]") {
  test::on_gpu([](const Cuda&) {
    auto random = test::generator();
    // Between them these force single windows, one-entry slices, several waves and long slices.
    const Cuda backends[] = {Cuda{{.tuning = {.msm_workspace = 0, .short_slice = 1}}},
                             Cuda{{.tuning = {.msm_workspace = 1_MiB, .short_slice = 1000}}},
                             Cuda{{.tuning = {.bucket_cost = 1000, .short_slice = 1, .long_slice = 1}}}};
    for (const auto& one : test::edge_cases<G2Group<Bn254>>(3001, random)) {
      CAPTURE(one.name);
      for (const Cuda& backend : backends) CHECK(msm(backend, one.bases, one.scalars) == one.expected(3001));
    }
  });
}

TEST_CASE("a staged upload arrives whole, from pageable and from pinned memory", "[cuda][gpu]") {
  test::on_gpu([](const auto& backend) {
    std::vector<std::uint64_t> values(70_MiB / 8 + 3);
    std::iota(values.begin(), values.end(), 1);
    const auto arrives = [&](std::span<const std::uint64_t> from) {
      auto buffer = backend.template allocate<std::uint64_t>(from.size());
      backend.template zero<std::uint64_t>(buffer);
      backend.template upload_staged<std::uint64_t>(from, buffer);
      return std::ranges::equal(to_host(backend, buffer), from);
    };
    CHECK((arrives(values) && arrives(std::span{values}.first(5)) && arrives({})));
    const ScopedPin pin{values};
    CHECK(arrives(values));
  });
}

TEST_CASE("a thread that has not chosen a device is left with none", "[cuda][gpu]") {
  test::on_gpu([](const Cuda&) {
    auto random = test::generator();
    const auto one = test::uniform_case<G1Group<Bn254>>(100, random);
    const auto work = [&] {
      const bool right = msm(Cuda{}, one.bases, one.scalars) == one.expected(100);
      return std::pair{right, detail::current_context() == nullptr};
    };
    CHECK(std::async(std::launch::async, work).get() == std::pair{true, true});
  });
}

TEST_CASE("the caller's last error outlasts a sum on a card", "[cuda][gpu]") {
  test::on_gpu([](const Cuda& backend) {
    auto random = test::generator();
    const auto one = test::uniform_case<G1Group<Bn254>>(1000, random);
    REQUIRE(cudaSetDevice(cuda_device_count()) == cudaErrorInvalidDevice);
    CHECK(msm(backend, one.bases, one.scalars) == one.expected(1000));
    CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
  });
}
