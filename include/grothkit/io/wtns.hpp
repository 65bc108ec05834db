#pragma once

// circom's .wtns files, which hold a value for every wire.

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <grothkit/core/host_memory.hpp>
#include <grothkit/core/workers.hpp>
#include <grothkit/io/detail/container.hpp>
#include <grothkit/msm/options.hpp>
#include <grothkit/r1cs/witness.hpp>
#include <memory>
#include <ranges>
#include <span>
#include <vector>

namespace grothkit {

namespace detail {

/// The values of an open file, as the plain integers that it holds.
template <Prime F>
class WtnsValues {
  using Int = typename F::Int;

 public:
  explicit WtnsValues(const InputFile& file) : file_(file) {
    const Container container{file, FileKind::wtns};
    Section header = container.section(1, "header");
    container.require_scalar_field<F>(header.read_prime());
    count_ = header.read<std::uint32_t>();
    const Section body = container.section(2, "values");
    body.require_exactly(count_, sizeof(Int), "values");
    start_ = body.offset();
  }

  std::size_t size() const noexcept { return count_; }
  static F convert(const F& plain) { return F::from_int_unchecked(plain.montgomery()); }

  void operator()(std::size_t first, std::span<F> out) const {
    if constexpr (sizeof(F) == sizeof(Int)) {
      file_.read(start_ + first * sizeof(F), std::as_writable_bytes(out));
    } else {  // the file has whole limbs; a number too large for an element becomes p, which is refused below
      std::vector<Int> numbers(out.size());
      file_.read(start_ + first * sizeof(Int), std::as_writable_bytes(std::span{numbers}));
      for (std::size_t i = 0; i < out.size(); ++i)
        out[i] = F::from_montgomery_unchecked(numbers[i] < F::modulus ? numbers[i] : F::modulus);
    }
    for (std::size_t i = 0; i < out.size(); ++i) {
      if (!out[i].is_canonical()) file_.fail(fmt::format("value {} is not below the field's prime", first + i));
    }
  }

 private:
  InputFile file_;
  std::size_t count_ = 0, start_ = 0;
};

}  // namespace detail

/// The number of values. Throws `InputError` unless the file is a whole witness over F.
template <Prime F>
std::size_t wtns_size(const InputFile& file) {
  return detail::WtnsValues<F>{file}.size();
}

/// Reads a circom witness into an array of its size.
template <Prime F>
void read_wtns_into(const InputFile& file, std::span<F> values, const Workers& workers = Workers{1}) {
  const detail::WtnsValues<F> source{file};
  if (source.size() != values.size()) file.fail(fmt::format("it has {} values, not {}", source.size(), values.size()));
  workers.for_ranges(values.size(), 8192, [&](std::size_t begin, std::size_t end) {
    source(begin, values.subspan(begin, end - begin));
    for (std::size_t i = begin; i < end; ++i) values[i] = source.convert(values[i]);
  });
}

/// Reads a witness into a new vector, which is pinned if the allocator is a `PinnedAllocator`.
template <Prime F, class Allocator = std::allocator<F>>
std::vector<F, Allocator> read_wtns(const InputFile& file, const Workers& workers = Workers{1},
                                    const Allocator& allocator = {}) {
  std::vector<F, Allocator> values = detail::large_vector<F>(wtns_size<F>(file), workers, allocator);
  read_wtns_into<F>(file, values, workers);
  return values;
}

/// Whether a sample of the file's values is nearly all 0 or 1. Packing gains nothing on other witnesses.
template <Prime F>
bool is_mostly_bits_wtns(const InputFile& file) {
  const detail::WtnsValues<F> source{file};
  const detail::ScalarSample sample{source.size()};
  const auto value = [&](std::size_t k) {
    F plain;
    source(k * sample.stride, std::span{&plain, 1});
    return source.convert(plain);
  };
  return sample.is_mostly_bits(value);
}

/// Reads a witness packed, and never holds it unpacked. The file does not say how many values are public; its key does.
template <Prime F>
Witness<F> read_packed_wtns(const InputFile& file, std::size_t public_count, const Workers& workers = Workers{1}) {
  const detail::WtnsValues<F> source{file};
  return Witness<F>::pack(source.size(), public_count, workers, source, F::from_montgomery_unchecked({{1}}),
                          source.convert);
}

/// Writes a value for every wire, such as `Witness::unpack` gives. The caller commits the file, which only its
/// owner can read.
template <std::ranges::sized_range Values, Prime F = std::ranges::range_value_t<Values>>
void write_wtns(OutputFile& file, const Values& witness) {
  const std::size_t count = std::ranges::size(witness);
  file.declare(OutputKind::witness);
  detail::ContainerWriter out{file, "wtns", 2, 2};
  out.begin_section(1, 8 + sizeof(typename F::Int));
  out.put_prime<F>();
  out.put(out.count(count, "values"));
  out.begin_section(2, count * sizeof(typename F::Int));
  for (const F& value : witness) out.put(value.to_int());
}

}  // namespace grothkit
