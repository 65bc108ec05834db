#pragma once

// The C interfaces take no options, so the drop-in libraries read theirs from the environment.

#include <fmt/format.h>

#include <charconv>
#include <cstdlib>
#include <exception>
#include <new>
#include <optional>
#include <string>
#include <string_view>

#include "../common/backend.hpp"
#include "../common/parse_size.hpp"

namespace drop_in {

struct Settings {
  apps::BackendArguments backend;
  std::optional<std::size_t> memory_budget;

  /// Throws `InputError` for a value that means nothing. That includes an empty one, which an unset shell variable
  /// leaves, and which would otherwise lift a budget or choose another card.
  static Settings from_environment() {
    const auto read = [](const char* name, const char* expected, auto parse) -> decltype(parse("")) {
      const char* const text = std::getenv(name);
      if (text == nullptr) return std::nullopt;
      if (const auto value = parse(text)) return value;
      throw grothkit::InputError(fmt::format("{} must be {}{}", name, expected, *text == '\0' ? ", not empty" : ""));
    };
    const auto number = [](int least, int most) {
      return [=](std::string_view text) {
        int value = -1;
        const bool whole =
            std::from_chars(text.data(), text.data() + text.size(), value).ptr == text.data() + text.size();
        return whole && value >= least && value <= most ? std::optional{value} : std::nullopt;
      };
    };
    const auto kind = [](std::string_view text) -> std::optional<std::string_view> {
      for (const std::string_view known : {"auto", "cpu", "cuda"}) {
        if (text == known) return known;
      }
      return std::nullopt;
    };
    return {{.kind = std::string{read("GROTHKIT_BACKEND", "auto, cpu or cuda", kind).value_or("auto")},
             .device = read("GROTHKIT_DEVICE", "a number from 0 to 1023", number(0, 1023)),
             .threads = static_cast<unsigned>(
                 read("GROTHKIT_THREADS", "a number from 1 to 4096", number(1, 4096)).value_or(0))},
            read("GROTHKIT_MEMORY_BUDGET", apps::size_examples, apps::parse_size)};
  }
};

/// Returns `work()`, or else `fail(message)`, so that no exception crosses a C interface.
template <class Work, class Fail>
auto guarded(Work work, Fail fail) noexcept {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return fail("out of host memory");
  } catch (const std::exception& error) {
    return fail(error.what());
  } catch (...) {
    return fail("an unknown error");
  }
}

template <class T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr) throw grothkit::InputError(fmt::format("{} is a null pointer", name));
  return pointer;
}

}  // namespace drop_in
