#pragma once

// A listening socket that lets in only the allowed networks.

#include <algorithm>
#include <boost/asio/steady_timer.hpp>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <functional>
#include <string>
#include <utility>

#include "../http/listener.hpp"
#include "settings.hpp"

namespace cuzk {

class Door {
 public:
  using Socket = boost::asio::generic::stream_protocol::socket;

  /// Binds to ADDRESS:PORT or unix://PATH. Clients queue there until `open`.
  Door(boost::asio::io_context& context, const std::string& address, Networks networks)
      : listener_(context, prepared(address), true), networks_(std::move(networks)), pause_(context) {}

  /// As a client would write it.
  std::string name() const {
    return path().empty() ? listener_.name().substr(std::strlen("http://")) : listener_.name();
  }

  /// Empty for a port.
  const std::string& path() const { return listener_.path(); }

  void open(std::function<void(Socket)> serve) {
    serve_ = std::move(serve);
    accept();
  }

  void close() { listener_.close(); }

 private:
  /// Puts a socket's address in the listener's form, and makes its folder: one under /run is gone after a reboot.
  static std::string prepared(const std::string& address) {
    if (!address.starts_with("unix:")) return address;
    const std::filesystem::path path = address.substr(address.starts_with("unix://") ? 7 : 5);
    std::error_code ignored;  // binding will say what is wrong
    std::filesystem::create_directories(path.parent_path(), ignored);
    return "unix:" + path.string();
  }

  void accept() {
    if (!listener_.acceptor().is_open()) return;
    listener_.acceptor().async_accept([this](const boost::system::error_code& error, Socket socket) {
      if (!listener_.acceptor().is_open()) return;
      if (error) {  // with no descriptor left, it would fail again at once
        log(Level::warn, "cannot accept a connection: {}", error.message());
        pause_.expires_after(std::chrono::seconds{1});
        return pause_.async_wait([this](const boost::system::error_code& /*error*/) { accept(); });
      }
      if (admits(socket)) serve_(std::move(socket));
      accept();
    });
  }

  bool admits(const Socket& socket) const {
    if (!path().empty()) return true;  // the file's permissions have decided
    boost::system::error_code gone;
    const Socket::endpoint_type any = socket.remote_endpoint(gone);
    if (gone) return false;
    boost::asio::ip::tcp::endpoint peer;
    std::memcpy(peer.data(), any.data(), std::min(any.size(), peer.capacity()));
    if (networks_.admit(peer.address())) return true;
    log(Level::warn, "turned away {}, which is not in daemon.allowed_networks", peer.address().to_string());
    return false;
  }

  apps::Listener listener_;
  Networks networks_;
  boost::asio::steady_timer pause_;
  std::function<void(Socket)> serve_;
};

}  // namespace cuzk
