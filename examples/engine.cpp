// An engine proves jobs in the background, and answers with a future, a callback or a coroutine.

#include <boost/asio/bind_executor.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/use_future.hpp>
#include <grothkit/pipeline/engine.hpp>
#include <grothkit/pipeline/job_log.hpp>

#include "hash_chain.hpp"
#include "pick_backend.hpp"

using namespace grothkit;
using namespace std::chrono_literals;
namespace asio = boost::asio;
using Curve = Bn254;
using Fr = Curve::Fr;
using Circuit = HashChain<Fr>;

template <BasicBackend B>
asio::awaitable<ProvedStatement<Curve>> prove_urgently(Engine<B>& engine, const KeyHandle<Curve>& key) {
  co_return co_await engine.async_prove(key, Circuit{3}, {Priority::urgent}, asio::use_awaitable);
}

template <BasicBackend B>
bool run_engine(const B& backend) {
  std::vector<ProvedStatement<Curve>> proofs;
  const auto keep = [&](const std::exception_ptr& error, const ProvedStatement<Curve>& proved) {
    if (!error) proofs.push_back(proved);
  };

  JobLog log;
  Engine engine{backend, {.batch_size = 4, .batch_wait = 2ms, .observer = std::ref(log)}};
  const auto key = engine.add_key("chain", setup<Curve>(backend, record<Fr>(Circuit{})));

  std::vector<ProofInput<Fr>> partitions;
  for (const int seed : {10, 11, 12, 13, 14}) partitions.emplace_back(Circuit{seed});
  auto group = engine.async_prove(key, std::move(partitions), asio::use_future);

  asio::io_context context;  // both of these finish on the thread that runs it
  engine.async_prove(key, Circuit{2}, {Priority::low}, asio::bind_executor(context, keep));
  asio::co_spawn(context, prove_urgently(engine, key), keep);
  context.run();

  for (const ProvedStatement<Curve>& proved : group.get()) proofs.push_back(proved);
  fmt::print("{}", log.summary());
  const Verifier<Curve> verifier{key.header().verifying_key};
  const auto holds = [&](const auto& proved) { return verifier.verify(proved.proof, proved.public_values); };
  return std::ranges::count_if(proofs, holds) == 7;
}

int main(int argc, char** argv) {
  return run_example(argc, argv, [](const auto& backend) { return run_engine(backend); });
}
