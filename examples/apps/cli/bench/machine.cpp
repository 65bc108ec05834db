// bench field and bench transfer: the limits of the machine.

#include <algorithm>
#include <grothkit/grothkit.hpp>
#include <numeric>

#include "field_chain.hpp"
#include "harness.hpp"

namespace cli {
namespace {

using namespace grothkit;

// The host runs one chain on one thread, which gives a latency; a device runs enough chains to fill it.
template <class F, class B>
void time_field(const Bench& bench, const B& backend, const char* field) {
  constexpr bool host = std::is_same_v<B, Cpu>;
  constexpr std::size_t chains = host ? 1 : 1 << 20;
  constexpr unsigned length = host ? 1 << 20 : 1 << 10;
  std::vector<F> start(chains);
  SecureRandom random;
  const auto times = bench.measure([&] {
    fill_random<F>(backend.workers(), start, [](auto& words) { return F::random(words); });
    const F factor = F::random(random), power = pow(factor, length);
    auto values = to_backend(backend, start);
    const double time = milliseconds_of([&] {
      if constexpr (host) {
        values[0] = multiply_chain(values[0], factor, length);
      } else {
        multiply_chains(backend, values.data(), chains, factor, length);
      }
      backend.synchronize();
    });
    const std::vector<F> end = to_host(backend, values);
    return Sample{time, std::equal(start.begin(), start.end(), end.begin(),
                                   [&](const F& before, const F& after) { return before * power == after; })};
  });
  bench.report({{"curve", bench.arguments().curve}, {"field", field}, {"chains", chains}}, times,
               {{"multiplications_per_s", 1e3 * chains * length / median_of(times)}});
}

#if GROTHKIT_EXAMPLE_CUDA
void time_transfers(const Bench& bench, const Cuda& backend) {
  using Word = std::uint64_t;
  const std::size_t count = (bench.arguments().bytes + 7) / 8, bytes = 8 * count;
  DeviceBuffer<Word> device = backend.allocate<Word>(count);
  HostBuffer<Word> returned{count};
  const auto write = [](std::span<Word> host) { std::iota(host.begin(), host.end(), SecureRandom{}()); };
  const auto upload = [&](std::span<const Word> host) {
    backend.upload_async<Word>(host, device);
    backend.synchronize();
  };
  const auto arrived = [&](std::span<const Word> host) {
    backend.download<Word>(device, returned);
    return std::equal(host.begin(), host.end(), returned.begin());
  };
  const auto time = [&](const char* memory, auto take) {
    const std::vector<double> times = bench.measure(take);
    bench.report({{"memory", memory}, {"bytes", bytes}}, times,
                 {{"bytes_per_s", 1e3 * static_cast<double>(bytes) / median_of(times)}});
  };

  std::vector<Word> pageable(count);
  time("pageable", [&] {
    write(pageable);
    return Sample{milliseconds_of([&] { upload(pageable); }), arrived(pageable)};
  });
  time("registered", [&] {
    write(pageable);
    const auto pinned_upload = [&] {
      const ScopedPin pin{pageable};
      upload(pageable);
    };
    return Sample{milliseconds_of(pinned_upload), arrived(pageable)};
  });
  const PinnedPool pool{bytes + 1_MiB};
  const auto pooled = [&] {
    PinnedVector<Word> host{pool};
    const double allocating = milliseconds_of([&] { host.reserve(count); });
    host.resize(count);
    write(host);
    return Sample{allocating + milliseconds_of([&] { upload(host); }), arrived(host)};
  };
  time("pooled, first use", [&] {
    pool.trim();
    return pooled();
  });
  time("pooled, reused", pooled);
}
#endif

}  // namespace

void bench_field(const BenchArguments& arguments) {
  run_bench("field", arguments, []<class C>(const Bench& bench, const auto& backend, C) {
    time_field<typename C::Fq>(bench, backend, "Fq");
    time_field<typename C::Fr>(bench, backend, "Fr");
  });
}

void bench_transfer(const BenchArguments& arguments) {
  if (arguments.backend.kind == "cpu")
    throw InputError("bench transfer times uploads to a GPU, so it has no cpu backend");
  BenchArguments on_device = arguments;
  on_device.backend.kind = "cuda";
  run_bench("transfer", on_device,
            []<class B>([[maybe_unused]] const Bench& bench, [[maybe_unused]] const B& backend, auto) {
#if GROTHKIT_EXAMPLE_CUDA
              if constexpr (std::is_same_v<B, Cuda>) time_transfers(bench, backend);
#endif
            });
}

}  // namespace cli
