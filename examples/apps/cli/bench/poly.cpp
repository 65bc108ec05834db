// bench poly: each operation on vectors and polynomials, beside an NTT of the same size.

#include <algorithm>
#include <functional>
#include <grothkit/poly/polynomials.hpp>

#include "harness.hpp"

namespace cli {
namespace {

using namespace grothkit;

enum class PolyOperation {
  ntt,
  add,
  subtract,
  multiply,
  scale,
  powers,
  sum,
  inner_product,
  copy,
  bit_reverse,
  invert,
  prefix_sum,
  prefix_product,
  evaluate,
  evaluate_values,
  divide_linear,
  divide_vanishing,
  product,
  extend
};

struct PolyRow {
  PolyOperation operation;
  const char* name;
  /// For each element, what no method can do without. They give the rates, and are 0 where that says little.
  unsigned accesses = 0, multiplications = 0;
};

constexpr PolyRow poly_rows[] = {{PolyOperation::ntt, "ntt"},
                                 {PolyOperation::add, "add", 3},
                                 {PolyOperation::subtract, "subtract", 3},
                                 {PolyOperation::multiply, "multiply", 3, 1},
                                 {PolyOperation::scale, "scale", 2, 1},
                                 {PolyOperation::powers, "powers", 1, 1},
                                 {PolyOperation::sum, "sum", 1},
                                 {PolyOperation::inner_product, "inner-product", 2, 1},
                                 {PolyOperation::copy, "copy", 2},
                                 {PolyOperation::bit_reverse, "bit-reverse", 2},
                                 {PolyOperation::invert, "invert"},
                                 {PolyOperation::prefix_sum, "prefix-sum"},
                                 {PolyOperation::prefix_product, "prefix-product"},
                                 {PolyOperation::evaluate, "evaluate"},
                                 {PolyOperation::evaluate_values, "evaluate-values"},
                                 {PolyOperation::divide_linear, "divide-linear"},
                                 {PolyOperation::divide_vanishing, "divide-vanishing"},
                                 {PolyOperation::product, "product"},
                                 {PolyOperation::extend, "extend"}};

/// One run as the host sees it. `out` starts as a copy of `a`, and `value` is what the operation returns.
template <class F>
struct PolyCase {
  explicit PolyCase(std::size_t size)
      : domain(size), half(size / 2), coset(domain.shifted_by(F::Spec::generator)), a(size), b(size), out(size) {}

  Domain<F> domain, half, coset;
  HostBuffer<F> a, b, out;
  F point, value;
};

template <class F, class B>
F apply_operation(const B& backend, PolyOperation operation, const PolyCase<F>& one, SpanOf<B, F> out,
                  SpanOf<B, const F> a, SpanOf<B, const F> b) {
  using Op = PolyOperation;
  const std::size_t half = one.half.size();
  switch (operation) {
    case Op::ntt:
      ntt(backend, one.domain, out, NttOrder::natural_to_reversed);
      break;
    case Op::add:
      add(backend, out, a, b);
      break;
    case Op::subtract:
      subtract(backend, out, a, b);
      break;
    case Op::multiply:
      multiply(backend, out, a, b);
      break;
    case Op::scale:
      scale(backend, out, a, one.point);
      break;
    case Op::powers:
      powers(backend, out, one.point);
      break;
    case Op::sum:
      return sum(backend, a);
    case Op::inner_product:
      return inner_product(backend, a, b);
    case Op::copy:
      copy_padded(backend, out, b);
      break;
    case Op::bit_reverse:
      bit_reverse(backend, out);
      break;
    case Op::invert:
      batch_invert(backend, out, a);
      break;
    case Op::prefix_sum:
      prefix_sum(backend, out, a);
      break;
    case Op::prefix_product:
      prefix_product(backend, out, a);
      break;
    case Op::evaluate:
      return evaluate_at(backend, a, one.point);
    case Op::evaluate_values:
      return evaluate_at(backend, one.domain, a, one.point);
    case Op::divide_linear:
      return divide_by_linear(backend, out, a, one.point);
    case Op::divide_vanishing:
      divide_by_vanishing(backend, out, a, half / 2);
      break;
    case Op::product:
      multiply_polynomials(backend, out, a.first(half), b.first(half));
      break;
    case Op::extend:
      extend_to_coset(backend, one.half, one.coset, out, a.first(half));
      break;
  }
  return F{};
}

/// Checks every output with plain loops, and none of the operations that are timed.
template <class F>
class PolyCheck {
 public:
  PolyCheck(const Workers& workers, const PolyCase<F>& one) : workers_(workers), one_(one) {}

  bool passes(PolyOperation operation) const {
    using Op = PolyOperation;
    const std::span<const F> a = one_.a, b = one_.b, out = one_.out;
    const F& z = one_.point;
    const std::size_t size = a.size(), half = size / 2;
    switch (operation) {
      case Op::ntt:
        return from_coefficients(a) == from_values(one_.domain, [&](std::size_t i) { return out[mirrored(i)]; });
      case Op::sum:
        return one_.value == total(size, [&](std::size_t i) { return a[i]; });
      case Op::inner_product:
        return one_.value == total(size, [&](std::size_t i) { return a[i] * b[i]; });
      case Op::evaluate:
        return one_.value == from_coefficients(a);
      case Op::evaluate_values:
        return one_.value == from_values(one_.domain, [&](std::size_t i) { return a[i]; });
      case Op::product:
        return from_coefficients(out) == from_coefficients(a.first(half)) * from_coefficients(b.first(half));
      case Op::extend:
        return from_values(one_.coset, [&](std::size_t i) { return out[i]; }) ==
               from_values(one_.half, [&](std::size_t i) { return a[i]; });
      default:
        if (operation == Op::divide_linear && one_.value != out[0] * z + a[0]) return false;
        return total(size, [&](std::size_t i) { return is_right(operation, i) ? F{} : F::one(); }).is_zero();
    }
  }

 private:
  using Element = std::function<F(std::size_t)>;

  /// For the operations whose outputs each follow from the inputs and a neighbour.
  bool is_right(PolyOperation operation, std::size_t i) const {
    using Op = PolyOperation;
    const HostBuffer<F>&a = one_.a, &b = one_.b, &out = one_.out;
    const F& z = one_.point;
    const std::size_t size = a.size(), above = i + size / 4;
    switch (operation) {
      case Op::add:
        return out[i] == a[i] + b[i];
      case Op::subtract:
        return out[i] == a[i] - b[i];
      case Op::multiply:
        return out[i] == a[i] * b[i];
      case Op::scale:
        return out[i] == a[i] * z;
      case Op::powers:
        return out[i] == (i == 0 ? F::one() : out[i - 1] * z);
      case Op::copy:
        return out[i] == b[i];
      case Op::bit_reverse:
        return out[i] == a[mirrored(i)];
      case Op::invert:
        return out[i] * a[i] == F::one();
      case Op::prefix_sum:
        return out[i] == (i == 0 ? a[i] : out[i - 1] + a[i]);
      case Op::prefix_product:
        return out[i] == (i == 0 ? a[i] : out[i - 1] * a[i]);
      case Op::divide_linear:
        return out[i] == (i + 1 < size ? out[i + 1] * z + a[i + 1] : F{});
      case Op::divide_vanishing:
        return out[i] == (above < size ? out[above] + a[above] : F{});
      default:
        return false;
    }
  }

  std::size_t mirrored(std::size_t i) const { return reversed_index(i, one_.domain.log_size()); }

  F over_ranges(std::size_t size, const std::function<F(std::size_t, std::size_t)>& part) const {
    return parallel_sum<F>(workers_, size, part);
  }

  F total(std::size_t size, const Element& term) const {
    return over_ranges(size, [&](std::size_t i, std::size_t end) {
      F part;
      while (i < end) part += term(i++);
      return part;
    });
  }

  /// The value at the case's random point.
  F from_coefficients(std::span<const F> coefficients) const {
    return over_ranges(coefficients.size(), [&](std::size_t begin, std::size_t i) {
      F part;
      while (i > begin) part = part * one_.point + coefficients[--i];
      return part * pow(one_.point, begin);
    });
  }

  /// The same by Lagrange's formula.
  F from_values(const Domain<F>& domain, const Element& value) const {
    const F u = one_.point * domain.inverse_shift();
    const F weighted = over_ranges(domain.size(), [&](std::size_t i, std::size_t end) {
      F numerator, denominator = F::one();
      for (F x = pow(domain.root(), i); i < end; ++i, x *= domain.root()) {
        numerator = numerator * (u - x) + value(i) * x * denominator;
        denominator *= u - x;
      }
      return numerator / denominator;
    });
    return weighted * (pow(u, domain.size()) - F::one()) * domain.inverse_size();
  }

  const Workers& workers_;
  const PolyCase<F>& one_;
};

template <class F, class B>
void time_poly(const Bench& bench, const B& backend, unsigned log_size) {
  const std::size_t size = std::size_t{1} << log_size;
  const std::vector<std::string>& chosen = bench.arguments().operations;
  PolyCase<F> one{size};
  auto a = backend.template allocate<F>(size), b = backend.template allocate<F>(size),
       out = backend.template allocate<F>(size);
  double ntt_time = 0;
  for (const PolyRow& row : poly_rows) {
    const bool is_ntt = row.operation == PolyOperation::ntt;
    if (!is_ntt && !chosen.empty() && std::ranges::find(chosen, row.name) == chosen.end()) continue;
    const auto times = bench.measure([&] {
      {
        const ScopedTimer timer{backend.timeline(), "make values"};
        for (HostBuffer<F>* values : {&one.a, &one.b})
          fill_random<F>(backend.workers(), *values, [](auto& random) { return F::random(random); });
        one.point = F::random();
        backend.template upload_async<F>(one.a, a);
        backend.template upload_async<F>(one.b, b);
      }
      // The second time counts, as in bench ntt: the first launch after the host's own work is slow.
      double time = 0;
      for (int pass = 0; pass < 2; ++pass) {
        const ScopedTimer timer{backend.timeline(), row.name};
        copy_padded(backend, SpanOf<B, F>{out}, SpanOf<B, const F>{a});
        backend.synchronize();
        time = milliseconds_of([&] {
          one.value = apply_operation<F, B>(backend, row.operation, one, out, a, b);
          backend.synchronize();
        });
      }
      const ScopedTimer timer{backend.timeline(), "check values"};
      backend.template download<F>(out, one.out);
      return Sample{time, PolyCheck<F>{backend.workers(), one}.passes(row.operation)};
    });
    const double median = median_of(times), rate = 1e3 * static_cast<double>(size) / median;
    if (is_ntt) ntt_time = median;
    Fields measured{{"ntts", median / ntt_time}};
    if (row.accesses != 0) measured.emplace_back("bytes_per_s", rate * row.accesses * sizeof(F));
    if (row.multiplications != 0) measured.emplace_back("multiplications_per_s", rate * row.multiplications);
    bench.report({{"curve", bench.arguments().curve}, {"operation", row.name}, {"log_size", std::size_t{log_size}}},
                 times, measured);
  }
}

}  // namespace

std::vector<std::string> poly_operations() {
  std::vector<std::string> names;
  for (const PolyRow& row : poly_rows) names.emplace_back(row.name);
  return names;
}

void bench_poly(const BenchArguments& arguments) {
  run_bench("poly", arguments, [&]<class C>(const Bench& bench, const auto& backend, C) {
    for (const unsigned log_size : arguments.log_sizes) time_poly<typename C::Fr>(bench, backend, log_size);
  });
}

}  // namespace cli
