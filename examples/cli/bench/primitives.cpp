// bench msm and bench ntt.

#include <grothkit/grothkit.hpp>

#include "harness.hpp"

namespace cli {
namespace {

using namespace grothkit;

// The bases are known multiples of the generator, so the sum is one more, which the host finds by double-and-add.
template <class G, class B>
void time_msm(const Bench& bench, const B& backend, unsigned log_size) {
  using Fr = typename G::Scalar;
  const BenchArguments& arguments = bench.arguments();
  const std::size_t size = std::size_t{1} << log_size;
  HostBuffer<Fr> logs{size}, scalars{size};
  const auto bases = [&] {
    const ScopedTimer timer{backend.timeline(), "make bases"};
    fill_random<Fr>(backend.workers(), logs, [](auto& random) { return Fr::random(random); });
    return FixedBase<G, B>{backend, Affine<G>::generator(), size}.multiply(logs);
  }();
  const bool bits = arguments.scalars == "bits";
  const auto draw = [bits](auto& random) {
    return !bits || random() % 100 == 0 ? Fr::random(random) : random() % 2 == 0 ? Fr{} : Fr::one();
  };
  const auto dot = [&](std::size_t begin, std::size_t end) {
    Fr sum;
    for (std::size_t i = begin; i < end; ++i) sum += logs[i] * scalars[i];
    return sum;
  };
  const auto times = bench.measure([&] {
    Point<G> expected, sum;
    const auto resident = [&] {
      const ScopedTimer timer{backend.timeline(), "make scalars and answer"};
      fill_random<Fr>(backend.workers(), scalars, draw);
      expected = Point<G>::generator() * parallel_sum<Fr>(backend.workers(), size, dot);
      return to_backend(backend, scalars);
    }();
    const ScopedTimer timer{backend.timeline(), "msm"};
    const double time = milliseconds_of([&] { sum = msm(backend, bases, resident, {.window = arguments.window}); });
    return Sample{time, sum == expected};
  });
  Fields subject{{"curve", arguments.curve},
                 {"group", arguments.group},
                 {"scalars", arguments.scalars},
                 {"log_size", std::size_t{log_size}}};
  if (arguments.window != 0) subject.emplace_back("window", std::size_t{arguments.window});
  bench.report(subject, times);
}

std::size_t reversed(std::size_t index, unsigned bits) {
  std::size_t result = 0;
  for (unsigned bit = 0; bit < bits; ++bit) result = result << 1 | (index >> bit & 1);
  return result;
}

// For a random z, the sum of out[j] z^j is the sum of in[i] (z^n - 1) / (z root^i - 1): a check of every output.
template <class F>
bool is_transform(const Workers& workers, const Domain<F>& domain, std::span<const F> in, std::span<const F> out,
                  bool natural) {
  SecureRandom random;
  const F z = F::random(random);
  const F left = parallel_sum<F>(workers, out.size(), [&](std::size_t begin, std::size_t end) {
    F sum;
    for (std::size_t j = end; j-- > begin;) sum = sum * z + out[natural ? j : reversed(j, domain.log_size())];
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
  HostBuffer<F> input{domain.size()}, output{domain.size()};
  auto values = backend.template allocate<F>(domain.size());
  const auto times = bench.measure([&] {
    {
      const ScopedTimer timer{backend.timeline(), "make values"};
      fill_random<F>(backend.workers(), input, [](auto& random) { return F::random(random); });
      backend.template upload_async<F>(input, values);
      backend.synchronize();
    }
    const double time = milliseconds_of([&] {
      const ScopedTimer timer{backend.timeline(), "ntt"};
      ntt(backend, domain, values, natural ? NttOrder::natural : NttOrder::natural_to_reversed);
      backend.synchronize();
    });
    const ScopedTimer timer{backend.timeline(), "check values"};
    backend.template download<F>(values, output);
    return Sample{time, is_transform<F>(backend.workers(), domain, input, output, natural)};
  });
  bench.report(
      {{"curve", bench.arguments().curve}, {"order", bench.arguments().order}, {"log_size", std::size_t{log_size}}},
      times);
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
