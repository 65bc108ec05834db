// A prover composed by hand from the public stages. The G2 sum runs on the CPU while the GPU does the rest, the
// witness lies in pinned memory that is reused, and the G1 sums go through a policy of our own.

#include <algorithm>
#include <atomic>
#include <future>
#include <memory>
#include <tuple>
#include <vector>

#include "hash_chain.hpp"
#include "pick_backend.hpp"

using namespace grothkit;
using Curve = Bls12_381;
using Fr = Curve::Fr;

/// A backend is a policy: derive from one and replace what you like. This one fixes the window and counts its points.
template <BasicBackend Base>
struct OwnMsm : Base {
  explicit OwnMsm(const Base& base) : Base(base) {}

  template <class Scalars, class... Bases>
  auto start_msm(Scalars scalars, MsmOptions options, Bases... bases) const {
    *points += (bases.size() + ...);
    options.window = 8;
    return Base::start_msm(scalars, options, bases...);
  }

  std::shared_ptr<std::atomic<std::size_t>> points = std::make_shared<std::atomic<std::size_t>>();
};

static std::allocator<Fr> allocator_for(const Cpu& /*backend*/) { return {}; }
#if GROTHKIT_EXAMPLE_CUDA
static PinnedAllocator<Fr> allocator_for(const Cuda& /*backend*/) { return PinnedPool{256_MiB}; }
#endif

template <BasicBackend B>
bool run_pipeline(const B& base) {
  const OwnMsm<B> device{base};
  const Cpu host{{.timeline = base.timeline()}};
  const ProvingKey<Curve> source = setup<Curve>(base, record<Fr>(HashChain<Fr>{}));
  const PreparedKey<Curve, OwnMsm<B>> key{device, source};
  std::vector<G2Affine<Curve>> b_g2(source.header().size_of(KeyList::b_g2));
  source.read(host.workers(), KeyList::b_g2, 0, std::span{b_g2});
  const Verifier<Curve> verifier{source.verifying_key()};

  std::vector<Fr, decltype(allocator_for(base))> witness(source.header().wires, allocator_for(base));
  for (int seed = 0; seed < 3; ++seed) {
    const ScopedTimer timer{base.timeline(), "proof"};
    {
      const ScopedTimer stage{base.timeline(), "synthesize"};
      WitnessOnly<Fr> cs;
      synthesize(cs, HashChain<Fr>{seed});
      cs.witness.unpack(0, witness);
    }
    auto b = std::async(std::launch::async, [&] { return msm(host, b_g2, witness); });
    const auto resident = to_backend(device, witness);
    auto values = key.evaluate(device, resident);
    key.qap().quotient(device, values);
    const ProofSums<Curve> sums{.a = msm(device, key.a(), resident),
                                .l = msm(device, key.l(), resident),
                                .h = msm(device, key.h(), values.a),
                                .b = b.get()};
    const Proof<Curve> proof = assemble(key.header(), sums);
    if (!verifier.verify(proof, std::span{witness}.subspan(1, 1))) return false;
  }
  fmt::print("three valid proofs, with {} points through our own MSM\n", device.points->load());
  return *device.points == 3 * (2 * key.header().wires + key.header().domain_size);
}

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only printing the table can throw
  TableSink table;
  Timeline timeline;
  timeline.attach(table);
  const int status = run_example(argc, argv, [](const auto& backend) { return run_pipeline(backend); }, &timeline);
  fmt::print("{}", table.table(timeline.elapsed()));
  return status;
}
