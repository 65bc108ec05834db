#pragma once

// The host's side of the operations on vectors: where their jobs run, and how a long chain is cut into levels of them.

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/backend.hpp>
#include <grothkit/core/host_buffer.hpp>
#include <grothkit/poly/detail/vector_jobs.hpp>
#include <span>
#include <type_traits>

namespace grothkit::detail {

/// Gives a host thread `batch` items of a job at once.
template <ItemJob Job>
struct BatchedJob {
  static constexpr std::size_t host_grain = 1;

  Job job;
  std::size_t count, batch;

  void run(std::size_t i) const {
    const Job own = job;  // which no store to an array can change, so its members stay in registers
    for (std::size_t k = i * batch, end = std::min(count, k + batch); k < end; ++k) own.run(k);
  }
};

/// Only a `run_each` that takes any job takes this one.
struct AnyJob {
  void run(std::size_t /*item*/) const {}
};

struct ScanForm {
  bool inclusive = false, downward = false;
};

/// Runs jobs for a backend: through its `run_each`, or else on its host threads.
template <BasicBackend B>
class VectorRunner {
  static constexpr bool host_memory = std::convertible_to<std::span<int>, SpanOf<B, int>>;

 public:
  static constexpr bool on_device = !host_memory && JobBackend<B, AnyJob>;
  /// The host runs the jobs, and cannot address the backend's memory.
  static constexpr bool needs_copies = !host_memory && !on_device;

  template <class T>
  using Scratch = std::conditional_t<needs_copies, HostBuffer<T>, BufferOf<B, T>>;

  explicit VectorRunner(const B& backend) : backend_(backend) {}

  /// An array of the backend as jobs address it.
  template <class T>
  auto input(SpanOf<B, const T> values) const {
    if constexpr (needs_copies) {
      HostBuffer<T> copy{values.size()};
      backend_.template download<T>(values, copy.span());
      return copy;
    } else {
      return values;
    }
  }

  /// Has `write(pointer)` run the jobs that fill `out`. They may read what it held only if `keeps`.
  template <class T, class Write>
  void output(SpanOf<B, T> out, Write write, [[maybe_unused]] bool keeps = false) const {
    if constexpr (needs_copies) {
      HostBuffer<T> copy = keeps ? input<T>(SpanOf<B, const T>{out.data(), out.size()}) : HostBuffer<T>{out.size()};
      write(copy.data());
      const WaitOnError<B> guard{backend_};
      backend_.template upload_async<T>(copy.span(), out);
      backend_.synchronize();
    } else {
      write(out.data());
    }
  }

  template <class T>
  Scratch<T> scratch(std::size_t size) const {
    if constexpr (needs_copies) {
      return HostBuffer<T>{size};
    } else {
      return backend_.template allocate<T>(size);
    }
  }

  /// The first element, once the jobs that write it are done.
  template <class T>
  T fetch(const Scratch<T>& values) const {
    T value{};
    if constexpr (needs_copies) {
      value = values[0];
    } else {
      backend_.template download<T>(SpanOf<B, const T>{values.data(), 1}, std::span<T>{&value, 1});
    }
    return value;
  }

  /// Each item handles about `length` elements.
  template <ItemJob Job>
  void run(std::size_t count, const Job& job, [[maybe_unused]] std::size_t length = 1) const {
    if (count == 0) return;
    if constexpr (on_device) {
      backend_.run_each(count, job);
    } else {
      const BatchedJob<Job> batched{job, count, ceil_div(host_run, length)};
      if constexpr (JobBackend<B, AnyJob>) {
        backend_.run_each(ceil_div(count, batched.batch), batched);
      } else {
        backend_.synchronize();
        run_on_host(backend_.workers(), ceil_div(count, batched.batch), batched);
      }
    }
  }

  template <ItemJob Job>
  void run_shares(const Job& job) const {
    run(job.shares.count(), job, job.shares.length);
  }

  /// Shares for work whose order is free. A device gets at least 2^16 threads before their shares grow, which then
  /// spreads an inversion or a next level over more elements.
  static Shares any_shares(std::size_t size) {
    if (!on_device) return {size, 1, host_run};
    const std::size_t length = std::clamp<std::size_t>(size >> 16, short_run, 64);
    return {size, std::max<std::size_t>(ceil_div(size, length), 1), length};
  }

  /// The result of the steps over a non-empty array, from its last element down. It waits for the backend.
  template <class T, class Step>
  T fold(const T* in, std::size_t size, const Step& step) const {
    const Shares shares = any_shares(size);
    Scratch<T> totals = scratch<T>(shares.count());
    run_shares(FoldJob<T, Step>{step.over(shares.width), shares, in, totals.data()});
    return fold_totals<T>(totals, step.over(shares.spacing()));
  }

  template <class T, class Step>
  T fold_totals(const Scratch<T>& totals, const Step& step) const {
    return totals.size() == 1 ? fetch<T>(totals) : fold<T>(totals.data(), totals.size(), step);
  }

  /// Writes the running values of each of `width` interleaved sequences, and returns their last ones.
  template <class F, class Step>
  Scratch<F> scan(F* out, const F* in, std::size_t size, std::size_t width, const Step& step, ScanForm form) const {
    const Shares shares{size, width, scan_length(size, width)};
    Scratch<F> carries = scratch<F>(shares.count());
    ScanJob<F, Step> job{step, shares, in, out, carries.data(), carries.size() > width, form.inclusive, form.downward};
    if (!job.carried) {
      run_shares(job);
      return carries;
    }
    run_shares(FoldJob<F, Step>{step, shares, in, job.carries});
    Scratch<F> totals =
        scan<F>(job.carries, job.carries, carries.size(), width, step.over(shares.length), {.downward = form.downward});
    run_shares(job);
    return totals;
  }

  /// out[i] = first * base^i.
  template <class F>
  void powers(F* out, std::size_t size, const F& base, const F& first) const {
    const Shares shares = any_shares(size);
    Scratch<F> starts;
    if (shares.count() > 1) starts = share_starts(shares, base, first);
    const F* const from = shares.count() > 1 ? starts.data() : nullptr;
    run_shares(PowersJob<F>{first, pow(base, shares.width), shares, from, out});
  }

  /// first * base^i, for the first element i of each share.
  template <class F>
  Scratch<F> share_starts(const Shares& shares, const F& base, const F& first) const {
    Scratch<F> starts = scratch<F>(shares.count());
    powers(starts.data(), starts.size(), pow(base, shares.spacing()), first);
    return starts;
  }

 private:
  static constexpr std::size_t host_run = 2048, short_run = 16;

  // A scan's shares must be consecutive. On a device they are short, so that a warp uses up the lines that it touches
  // while they are in the cache. A lone host thread takes everything in one pass, for half the steps.
  std::size_t scan_length(std::size_t size, std::size_t width) const {
    if (on_device || width != 1) return short_run;
    return backend_.workers().threads() == 1 ? std::max<std::size_t>(size, 1) : host_run;
  }

  const B& backend_;
};

template <class A, class B>
bool overlap(const A& a, const B& b) {
  const auto first = reinterpret_cast<std::uintptr_t>(a.data()), second = reinterpret_cast<std::uintptr_t>(b.data());
  return std::max(first, second) <
         std::min(first + a.size() * sizeof(*a.data()), second + b.size() * sizeof(*b.data()));
}

/// Threads would race over an output that is shifted against its input.
template <class Out, class In>
void require_aligned(const Out& out, const In& in, const char* operation) {
  const bool same = static_cast<const void*>(out.data()) == in.data() && sizeof(*out.data()) == sizeof(*in.data());
  if (!same && overlap(out, in))
    throw InputError(fmt::format("the output of {} overlaps an input without being the same array", operation));
}

template <class Out, class... In>
void require_operands(const char* operation, const Out& out, const In&... in) {
  (require_same_size(out.size(), in.size(), operation), ...);
  (require_aligned(out, in, operation), ...);
}

template <class T, BasicBackend B, class Function, class... In>
void run_map(const char* operation, const B& backend, SpanOf<B, T> out, const Function& function, const In&... in) {
  require_operands(operation, out, in...);
  const VectorRunner<B> runner{backend};
  const auto with_inputs = [&](const auto&... inputs) {
    runner.template output<T>(out, [&](T* to) {
      runner.run(out.size(), MapJob<Function, T, ElementOf<In>...>{function, to, {inputs.data()...}});
    });
  };
  with_inputs(runner.template input<ElementOf<In>>(in)...);
}

/// Scans `width` interleaved sequences, and returns their totals.
template <class F, BasicBackend B, class Step>
auto run_scan(const char* operation, const B& backend, SpanOf<B, F> out, SpanOf<B, const F> in, std::size_t width,
              const Step& step, ScanForm form) {
  require_operands(operation, out, in);
  const VectorRunner<B> runner{backend};
  const auto input = runner.template input<F>(in);
  typename VectorRunner<B>::template Scratch<F> totals;
  runner.template output<F>(out, [&](F* to) { totals = runner.scan(to, input.data(), in.size(), width, step, form); });
  return totals;
}

template <class F, BasicBackend B, class Step>
F run_fold(const B& backend, SpanOf<B, const F> in, const Step& step) {
  if (in.size() == 0) return Step::start();
  const VectorRunner<B> runner{backend};
  return runner.template fold<F>(runner.template input<F>(in).data(), in.size(), step);
}

}  // namespace grothkit::detail
