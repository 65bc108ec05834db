#pragma once

// A backend written from nothing: the members that `ProverBackend` asks for, each in its plainest form.

#include <algorithm>
#include <cstddef>
#include <grothkit/grothkit.hpp>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

class Textbook {
 public:
  // Memory. This backend's is the host's, so its spans are `std::span` and a stream has nothing to move.

  template <class T>
  using Buffer = std::vector<T>;
  template <class T>
  using Span = std::span<T>;
  template <class T>
  using HostArray = std::vector<T>;

  template <class T>
  struct Stream {
    Stream(const Textbook& /*backend*/, std::size_t /*capacity*/) {}
    static Span<const T> next(std::span<const T> chunk) { return chunk; }
  };

  template <class T>
  static Buffer<T> allocate(std::size_t size) {
    return Buffer<T>(size);
  }

  template <class T>
  static HostArray<T> allocate_host(std::size_t size) {
    return HostArray<T>(size);
  }

  template <class T>
  static void upload_async(std::span<const T> from, Span<T> to) {
    std::ranges::copy(from, to.begin());
  }

  template <class T>
  static void download(Span<const T> from, std::span<T> to) {
    std::ranges::copy(from, to.begin());
  }

  template <class T, class Produce>
  static void fill(Span<T> to, Produce&& produce) {
    produce(std::size_t{0}, to);
  }

  template <class T>
  static void zero(Span<T> values) {
    std::ranges::fill(values, T{});
  }

  static std::optional<std::size_t> available_memory() { return std::nullopt; }
  static void synchronize() {}
  static grothkit::Timeline* timeline() { return nullptr; }
  const grothkit::Workers& workers() const { return workers_; }

  // Witnesses and matrices. The views know the packed forms.

  template <grothkit::Prime F>
  static void gather(const grothkit::GatherJob<F>& job) {
    for (std::size_t i = 0; i < job.count; ++i) job.run(i);
  }

  template <grothkit::Prime F>
  static void evaluate(const grothkit::MatrixView<F>& matrix, const grothkit::WitnessView<F>& witness, Span<F> out) {
    for (std::size_t row = 0; row < out.size(); ++row) out[row] = matrix.row_times(row, witness);
  }

  // Polynomials.

  template <grothkit::Prime F>
  static void multiply(Span<F> out, Span<const F> a, Span<const F> b) {
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = a[i] * b[i];
  }

  template <grothkit::Prime F>
  static void multiply_subtract(Span<F> a, Span<const F> b, Span<const F> c) {
    for (std::size_t i = 0; i < a.size(); ++i) a[i] = a[i] * b[i] - c[i];
  }

  template <grothkit::Prime F>
  static void subtract_reversed(Span<F> out, Span<const F> a, Span<const F> b, const F& factor) {
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = (a[i] - b[i]) * factor;
    reverse_bits(out);
  }

  template <grothkit::Prime F>
  static void transform(const grothkit::Domain<F>& domain, Span<F> values, grothkit::NttDirection direction,
                        grothkit::NttOrder order) {
    const bool forward = direction == grothkit::NttDirection::forward;
    for (std::size_t first = 0; first < values.size(); first += domain.size()) {
      const Span<F> array = values.subspan(first, domain.size());
      if (order == grothkit::NttOrder::reversed_to_natural) reverse_bits(array);
      if (forward) scale(array, F::one(), domain.shift());
      evaluate_at_powers(array, forward ? domain.root() : domain.root().inverse());
      if (!forward) scale(array, domain.inverse_size(), domain.inverse_shift());
      if (order == grothkit::NttOrder::natural_to_reversed) reverse_bits(array);
    }
  }

  // Sums. A backend that queues its work returns at once, and waits in `get`.

  template <grothkit::Group G>
  struct Sums {
    std::vector<grothkit::Point<G>> members;
    grothkit::Point<G> get(std::size_t member = 0) const { return members.at(member); }
  };

  template <grothkit::Prime F, grothkit::Group... G>
  static std::tuple<Sums<G>...> start_msm(Span<const F> scalars, const grothkit::MsmOptions& options,
                                          Span<const grothkit::Affine<G>>... bases) {
    return {sums(scalars, options.batch, bases)...};
  }

 private:
  template <class F>
  static void reverse_bits(Span<F> values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::size_t reversed = 0;
      for (std::size_t bit = 1; bit < values.size(); bit *= 2) reversed = 2 * reversed + ((i & bit) != 0 ? 1 : 0);
      if (i < reversed) std::swap(values[i], values[reversed]);
    }
  }

  /// Multiplies values[i] by factor * ratio^i.
  template <class F>
  static void scale(Span<F> values, F factor, const F& ratio) {
    for (F& value : values) value *= std::exchange(factor, factor * ratio);
  }

  template <class F>
  static void evaluate_at_powers(Span<F> values, const F& root) {
    reverse_bits(values);
    for (std::size_t half = 1; half < values.size(); half *= 2) {
      const F step = pow(root, values.size() / (2 * half));
      for (std::size_t first = 0; first < values.size(); first += 2 * half) {
        scale(values.subspan(first + half, half), F::one(), step);
        for (std::size_t i = first; i < first + half; ++i)
          values[i] += std::exchange(values[i + half], values[i] - values[i + half]);
      }
    }
  }

  template <class F, class G>
  static Sums<G> sums(Span<const F> scalars, std::size_t batch, Span<const grothkit::Affine<G>> bases) {
    Sums<G> result{std::vector<grothkit::Point<G>>(batch)};
    for (std::size_t i = 0; i < scalars.size(); ++i)
      result.members[i / bases.size()] += grothkit::Point<G>{bases[i % bases.size()]} * scalars[i];
    return result;
  }

  grothkit::Workers workers_{1};
};
