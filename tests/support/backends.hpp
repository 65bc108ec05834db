#pragma once

// One test body for each backend, curve and group.

#include <grothkit/grothkit.hpp>
#include <vector>

#include "test.hpp"

#if GROTHKIT_TEST_CUDA
#include <grothkit/cuda/cuda.hpp>
#endif

namespace test {

/// Calls `body(backend)` on the first GPU, or skips.
template <class Body>
void on_gpu([[maybe_unused]] Body body) {
#if GROTHKIT_TEST_CUDA
  if (grothkit::cuda_device_count() > 0) return body(grothkit::Cuda{});
  skip("no CUDA device");
#else
  skip("built without CUDA");
#endif
}

/// Calls `body(backend)` with exactly those instructions, or skips.
template <class Body>
void with_instructions(grothkit::Instructions instructions, Body body) {
  const grothkit::Cpu backend{{.instructions = instructions}};
  if (backend.instructions() == instructions) return body(backend);
  skip(fmt::format("this processor lacks {}", name_of(instructions)));
}

template <class Body>
void for_each_curve(Body body) {
  const auto run = [&]<class C>(C curve) {
    CAPTURE(C::name);
    body(curve);
  };
  run(grothkit::Bn254{});
  run(grothkit::Bls12_381{});
}

template <class Body>
void for_each_group(Body body) {
  for_each_curve([&]<class C>(C) {
    body(grothkit::G1Group<C>{});
    INFO("in G2");
    body(grothkit::G2Group<C>{});
  });
}

template <class F>
std::vector<F> random_elements(std::size_t count, std::mt19937_64& random) {
  std::vector<F> values(count);
  for (F& value : values) value = F::random(random);
  return values;
}

}  // namespace test

/// One body, `const auto& backend`, as a test case for each backend. The GPU's is tagged [gpu].
#define BACKEND_TEST_CASE(body, name, tags)                      \
  template <class B>                                             \
  static void body(const B& backend);                            \
  TEST_CASE(name " on the CPU", tags) { body(grothkit::Cpu{}); } \
  TEST_CASE(name " on the GPU", tags "[gpu]") {                  \
    test::on_gpu([](const auto& backend) { body(backend); });    \
  }                                                              \
  template <class B>                                             \
  static void body(const B& backend)

#define INSTRUCTIONS_CASE(body, name, tags, level)                                                      \
  TEST_CASE(name " on the CPU, " #level, tags "[" #level "]") {                                         \
    test::with_instructions(grothkit::Instructions::level, [](const auto& backend) { body(backend); }); \
  }

/// One body as a test case for each of the CPU's instruction sets, which is its tag.
#define CPU_TEST_CASE(body, name, tags)         \
  template <class B>                            \
  static void body(const B& backend);           \
  INSTRUCTIONS_CASE(body, name, tags, portable) \
  INSTRUCTIONS_CASE(body, name, tags, mulx)     \
  INSTRUCTIONS_CASE(body, name, tags, ifma)     \
  template <class B>                            \
  static void body(const B& backend)

/// The same, and for the GPU.
#define KERNEL_TEST_CASE(body, name, tags)                    \
  template <class B>                                          \
  static void body(const B& backend);                         \
  TEST_CASE(name " on the GPU", tags "[gpu]") {               \
    test::on_gpu([](const auto& backend) { body(backend); }); \
  }                                                           \
  CPU_TEST_CASE(body, name, tags)
