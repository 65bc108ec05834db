#pragma once

// A backend with only the required members, and with memory that the library cannot read as a host array. It takes a
// device's paths through the library with no device, and every default of an optional member.

#include <algorithm>
#include <grothkit/cpu/cpu.hpp>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace test {

class Remote {
 public:
  /// The bytes in this backend's buffers. For one thread.
  struct Meter {
    std::size_t in_use = 0, peak = 0;
  };

  template <class T>
  class Span {
   public:
    Span() = default;
    explicit Span(T* data, std::size_t size) : host_(data, size) {}
    operator Span<const T>() const  // NOLINT(google-explicit-constructor)
      requires(!std::is_const_v<T>)
    {
      return Span<const T>{data(), size()};
    }

    T* data() const { return host_.data(); }
    std::size_t size() const { return host_.size(); }
    Span first(std::size_t count) const { return subspan(0, count); }
    Span subspan(std::size_t offset, std::size_t count) const {
      if (offset + count > size()) throw std::out_of_range("a span is outside its buffer");
      return Span{data() + offset, count};
    }

   private:
    friend Remote;
    std::span<T> host_;
  };

  template <class T>
  class Buffer {
   public:
    Buffer() = default;
    Buffer(const std::shared_ptr<Meter>& meter, std::size_t size) : values_(new std::vector<T>(size), Free{meter}) {
      meter->peak = std::max(meter->peak, meter->in_use += size * sizeof(T));
    }

    T* data() const { return values_ ? values_->data() : nullptr; }
    std::size_t size() const { return values_ ? values_->size() : 0; }
    Span<T> span() { return Span<T>{data(), size()}; }
    Span<const T> span() const { return Span<const T>{data(), size()}; }
    operator Span<T>() { return span(); }              // NOLINT(google-explicit-constructor)
    operator Span<const T>() const { return span(); }  // NOLINT(google-explicit-constructor)

   private:
    struct Free {
      std::shared_ptr<Meter> meter;
      void operator()(std::vector<T>* values) const {
        meter->in_use -= values->size() * sizeof(T);
        delete values;
      }
    };

    std::unique_ptr<std::vector<T>, Free> values_;
  };

  template <class T>
  using HostArray = std::vector<T>;

  /// Has room for two chunks, as a device's stream does.
  template <class T>
  class Stream {
   public:
    Stream(const Remote& backend, std::size_t capacity) : slots_(backend.allocate<T>(2 * capacity)) {}

    Span<const T> next(std::span<const T> chunk) {
      const Span<T> slot = slots_.span().first(slots_.size() / 2).first(chunk.size());
      upload_async<T>(chunk, slot);
      return slot;
    }

   private:
    Buffer<T> slots_;
  };

  const Meter& meter() const { return *meter_; }
  const grothkit::Workers& workers() const { return cpu_.workers(); }
  static grothkit::Timeline* timeline() { return nullptr; }
  static std::optional<std::size_t> available_memory() { return std::nullopt; }
  static void synchronize() {}

  template <class T>
  Buffer<T> allocate(std::size_t size) const {
    return {meter_, size};
  }

  template <class T>
  static HostArray<T> allocate_host(std::size_t size) {
    return HostArray<T>(size);
  }

  template <class T>
  static void upload_async(std::span<const T> from, Span<T> to) {
    std::ranges::copy(from, to.first(from.size()).data());
  }

  template <class T>
  static void download(Span<const T> from, std::span<T> to) {
    std::ranges::copy(from.host_, to.begin());
  }

  /// In short chunks, so that a producer must heed its offset.
  template <class T, class Produce>
  static void fill(Span<T> to, Produce&& produce) {
    for (std::size_t offset = 0; offset < to.size(); offset += 70)
      produce(offset, to.host_.subspan(offset, std::min<std::size_t>(70, to.size() - offset)));
  }

  template <class T>
  static void zero(Span<T> values) {
    std::ranges::fill(values.host_, T{});
  }

  template <class F>
  void gather(const grothkit::GatherJob<F>& job) const {
    cpu_.gather(job);
  }

  template <class F>
  void evaluate(const grothkit::MatrixView<F>& matrix, const grothkit::WitnessView<F>& witness, Span<F> out) const {
    cpu_.evaluate<F>(matrix, witness, out.host_);
  }

  template <class F>
  void transform(const grothkit::Domain<F>& domain, Span<F> values, grothkit::NttDirection direction,
                 grothkit::NttOrder order) const {
    cpu_.transform<F>(domain, values.host_, direction, order);
  }

  template <class F>
  void multiply(Span<F> out, Span<const F> a, Span<const F> b) const {
    cpu_.multiply<F>(out.host_, a.host_, b.host_);
  }

  template <class F>
  void multiply_subtract(Span<F> a, Span<const F> b, Span<const F> c) const {
    cpu_.multiply_subtract<F>(a.host_, b.host_, c.host_);
  }

  template <class F>
  void subtract_reversed(Span<F> out, Span<const F> a, Span<const F> b, const F& factor) const {
    cpu_.subtract_reversed<F>(out.host_, a.host_, b.host_, factor);
  }

  template <grothkit::Prime F, grothkit::Group... G>
  auto start_msm(Span<const F> scalars, const grothkit::MsmOptions& options,
                 Span<const grothkit::Affine<G>>... bases) const {
    return cpu_.start_msm(scalars.host_, options, bases.host_...);
  }

 private:
  grothkit::Cpu cpu_;
  std::shared_ptr<Meter> meter_ = std::make_shared<Meter>();
};

}  // namespace test
