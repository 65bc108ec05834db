// bench ceremony: setup from a prepared ptau, a contribution, and the check of the key, each from files to files.

#include <filesystem>
#include <grothkit/io/io.hpp>
#include <grothkit/poly/detail/lagrange.hpp>

#include "../ceremony/arguments.hpp"
#include "../ceremony/start.hpp"
#include "dense_circuit.hpp"
#include "harness.hpp"

namespace cli {
namespace {

using namespace grothkit;

/// A prepared ptau from secrets that are known here, which is far quicker to make than a ceremony's. It is as if cut
/// from a larger one.
template <class C>
void write_known_ptau(OutputFile& file, const Cpu& host, std::uint32_t power) {
  using Fr = typename C::Fr;
  const std::size_t n = std::size_t{1} << power;
  const Fr tau = Fr::random(), factors[] = {1, 1, Fr::random(), Fr::random()};
  const FixedBase<G1Group<C>, Cpu> g1{host, G1Affine<C>::generator(), 12 * n};
  const FixedBase<G2Group<C>, Cpu> g2{host, G2Affine<C>::generator(), 3 * n};
  detail::ContainerWriter out{file, "ptau", 1, 11};
  const auto write = [&](std::uint32_t id, bool in_g2, const std::vector<Fr>& logs) {
    in_g2 ? detail::write_section(id, g2.multiply(logs).span(), file, out)
          : detail::write_section(id, g1.multiply(logs).span(), file, out);
  };
  out.begin_section(1, 12 + sizeof(typename C::Fq));
  out.put_prime<typename C::Fq>();
  out.put(power, power);
  for (std::uint32_t list = 0; list < 4; ++list) {
    std::vector<Fr> logs(list == 0 ? 2 * n - 1 : n, factors[list]);
    for (std::size_t i = 1; i < logs.size(); ++i) logs[i] = logs[i - 1] * tau;
    write(2 + list, list == 1, logs);
  }
  write(6, true, {factors[3]});
  out.begin_section(7, 4);
  out.put(std::uint32_t{0});
  for (std::uint32_t list = 0; list < 4; ++list) {
    std::vector<Fr> logs((list == 0 ? 4 * n : 2 * n) - 1);
    for (std::size_t size = 1; size <= logs.size(); size *= 2)
      detail::lagrange_values(host.workers(), tau, factors[list] * (pow(tau, size) - Fr::one()) / Fr{size}, Fr::one(),
                              detail::Workbench<C>::domain(size).root(), std::span{logs}.subspan(size - 1, size));
    write(12 + list, list == 1, logs);
  }
}

/// The folder that was named, or else a temporary one that goes with its files.
class BenchFolder {
 public:
  explicit BenchFolder(const std::string& named) : path_(named), temporary_(named.empty()) {
    if (temporary_) path_ = std::filesystem::temp_directory_path() / fmt::format("grothkit-{:016x}", SecureRandom{}());
    std::error_code ignored;  // a folder that cannot be made shows when its file is opened
    std::filesystem::create_directories(path_, ignored);
  }
  BenchFolder(const BenchFolder&) = delete;
  BenchFolder& operator=(const BenchFolder&) = delete;

  ~BenchFolder() {
    std::error_code ignored;
    if (temporary_) std::filesystem::remove_all(path_, ignored);
  }

  std::filesystem::path file(unsigned log_size, const char* ending) const {
    return path_ / fmt::format("dense-{}{}", log_size, ending);
  }

 private:
  std::filesystem::path path_;
  bool temporary_;
};

template <class C>
void bench_steps(Run& run, const Bench& bench, const AnyBackend& backend, unsigned log_size) {
  using Fr = typename C::Fr;
  if (log_size >= two_adicity<Fr>) throw InputError(fmt::format("{} has no keys of 2^{} rows", C::name, log_size));
  const BenchFolder folder{bench.arguments().folder};
  const auto r1cs = folder.file(log_size, ".r1cs"), ptau = folder.file(log_size, ".ptau");
  const auto fresh = folder.file(log_size, "-0.zkey"), last = folder.file(log_size, "-1.zkey");
  for (const auto& key : {fresh, last}) (void)OutputFile{key, OutputKind::proving_key, replace_rule};
  run.timed("write circuit and ptau", [&] {
    OutputFile circuit{r1cs, OutputKind::circuit, replace_rule}, powers{ptau, OutputKind::powers_of_tau, replace_rule};
    write_r1cs(circuit, DenseCircuit<Fr>{std::size_t{1} << log_size}.r1cs());
    write_known_ptau<C>(powers, Cpu{{.threads = bench.arguments().backend.threads}}, log_size);
    OutputFile::commit_together({circuit, powers});
  });

  const Ceremony<C> ceremony = ceremony_on<C>(backend, run, {});
  std::vector<double> setups, contributions;
  const std::vector<double> checks = bench.measure([&] {
    CeremonyHash circuit_hash{}, contribution{};
    CeremonyRecord<C> record;
    setups.push_back(milliseconds_of([&] {
      OutputFile file{fresh, Replace::anything};
      circuit_hash = ceremony.setup(file, read_r1cs<Fr>(r1cs), Ptau<C>{ptau});
      file.commit();
    }));
    contributions.push_back(milliseconds_of([&] {
      OutputFile file{last, Replace::anything};
      contribution = hash_of(ceremony.contribute(file, fresh));
      file.commit();
    }));
    const double time = milliseconds_of([&] { record = ceremony.verify(read_r1cs<Fr>(r1cs), Ptau<C>{ptau}, last); });
    return Sample{time, record.circuit_hash == circuit_hash && hash_of(record.contributions.at(0)) == contribution};
  });
  const auto report = [&](const char* step, const std::vector<double>& times) {
    bench.report({{"curve", std::string{C::name}}, {"log_size", std::size_t{log_size}}, {"step", step}},
                 {times.end() - std::ssize(checks), times.end()});  // without the run that warms up
  };
  report("setup", setups);
  report("contribute", contributions);
  report("verify", checks);
}

}  // namespace

void bench_ceremony(const BenchArguments& arguments) {
  require_distinct({}, {arguments.timing.log, arguments.timing.trace});
  Run run{arguments.timing};
  with_any_backend(run, arguments.backend, [&](const AnyBackend& backend) {
    const Bench bench = std::visit([&](const auto& own) { return Bench{run, arguments, "ceremony", own}; }, backend);
    for (const unsigned log_size : arguments.log_sizes)
      (arguments.curve == Bn254::name ? bench_steps<Bn254> : bench_steps<Bls12_381>)(run, bench, backend, log_size);
  });
  run.finish();
}

}  // namespace cli
