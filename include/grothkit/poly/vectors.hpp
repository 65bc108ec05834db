#pragma once

// Arithmetic on vectors of field elements that stay in a backend's memory, for any backend.
//
// The output comes first, has the length of the inputs, and may be one of them; any other overlap is an `InputError`.
// A function that returns an element waits for the backend, and the others only queue their work.

#include <fmt/format.h>

#include <concepts>
#include <cstddef>
#include <grothkit/core/backend.hpp>
#include <grothkit/poly/detail/vector_runner.hpp>
#include <grothkit/poly/ntt.hpp>
#include <type_traits>

namespace grothkit {

/// An array of field elements in the memory of backend B.
template <class Array, class B>
concept VectorOn = BasicBackend<B> && ResidentArray<Array, B> && Field<ElementOf<Array>>;

/// An array in the memory of backend B that may be overwritten.
template <class Array, class B>
concept OutputOn = BasicBackend<B> && std::convertible_to<Array&, SpanOf<B, ElementOf<Array>>>;

/// An output and its inputs: vectors over one field, in the memory of backend B.
template <class B, class Out, class... In>
concept VectorOperands = OutputOn<Out, B> && Field<ElementOf<Out>> && (VectorOn<In, B> && ...) &&
                         (std::same_as<ElementOf<In>, ElementOf<Out>> && ...);

/// out[i] = function(inputs[i]...), for arrays of any types. For a GPU, the function's call operator is `GROTHKIT_HD`,
/// and one .cu file has `GROTHKIT_INSTANTIATE_CUDA_MAP(Function, Out, In...)`.
template <BasicBackend B, OutputOn<B> Out, class Function, ResidentArray<B>... In>
  requires(sizeof...(In) > 0) && std::is_trivially_copyable_v<Function> &&
          std::is_invocable_r_v<ElementOf<Out>, const Function&, ElementOf<In>...>
void map_each(const B& backend, Out&& out, const Function& function, const In&... inputs) {
  detail::run_map<ElementOf<Out>>("map_each", backend, out, function, inputs...);
}

/// out[i] = a[i] + b[i].
template <BasicBackend B, class Out, class Left, class Right>
  requires VectorOperands<B, Out, Left, Right>
void add(const B& backend, Out&& out, const Left& a, const Right& b) {
  using F = ElementOf<Out>;
  detail::run_map<F>("add", backend, out, detail::SumStep<F>{}, a, b);
}

/// out[i] = a[i] + constant.
template <BasicBackend B, class Out, class In>
  requires VectorOperands<B, Out, In>
void add_constant(const B& backend, Out&& out, const In& a, const ElementOf<Out>& constant) {
  using F = ElementOf<Out>;
  detail::run_map<F>("add_constant", backend, out, detail::PlusConstant<F>{constant}, a);
}

/// out[i] = a[i] - b[i].
template <BasicBackend B, class Out, class Left, class Right>
  requires VectorOperands<B, Out, Left, Right>
void subtract(const B& backend, Out&& out, const Left& a, const Right& b) {
  using F = ElementOf<Out>;
  detail::run_map<F>("subtract", backend, out, detail::Difference<F>{}, a, b);
}

/// out[i] = a[i] * b[i].
template <BasicBackend B, class Out, class Left, class Right>
  requires VectorOperands<B, Out, Left, Right>
void multiply(const B& backend, Out&& out, const Left& a, const Right& b) {
  using F = ElementOf<Out>;
  if constexpr (detail::VectorRunner<B>::needs_copies && PolynomialBackend<B, F>) {
    detail::require_operands("multiply", out, a, b);
    backend.template multiply<F>(out, a, b);
  } else {
    detail::run_map<F>("multiply", backend, out, detail::ProductStep<F>{}, a, b);
  }
}

/// out[i] = a[i] * factor.
template <BasicBackend B, class Out, class In>
  requires VectorOperands<B, Out, In>
void scale(const B& backend, Out&& out, const In& a, const ElementOf<Out>& factor) {
  using F = ElementOf<Out>;
  detail::run_map<F>("scale", backend, out, detail::TimesConstant<F>{factor}, a);
}

/// out[i] = a[i] * factor + b[i], which is a step of a linear combination.
template <BasicBackend B, class Out, class Left, class Right>
  requires VectorOperands<B, Out, Left, Right>
void scale_and_add(const B& backend, Out&& out, const Left& a, const ElementOf<Out>& factor, const Right& b) {
  using F = ElementOf<Out>;
  detail::run_map<F>("scale_and_add", backend, out, detail::HornerStep<F>{factor}, a, b);
}

/// out[i] = first * base^i, with 0^0 = 1.
template <BasicBackend B, class Out>
  requires VectorOperands<B, Out>
void powers(const B& backend, Out&& out, const ElementOf<Out>& base,
            const ElementOf<Out>& first = ElementOf<Out>::one()) {
  using F = ElementOf<Out>;
  const detail::VectorRunner<B> runner{backend};
  runner.template output<F>(out, [&](F* to) { runner.powers(to, out.size(), base, first); });
}

/// Zero for an empty vector.
template <BasicBackend B, VectorOn<B> In>
ElementOf<In> sum(const B& backend, const In& values) {
  return detail::run_fold<ElementOf<In>>(backend, values, detail::SumStep<ElementOf<In>>{});
}

/// One for an empty vector.
template <BasicBackend B, VectorOn<B> In>
ElementOf<In> product(const B& backend, const In& values) {
  return detail::run_fold<ElementOf<In>>(backend, values, detail::ProductStep<ElementOf<In>>{});
}

/// The sum of a[i] * b[i].
template <BasicBackend B, VectorOn<B> Left, VectorOn<B> Right>
  requires std::same_as<ElementOf<Left>, ElementOf<Right>>
ElementOf<Left> inner_product(const B& backend, const Left& a, const Right& b) {
  using F = ElementOf<Left>;
  detail::require_same_size(a.size(), b.size(), "inner_product");
  if (a.size() == 0) return F{};
  const detail::VectorRunner<B> runner{backend};
  const auto left = runner.template input<F>(a), right = runner.template input<F>(b);
  const detail::Shares shares = runner.any_shares(a.size());
  auto totals = runner.template scratch<F>(shares.count());
  runner.run_shares(detail::InnerProductJob<F>{shares, left.data(), right.data(), totals.data()});
  return runner.template fold_totals<F>(totals, detail::SumStep<F>{});
}

/// Copies `values` to the start of `out`, which may be longer, and sets the rest to zero.
template <BasicBackend B, class Out, class In>
  requires VectorOperands<B, Out, In>
void copy_padded(const B& backend, Out&& out, const In& values) {
  using F = ElementOf<Out>;
  const SpanOf<B, F> to = out;
  if (to.size() < values.size())
    throw InputError(fmt::format("copy_padded cannot fit {} elements into {}", values.size(), to.size()));
  detail::require_aligned(to, values, "copy_padded");
  if (to.data() != values.data())
    detail::run_map<F>("copy_padded", backend, to.first(values.size()), detail::Unchanged<F>{}, values);
  backend.template zero<F>(to.subspan(values.size(), to.size() - values.size()));
}

/// out[i] = values[(i + shift) mod n]. That takes the values of p(x) on a domain to those of p(root^shift x). The two
/// arrays must not overlap.
template <BasicBackend B, class Out, class In>
  requires VectorOperands<B, Out, In>
void copy_rotated(const B& backend, Out&& out, const In& values, std::size_t shift) {
  using F = ElementOf<Out>;
  const SpanOf<B, F> to = out;
  const SpanOf<B, const F> from = values;
  detail::require_same_size(to.size(), from.size(), "copy_rotated");
  if (detail::overlap(to, from)) throw InputError("the output of copy_rotated must not overlap its input");
  if (to.size() == 0) return;
  const std::size_t head = shift % to.size(), tail = to.size() - head;
  copy_padded(backend, to.first(tail), from.subspan(head, tail));
  copy_padded(backend, to.subspan(tail, head), from.first(head));
}

/// Moves each element to the place whose index has its bits in reverse order. The length must be a power of two.
template <BasicBackend B, class Out>
  requires VectorOperands<B, Out>
void bit_reverse(const B& backend, Out&& values) {
  using F = ElementOf<Out>;
  const unsigned bits = detail::reversible_bits(values.size());
  const detail::VectorRunner<B> runner{backend};
  runner.template output<F>(
      values, [&](F* to) { runner.run(values.size(), detail::BitReverseJob<F>{to, bits}); }, true);
}

/// out[i] = 1 / values[i], and zeros stay zero. In place, it allocates a second vector.
template <BasicBackend B, class Out, class In>
  requires VectorOperands<B, Out, In>
void batch_invert(const B& backend, Out&& out, const In& values) {
  using F = ElementOf<Out>;
  detail::require_operands("batch_invert", out, values);
  const detail::VectorRunner<B> runner{backend};
  const auto input = runner.template input<F>(values);
  runner.template output<F>(out, [&](F* to) {
    const bool in_place = to == input.data();
    auto products = runner.template scratch<F>(in_place ? input.size() : 0);
    runner.run_shares(
        detail::InvertJob<F>{runner.any_shares(input.size()), input.data(), in_place ? products.data() : to, to});
  });
}

/// Whether element i of a prefix sum or product takes in element i of the input, or only those before it.
enum class Prefixes { inclusive, exclusive };

/// out[i] = values[0] + ... + values[i]. Exclusive sums start with zero.
template <BasicBackend B, class Out, class In>
  requires VectorOperands<B, Out, In>
void prefix_sum(const B& backend, Out&& out, const In& values, Prefixes kind = Prefixes::inclusive) {
  using F = ElementOf<Out>;
  detail::run_scan<F>("prefix_sum", backend, out, values, 1, detail::SumStep<F>{}, {kind == Prefixes::inclusive});
}

/// out[i] = values[0] * ... * values[i]. Exclusive products start with one.
template <BasicBackend B, class Out, class In>
  requires VectorOperands<B, Out, In>
void prefix_product(const B& backend, Out&& out, const In& values, Prefixes kind = Prefixes::inclusive) {
  using F = ElementOf<Out>;
  detail::run_scan<F>("prefix_product", backend, out, values, 1, detail::ProductStep<F>{},
                      {kind == Prefixes::inclusive});
}

}  // namespace grothkit
