// The engine when memory runs out. The linker routes this program's `operator new` through here.

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/bind_executor.hpp>

#include "rig.hpp"

using namespace rig;

namespace {

constexpr std::ptrdiff_t plenty = std::ptrdiff_t{1} << 60;

/// Once it is used up, every allocation on every thread fails.
std::atomic<std::ptrdiff_t> allocations_left{plenty};

/// Has no memory to queue a call until it has been asked a few times, and then makes it in place.
struct StrugglingExecutor {
  int* refusals = nullptr;

  template <class Work>
  void execute(Work work) const {
    if ((*refusals)-- > 0) throw std::bad_alloc{};
    work();
  }

  friend bool operator==(const StrugglingExecutor&, const StrugglingExecutor&) noexcept = default;
};

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names
extern "C" void* __real__Znwm(std::size_t bytes);

extern "C" void* __wrap__Znwm(std::size_t bytes) {
  // Relaxed, or the counter would order all threads and hide their races from the sanitizer.
  if (allocations_left.fetch_sub(1, std::memory_order_relaxed) <= 0) throw std::bad_alloc{};
  return __real__Znwm(bytes);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

TEST_CASE("wherever memory runs out, each job ends once and the engine goes on", "[pipeline]") {
  std::size_t refused = 0, failed = 0;
  for (std::ptrdiff_t spared = 0;; spared += 1 + spared / 10) {
    CAPTURE(spared);
    Rig rig{{.batch_size = 2, .batch_wait = std::chrono::microseconds{1}}, 2};
    const auto unloaded = rig.engine.add_key("unloaded", key_for(2));
    rig.devices[0].controls->broken = true;
    std::vector<ProofInput<Fr>> inputs;
    inputs.emplace_back(Squares{2}.witness());
    inputs.emplace_back(Squares{2}.packed());
    inputs.emplace_back(Squares{2});
    inputs.emplace_back(Squares{2});
    boost::asio::cancellation_signal signals[4];
    std::exception_ptr errors[4];
    int ends[4] = {};

    allocations_left = spared;
    for (std::size_t i = 0; i < inputs.size(); ++i) try {
        const auto note = [&, i](const std::exception_ptr& error, const Proved&) {
          errors[i] = error;
          ++ends[i];
        };
        rig.engine.async_prove(i == 2 ? unloaded : rig.key, std::move(inputs[i]),
                               boost::asio::bind_cancellation_slot(signals[i].slot(), note));
      } catch (const std::bad_alloc&) {
        ++ends[i];
        ++refused;
      }
    signals[3].emit(boost::asio::cancellation_type::terminal);
    rig.engine.drain();
    const bool ran_out = allocations_left.exchange(plenty) < 0;

    REQUIRE(std::ranges::count(ends, 1) == 4);
    for (const std::exception_ptr& error : std::span{errors}.first(3)) {
      if (error) CHECK_THROWS_AS(std::rethrow_exception(error), std::bad_alloc);
      failed += error ? 1U : 0U;
    }
    REQUIRE(rig.proves(rig.engine.async_prove(unloaded, Squares{3}, boost::asio::use_future).get(), 3));
    if (!ran_out) break;
  }
  CHECK((refused > 0 && failed > 0));
}

TEST_CASE("a completion waits for its executor to have memory", "[pipeline]") {
  Rig rig;
  int refusals = 2;
  std::vector<Proved> results;
  const auto keep = [&](const std::exception_ptr&, const Proved& proved) { results.push_back(proved); };
  rig.engine.async_prove(rig.key, Squares{3}, boost::asio::bind_executor(StrugglingExecutor{&refusals}, keep));
  rig.engine.drain();
  REQUIRE(results.size() == 1);
  CHECK((rig.proves(results[0], 3) && refusals == -1));
}
