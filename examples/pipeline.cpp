// A prover composed by hand from the public stages. The G2 sum runs on the CPU while the GPU does the rest, the values
// lie in pinned memory that is reused, and the G1 sums go through a backend of our own. The same code proves with a key
// that is resident, one that is streamed, and one from a bellman file.

#include <filesystem>
#include <future>
#include <grothkit/io/bellman.hpp>
#include <memory>
#include <tuple>
#include <utility>

#include "counting.hpp"
#include "hash_chain.hpp"
#include "pick_backend.hpp"

using namespace grothkit;
using Curve = Bls12_381;
using Fr = Curve::Fr;

static std::allocator<Fr> allocator_for(const Cpu& /*backend*/) { return {}; }
#if GROTHKIT_EXAMPLE_CUDA
static PinnedAllocator<Fr> allocator_for(const Cuda& /*backend*/) { return PinnedPool{256_MiB}; }
#endif

template <BasicBackend B, KeySource Source>
bool run_pipeline(const char* name, const B& base, const Source& source, const KeyOptions& options = {}) {
  const Counting<B> device{base};
  const Cpu host{{.timeline = base.timeline()}};
  const PreparedKey<Curve, Counting<B>> key{device, source, options};
  const PreparedKey<Curve, Cpu> host_key{host, source};
  const Verifier<Curve> verifier{source.verifying_key()};

  // An assignment suits any key. One that has its matrices also takes a witness, which is faster to make.
  ProvingAssignment<Fr, decltype(allocator_for(base))> cs{allocator_for(base)};
  for (int seed = 0; seed < 3; ++seed) {
    const ScopedTimer timer{base.timeline(), "proof"};
    {
      const ScopedTimer stage{base.timeline(), "synthesize"};
      cs.clear();
      synthesize(cs, HashChain<Fr>{seed});
    }
    auto b = std::async(std::launch::async, [&] {
      return std::get<0>(start_sums<KeyList::b_g2>(host, host_key, host_key.upload(host, cs))).get();
    });
    auto witness = key.upload(device, cs);
    const auto [a, l] = start_sums<KeyList::a, KeyList::l>(device, key, witness);
    auto values = key.evaluate(device, std::move(witness));
    key.qap().quotient(device, values);
    const auto h = start_h_sum(device, key, std::move(values));
    const ProofSums<Curve> sums{.a = a.get(), .l = l.get(), .h = h.get(), .b = b.get()};
    const Proof<Curve> proof = assemble(key.header(), sums);
    if (!verifier.verify(proof, cs.public_values())) return false;
  }
  fmt::print("{}: three valid proofs, with {} points through our own backend\n", name, device.counts->points.load());
  return device.counts->points ==
         3 * (key.header().size_of(KeyList::a) + key.header().wires + key.header().domain_size);
}

template <BasicBackend B>
bool run_with_each_key(const B& backend) {
  const R1cs<Fr> r1cs = record<Fr>(HashChain<Fr>{});
  const ProvingKey<Curve> key = setup<Curve>(backend, r1cs);

  const auto path = std::filesystem::temp_directory_path() / fmt::format("pipeline-{:x}.params", SecureRandom{}());
  OutputFile file{path};
  write_bellman_parameters(file, setup<Curve>(backend, r1cs, Convention::bellman));
  file.commit();
  const auto parameters = open_bellman_parameters<Curve>(path);
  std::filesystem::remove(path);  // it stays open

  return run_pipeline("resident", backend, key) && run_pipeline("streamed", backend, key, {.streamed = true}) &&
         run_pipeline("bellman file", backend, parameters);
}

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only printing the table can throw
  TableSink table;
  Timeline timeline;
  timeline.attach(table);
  const int status = run_example(argc, argv, [](const auto& backend) { return run_with_each_key(backend); }, &timeline);
  fmt::print("{}", table.table(timeline.elapsed()));
  return status;
}
