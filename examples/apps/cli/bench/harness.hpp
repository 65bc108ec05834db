#pragma once

// What all benchmarks share: running on the chosen backend and curve, checking each result, and reporting times.

#include <fmt/format.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/random.hpp>
#include <grothkit/curves/bls12_381.hpp>
#include <grothkit/curves/bn254.hpp>
#include <grothkit/groth16/convention.hpp>
#include <mutex>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "../../common/run_backend.hpp"
#include "../commands.hpp"

namespace cli {

/// Named parts of a result, in print order.
using Fields = std::vector<std::pair<std::string, std::variant<std::string, std::size_t, double>>>;

/// The convention of the key that a benchmark sets up, and the field of its results that says so.
inline grothkit::Convention timed_convention(const BenchArguments& arguments, grothkit::Convention original) {
  return arguments.original_key ? original : on_domain(original);
}

inline Fields::value_type form_field(const BenchArguments& arguments) {
  return {"form", arguments.original_key ? "original key" : "prepared key"};
}

std::string processor_name();
double median_of(std::vector<double> values);

template <class Work>
double milliseconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

/// One run's time, and whether its result was right.
struct Sample {
  double milliseconds = 0;
  bool right = false;
};

/// Runs and reports the measurements of one benchmark on one backend.
class Bench {
 public:
  template <class Backend>
  Bench(Run& run, const BenchArguments& arguments, const char* name, const Backend& backend)
      : run_(run), arguments_(arguments), name_(name), threads_(backend.workers().threads()) {
    run.timed("describe hardware", [&] {
      if constexpr (requires { backend.device_name(); }) {
        backend_ = "cuda";
        hardware_ = backend.device_name();
      } else {
        hardware_ = fmt::format("{} ({})", processor_name(), name_of(backend.instructions()));
      }
    });
    announce();
  }

  const BenchArguments& arguments() const { return arguments_; }

  /// Takes one sample to warm up and then the rest. A wrong result is an error, so no time is reported for one.
  template <class Take>
  std::vector<double> measure(Take take) const {
    std::vector<double> times;
    for (unsigned i = 0; i <= arguments_.runs; ++i) {
      const Sample sample = take();
      if (!sample.right) throw grothkit::DeviceError(fmt::format("run {} of bench {} gave a wrong result", i, name_));
      if (i != 0) times.push_back(sample.milliseconds);
    }
    return times;
  }

  /// `subject` says what was timed, and `measured` what else was found.
  void report(const Fields& subject, const std::vector<double>& times, const Fields& measured = {}) const;

 private:
  /// The stage to show for work that has no span of its own.
  void announce() const { run_.announce("bench " + name_); }

  Run& run_;
  const BenchArguments& arguments_;
  std::string name_, backend_ = "cpu", hardware_;
  std::size_t threads_;
};

/// The porep circuit fixes the curve.
inline BenchArguments with_circuit_curve(BenchArguments arguments) {
  if (arguments.circuit != "porep") return arguments;
  if (arguments.curve_given && arguments.curve != grothkit::Bls12_381::name)
    throw grothkit::InputError("the porep circuit is for bls12-381");
  arguments.curve = grothkit::Bls12_381::name;
  return arguments;
}

/// Calls `work(bench, backend, Curve{})` with the backend and curve that the arguments name.
template <class Work>
void run_bench(const char* name, const BenchArguments& arguments, Work work) {
  require_distinct({}, {arguments.timing.log, arguments.timing.trace});
  Run run{arguments.timing};
  with_backend(run, arguments.backend, [&](const auto& backend) {
    const Bench bench{run, arguments, name, backend};
    if (arguments.curve == grothkit::Bn254::name) return work(bench, backend, grothkit::Bn254{});
    work(bench, backend, grothkit::Bls12_381{});
  });
  run.finish();
}

/// The same for work that only the host does.
template <class Work>
void run_host_bench(const char* name, const BenchArguments& arguments, Work work) {
  Run run{arguments.timing};
  const grothkit::Cpu backend{{.threads = arguments.backend.threads}};
  const Bench bench{run, arguments, name, backend};
  if (arguments.curve == grothkit::Bn254::name) return work(bench, backend, grothkit::Bn254{});
  work(bench, backend, grothkit::Bls12_381{});
}

/// Sets each value to `draw(generator)`, differently on every call.
template <class F, class Draw>
void fill_random(const grothkit::Workers& workers, std::span<F> values, Draw draw) {
  const std::uint64_t seed = grothkit::SecureRandom{}();
  workers.for_ranges(values.size(), 16384, [&](std::size_t begin, std::size_t end) {
    std::mt19937_64 generator{seed + begin};
    for (std::size_t i = begin; i < end; ++i) values[i] = draw(generator);
  });
}

inline std::size_t reversed_index(std::size_t index, unsigned bits) {
  std::size_t result = 0;
  for (unsigned bit = 0; bit < bits; ++bit) result = result << 1 | (index >> bit & 1);
  return result;
}

/// The sum of `part(begin, end)` over ranges that cover [0, count).
template <class F, class Part>
F parallel_sum(const grothkit::Workers& workers, std::size_t count, Part part) {
  F total;
  std::mutex mutex;
  workers.for_ranges(count, 16384, [&](std::size_t begin, std::size_t end) {
    const F sum = part(begin, end);
    const std::lock_guard lock{mutex};
    total += sum;
  });
  return total;
}

}  // namespace cli
