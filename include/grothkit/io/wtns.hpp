#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <grothkit/core/workers.hpp>
#include <grothkit/io/detail/container.hpp>
#include <memory>
#include <ranges>
#include <span>
#include <vector>

namespace grothkit {

/// Reads a circom witness, into pinned memory if the allocator is a `PinnedAllocator`.
template <Prime F, class Allocator = std::allocator<F>>
std::vector<F, Allocator> read_wtns(const InputFile& file, const Workers& workers = Workers{1},
                                    const Allocator& allocator = {}) {
  const detail::Container container{file, FileKind::wtns};
  detail::Section header = container.section(1, "header");
  container.require_scalar_field<F>(header.read_prime());
  const std::size_t count = header.read<std::uint32_t>();
  const detail::Section body = container.section(2, "values");
  body.require_exactly(count, sizeof(F), "values");

  std::vector<F, Allocator> values(count, allocator);
  workers.for_ranges(count, 8192, [&](std::size_t begin, std::size_t end) {
    file.read(body.offset() + begin * sizeof(F), std::as_writable_bytes(std::span{values}.subspan(begin, end - begin)));
    for (std::size_t i = begin; i < end; ++i) {
      if (!values[i].is_canonical()) file.fail(fmt::format("value {} is not below the field's prime", i));
      values[i] = F::from_int_unchecked(values[i].montgomery());  // the file holds plain integers
    }
  });
  return values;
}

/// Writes a value for every wire, such as `Witness::unpack` gives. The caller commits the file.
template <std::ranges::sized_range Values, Prime F = std::ranges::range_value_t<Values>>
void write_wtns(OutputFile& file, const Values& witness) {
  const std::size_t count = std::ranges::size(witness);
  detail::ContainerWriter out{file, "wtns", 2, 2};
  out.begin_section(1, 8 + sizeof(F));
  out.put_prime<F>();
  out.put(out.count(count, "values"));
  out.begin_section(2, count * sizeof(F));
  for (const F& value : witness) out.put(value.to_int());
}

}  // namespace grothkit
