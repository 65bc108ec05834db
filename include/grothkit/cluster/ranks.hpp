#pragma once

// How the processes of one job exchange results and errors, whatever carries their bytes.

#include <fmt/format.h>

#include <concepts>
#include <cstddef>
#include <cstring>
#include <exception>
#include <functional>
#include <grothkit/core/error.hpp>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace grothkit {

/// The processes that work together: this one alone, or those of `mpi_ranks`. Every rank must make the same calls in
/// the same order, one at a time. An exception in a call on one rank is thrown on all, so none waits for ever.
class Ranks {
 public:
  /// Gives each rank the bytes of all, by rank.
  using Exchange = std::function<std::vector<std::string>(const std::string& own)>;

  Ranks() : Ranks(0, 1, [](const std::string& own) { return std::vector{own}; }) {}
  Ranks(std::size_t index, std::size_t size, Exchange exchange)
      : index_(index), size_(size), exchange_(std::move(exchange)) {
    if (index >= size) throw InputError(fmt::format("{} ranks have no rank {}", size, index));
  }

  std::size_t index() const noexcept { return index_; }
  std::size_t size() const noexcept { return size_; }

  /// Runs `make()`, which returns a vector, and gives each rank the vectors of all, by rank. A rank where it throws
  /// gets its own exception; the others get the first such, as the nearest of the library's types, with that rank
  /// named.
  template <std::invocable Make, class T = typename std::invoke_result_t<Make&>::value_type>
    requires std::is_trivially_copyable_v<T>
  std::vector<std::vector<T>> gather(Make make) const {
    std::string own(1, fine);
    std::exception_ptr error;
    try {
      const std::vector<T> values = make();
      if (!values.empty()) own.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
    } catch (...) {
      error = std::current_exception();
      own = describe(error);
    }
    const std::vector<std::string> messages = exchange_(own);
    if (error) std::rethrow_exception(error);
    std::vector<std::vector<T>> all;
    for (const std::string& message : messages) {
      if (message.at(0) != fine) raise(message[0], fmt::format("rank {}: {}", all.size(), message.substr(1)));
      std::vector<T>& values = all.emplace_back((message.size() - 1) / sizeof(T));
      if (!values.empty()) std::memcpy(static_cast<void*>(values.data()), &message[1], values.size() * sizeof(T));
    }
    return all;
  }

  /// For steps of your own that can fail on some ranks only, such as opening a file.
  template <std::invocable Work>
  void together(Work work) const {
    gather([&] {
      work();
      return std::vector<char>{};
    });
  }

 private:
  enum Kind : char { fine, input, unsatisfied, resource, device, other };

  static std::string describe(const std::exception_ptr& error) {
    const auto text = [](Kind kind, const char* message) { return static_cast<char>(kind) + std::string{message}; };
    try {
      std::rethrow_exception(error);
    } catch (const InputError& cause) {
      return text(input, cause.what());
    } catch (const UnsatisfiedError& cause) {
      return text(unsatisfied, cause.what());
    } catch (const ResourceError& cause) {
      return text(resource, cause.what());
    } catch (const DeviceError& cause) {
      return text(device, cause.what());
    } catch (const std::exception& cause) {
      return text(other, cause.what());
    } catch (...) {
      return text(other, "something that is not a std::exception was thrown");
    }
  }

  [[noreturn]] static void raise(char kind, const std::string& message) {
    if (kind == input) throw InputError(message);
    if (kind == unsatisfied) throw UnsatisfiedError(message);
    if (kind == resource) throw ResourceError(message);
    if (kind == device) throw DeviceError(message);
    throw Error(message);
  }

  std::size_t index_, size_;
  Exchange exchange_;
};

}  // namespace grothkit
