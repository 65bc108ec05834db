// bench synth: a chain of SHA-256 compressions under each constraint system, on one thread.

#include <algorithm>
#include <grothkit/grothkit.hpp>
#include <memory>

#include "field_chain.hpp"
#include "harness.hpp"
#include "process_costs.hpp"
#include "sha256_chain.hpp"

namespace cli {
namespace {

using namespace grothkit;
using Scalar = Bls12_381::Fr;

/// With no hint, with a capacity hint, or cleared after an earlier run.
enum class Memory { fresh, hinted, reused };

template <class CS>
bool is_satisfied(const CS& cs, const Sha256Chain& circuit) {
  if constexpr (requires { cs.a; }) {
    std::size_t row = 0;
    while (row < cs.a.size() && cs.a[row] * cs.b[row] == cs.c[row]) ++row;
    return row == circuit.size().constraints;
  } else if constexpr (requires { cs.first_unsatisfied(); }) {
    return !cs.first_unsatisfied() && cs.constraints() == circuit.size().constraints;
  } else if constexpr (CS::reads_constraints) {
    check_witness(cs.r1cs(), cs.witness().unpack());
    return cs.constraints() == circuit.size().constraints;
  } else {
    ProvingAssignment<Scalar> full;
    circuit(full);
    const std::vector<Scalar> values = cs.witness.unpack();
    return is_satisfied(full, circuit) && values[1] == full.inputs[1] &&
           std::ranges::equal(std::span{values}.subspan(2), full.aux);
  }
}

template <class CS>
void prepare(CS& cs, Memory memory, const Sha256Chain& circuit) {
  if (memory == Memory::reused) circuit(cs);
  if constexpr (requires { cs.clear(); }) {
    cs.clear();
    if (memory == Memory::hinted) cs.reserve(circuit.size());
  }
}

/// The best of a few dependent chains, in ns.
double multiplication_time() {
  constexpr unsigned length = 1 << 16;
  SecureRandom random;
  const Scalar factor = Scalar::random(random);
  Scalar value = Scalar::one();
  double best = std::numeric_limits<double>::max();
  for (int i = 0; i < 8; ++i)
    best = std::min(best, milliseconds_of([&] { value = multiply_chain(value, factor, length); }));
  if (value != pow(factor, 8 * length)) throw Error("the multiplications gave a wrong result");
  return 1e6 * best / length;
}

template <class CS>
void time_system(const Bench& bench, unsigned log_size, const char* system, const char* storage) {
  const std::size_t blocks =
      std::max<std::size_t>((std::size_t{1} << log_size) / Sha256Chain::constraints_per_block, 1);
  const auto constraints = static_cast<double>(Sha256Chain{blocks, 0}.size().constraints);
  for (const Memory memory : {Memory::fresh, Memory::hinted, Memory::reused}) {
    if (memory != Memory::fresh && !requires(CS cs) { cs.clear(); }) return;
    ProcessCosts costs;
    const std::vector<double> times = bench.measure([&] {
      const Sha256Chain circuit{blocks, SecureRandom{}()};
      costs = costs_of([&](const Meter& meter) {
        CS cs;
        prepare(cs, memory, circuit);
        meter([&] { circuit(cs); });
        return is_satisfied(cs, circuit);
      });
      return Sample{costs.milliseconds, costs.right};
    });
    const double each = 1e6 * median_of(times) / constraints;
    Fields measured{{"ns_per_constraint", each},
                    {"multiplications_per_constraint", each / multiplication_time()},
                    {"allocations", costs.allocations},
                    {"page_faults", costs.page_faults},
                    {"peak_bytes", costs.peak_bytes}};
    for (std::size_t i = 0; i < counter_names.size(); ++i) {
      if (costs.counters[i] >= 0) measured.emplace_back(counter_names[i], static_cast<std::size_t>(costs.counters[i]));
    }
    if (costs.counters[0] < 0) measured.emplace_back("hardware_counters", "unavailable");
    const char* const names[] = {"fresh", "hinted", "reused"};
    bench.report({{"system", system},
                  {"storage", storage},
                  {"memory", names[static_cast<int>(memory)]},
                  {"log_size", std::size_t{log_size}}},
                 times, measured);
  }
}

template <TermStorage Storage>
void time_storage(const Bench& bench, unsigned log_size, const char* storage) {
  time_system<ProvingAssignment<Scalar, std::allocator<Scalar>, Storage>>(bench, log_size, "assignment", storage);
  time_system<Recorder<Scalar, Storage>>(bench, log_size, "recorder", storage);
  time_system<Checker<Scalar, Storage>>(bench, log_size, "checker", storage);
}

}  // namespace

void bench_synth(const BenchArguments& arguments) {
  Run run{{}};
  const Bench bench{run, arguments, "synth", Cpu{{.threads = 1}}};
  for (const unsigned log_size : arguments.log_sizes) {
    time_system<WitnessOnly<Scalar>>(bench, log_size, "witness", "none");
    time_storage<RecycledStorage>(bench, log_size, "recycled");
    time_storage<InlineStorage<8>>(bench, log_size, "inline");
    time_storage<HeapStorage>(bench, log_size, "heap");
  }
}

}  // namespace cli
