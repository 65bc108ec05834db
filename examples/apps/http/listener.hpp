#pragma once

// The service's listening socket.

#include <fmt/format.h>
#include <unistd.h>

#include <boost/asio/basic_socket_acceptor.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <grothkit/core/error.hpp>
#include <grothkit/core/text.hpp>
#include <string>

namespace apps {

/// A socket bound to ADDRESS:PORT or unix:PATH.
class Listener {
 public:
  using Acceptor = boost::asio::basic_socket_acceptor<boost::asio::generic::stream_protocol>;

  Listener(boost::asio::io_context& context, const std::string& address, bool has_token) try : acceptor_(context) {
    address.starts_with("unix:") ? bind_path(context, address.substr(5)) : bind_port(address, has_token);
    acceptor_.listen();
  } catch (const boost::system::system_error& error) {
    throw grothkit::InputError(
        fmt::format("cannot listen on {}: {}", grothkit::printable(address), error.code().message()));
  }

  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  ~Listener() { close(); }

  /// Removes the socket's file too.
  void close() noexcept {
    boost::system::error_code ignored;
    (void)acceptor_.close(ignored);
    if (!path_.empty()) ::unlink(path_.c_str());
    path_.clear();
  }

  Acceptor& acceptor() { return acceptor_; }
  const std::string& path() const { return path_; }  ///< empty for a port
  const std::string& name() const { return name_; }

 private:
  void bind_port(const std::string& address, bool has_token) {
    namespace ip = boost::asio::ip;
    const std::size_t colon = address.rfind(':');
    std::string host = address.substr(0, colon);
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    boost::system::error_code not_numeric;
    const ip::address number = ip::make_address(host == "localhost" ? "127.0.0.1" : host, not_numeric);
    std::uint16_t port = 0;
    const char* const end = address.data() + address.size();
    const auto parsed = std::from_chars(address.data() + colon + 1, end, port);
    if (colon == std::string::npos || not_numeric || parsed.ec != std::errc{} || parsed.ptr != end)
      throw grothkit::InputError(
          fmt::format("--listen takes a numeric ADDRESS:PORT or unix:PATH, not \"{}\"", grothkit::printable(address)));
    if (!number.is_loopback() && !has_token)
      throw grothkit::InputError(fmt::format("{} is not a loopback address, so the service needs --token-file", host));
    ip::tcp::endpoint endpoint{number, port};
    acceptor_.open(endpoint.protocol());
    acceptor_.set_option(Acceptor::reuse_address{true});
    acceptor_.set_option(ip::tcp::no_delay{true});  // accepted sockets inherit it
    acceptor_.bind(endpoint);
    const auto bound = acceptor_.local_endpoint();
    std::memcpy(endpoint.data(), bound.data(), bound.size());
    name_ = fmt::format("http://{}:{}", number.is_v6() ? '[' + number.to_string() + ']' : number.to_string(),
                        endpoint.port());
  }

  void bind_path(boost::asio::io_context& context, const std::string& path) {
    using Local = boost::asio::local::stream_protocol;
    if (path.empty()) throw grothkit::InputError("--listen needs a path after unix:");
    const Local::endpoint endpoint{path};
    if (std::error_code ignored; std::filesystem::is_socket(path, ignored)) {
      // A socket that nobody listens on was left by a service that was killed.
      boost::system::error_code error;
      (void)Local::socket{context}.connect(endpoint, error);
      if (error == boost::asio::error::connection_refused) std::filesystem::remove(path, ignored);
    }
    acceptor_.open(endpoint.protocol());
    acceptor_.bind(endpoint);
    path_ = path;
    name_ = "unix:" + grothkit::printable(path);
  }

  Acceptor acceptor_;
  std::string name_, path_;
};

}  // namespace apps
