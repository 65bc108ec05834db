// bench msm and bench ntt.

#include <grothkit/grothkit.hpp>

#include "harness.hpp"

namespace cli {
namespace {

using namespace grothkit;

template <class F>
void fill_scalars(const Workers& workers, std::span<F> scalars, const std::string& kind) {
  const bool bits = kind == "bits", small = kind == "small";
  if (kind == "equal") return (void)std::ranges::fill(scalars, F::random());
  fill_random<F>(workers, scalars, [&](auto& random) {
    if (small) return F{random() >> 48};
    return !bits || random() % 100 == 0 ? F::random(random) : random() % 2 == 0 ? F{} : F::one();
  });
}

// The bases are known multiples of the generator, so the sum is one more, which the host finds by double-and-add.
template <class G, class B>
void time_msm(const Bench& bench, const B& backend, unsigned log_size) {
  using Fr = typename G::Scalar;
  const BenchArguments& arguments = bench.arguments();
  const std::size_t size = (std::size_t{1} << log_size) + arguments.extra;
  HostBuffer<Fr> logs{size}, scalars{size * arguments.batch};
  const auto bases = [&] {
    const ScopedTimer timer{backend.timeline(), "make bases"};
    fill_random<Fr>(backend.workers(), logs, [](auto& random) { return Fr::random(random); });
    return FixedBase<G, B>{backend, Affine<G>::generator(), size}.multiply(logs);
  }();
  std::optional<PreparedBases<G, B>> prepared;
  if (arguments.copies != 0) prepared.emplace(backend, bases, PrepareOptions{.copies = arguments.copies});
  const auto times = bench.measure([&] {
    std::vector<Point<G>> expected, sums;
    const auto resident = [&] {
      const ScopedTimer timer{backend.timeline(), "make scalars and answer"};
      fill_scalars<Fr>(backend.workers(), scalars, arguments.scalars);
      for (std::size_t first = 0; first < scalars.size(); first += size) {
        expected.push_back(Point<G>::generator() *
                           parallel_sum<Fr>(backend.workers(), size, [&](std::size_t i, std::size_t end) {
                             Fr sum;
                             for (; i < end; ++i) sum += logs[i] * scalars[first + i];
                             return sum;
                           }));
      }
      return to_backend(backend, scalars);
    }();
    const ScopedTimer timer{backend.timeline(), "msm"};
    const MsmOptions options{.window = arguments.window, .batch = arguments.batch};
    const double time = milliseconds_of([&] {
      sums = prepared ? msm_batch(backend, *prepared, resident, options) : msm_batch(backend, bases, resident, options);
    });
    return Sample{time, sums == expected};
  });
  Fields subject{{"curve", arguments.curve},
                 {"group", arguments.group},
                 {"scalars", arguments.scalars},
                 {"log_size", std::size_t{log_size}}};
  const auto add_unless = [&](std::size_t usual, const char* name, std::size_t value) {
    if (value != usual) subject.emplace_back(name, value);
  };
  add_unless(0, "extra", arguments.extra);
  add_unless(1, "batch", arguments.batch);
  add_unless(0, "window", arguments.window);
  add_unless(0, "precompute", arguments.copies);
  if (arguments.backend.xyzz_only) subject.emplace_back("additions", "xyzz");
  bench.report(subject, times, prepared ? Fields{{"copies", std::size_t{prepared->copies()}}} : Fields{});
}

// For a random z, the sum of out[j] z^j is the sum of in[i] (z^n - 1) / (z root^i - 1): a check of every output.
template <class F>
bool is_transform(const Workers& workers, const Domain<F>& domain, std::span<const F> in, std::span<const F> out,
                  bool natural) {
  SecureRandom random;
  const F z = F::random(random);
  const F left = parallel_sum<F>(workers, out.size(), [&](std::size_t begin, std::size_t end) {
    F sum;
    for (std::size_t j = end; j-- > begin;) sum = sum * z + out[natural ? j : reversed_index(j, domain.log_size())];
    return sum * pow(z, begin);
  });
  const F right = parallel_sum<F>(workers, in.size(), [&](std::size_t begin, std::size_t end) {
    F numerator, denominator = F::one(), point = z * pow(domain.root(), begin);
    for (std::size_t i = begin; i < end; ++i, point *= domain.root()) {
      numerator = F::dot(numerator, point - F::one(), in[i], denominator);
      denominator *= point - F::one();
    }
    return numerator / denominator;
  });
  return left == right * (pow(z, domain.size()) - F::one());
}

template <class F, class B>
void time_ntt(const Bench& bench, const B& backend, unsigned log_size) {
  const Domain<F> domain{std::size_t{1} << log_size};
  const bool natural = bench.arguments().order == "natural";
  const std::size_t size = domain.size(), batch = bench.arguments().batch;
  auto pinned = backend.template allocate_host<F>(size * batch);
  const std::span<F> input = pinned;
  HostBuffer<F> output{size * batch}, cold_output{size * batch};
  auto values = backend.template allocate<F>(size * batch);
  const auto transform = [&](const char* name) {
    {
      const ScopedTimer timer{backend.timeline(), "upload values"};
      backend.template upload_async<F>(input, values);
      backend.synchronize();
    }
    return milliseconds_of([&] {
      const ScopedTimer timer{backend.timeline(), name};
      ntt_batch(backend, domain, values, NttDirection::forward,
                natural ? NttOrder::natural : NttOrder::natural_to_reversed);
      backend.synchronize();
    });
  };
  // Making and checking values empties the host's caches, which adds tens of microseconds to the next launch. So each
  // input is transformed twice, and the first time is reported apart.
  std::vector<double> cold;
  const auto times = bench.measure([&] {
    {
      const ScopedTimer timer{backend.timeline(), "make values"};
      fill_random<F>(backend.workers(), input, [](auto& random) { return F::random(random); });
    }
    cold.push_back(transform("cold ntt"));
    auto first_result = std::exchange(values, backend.template allocate<F>(size * batch));
    const double time = transform("ntt");
    const ScopedTimer timer{backend.timeline(), "check values"};
    backend.template download<F>(first_result, cold_output);
    backend.template download<F>(values, output);
    bool right = std::ranges::equal(output, cold_output);
    for (std::size_t first = 0; right && first < input.size(); first += size)
      right = is_transform<F>(backend.workers(), domain, input.subspan(first, size), output.span().subspan(first, size),
                              natural);
    return Sample{time, right};
  });
  Fields subject{
      {"curve", bench.arguments().curve}, {"order", bench.arguments().order}, {"log_size", std::size_t{log_size}}};
  if (batch != 1) subject.emplace_back("batch", batch);
  bench.report(subject, times, {{"cold_ms", median_of({cold.begin() + 1, cold.end()})}});
}

}  // namespace

void bench_msm(const BenchArguments& arguments) {
  run_bench("msm", arguments, [&]<class B, class C>(const Bench& bench, const B& backend, C) {
    for (const unsigned log_size : arguments.log_sizes)
      (arguments.group == "g1" ? time_msm<G1Group<C>, B> : time_msm<G2Group<C>, B>)(bench, backend, log_size);
  });
}

void bench_ntt(const BenchArguments& arguments) {
  run_bench("ntt", arguments, [&]<class C>(const Bench& bench, const auto& backend, C) {
    for (const unsigned log_size : arguments.log_sizes) time_ntt<typename C::Fr>(bench, backend, log_size);
  });
}

}  // namespace cli
