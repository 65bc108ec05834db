# Sourced by the project's scripts, from its root: finds or installs what they need, then configures a build.
# shellcheck shell=bash

missing=()

has_header() {
  if command -v "${CXX:-c++}" >/dev/null; then
    printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | "${CXX:-c++}" -E -x c++ - >/dev/null 2>&1
  else
    [[ -e /usr/include/$1 ]]
  fi
}

# need_program PROGRAM PACKAGE and need_header HEADER PACKAGE note the Debian or Ubuntu package of what is absent.
need_program() { command -v "$1" >/dev/null || missing+=("$2"); }
need_header() { has_header "$1" || missing+=("$2"); }

need_build_packages() {
  need_program "${CXX:-c++}" g++
  need_program cmake cmake
  need_program ninja ninja-build
  need_header fmt/format.h libfmt-dev
  need_header nlohmann/json.hpp nlohmann-json3-dev
  need_header CLI/CLI.hpp libcli11-dev
  need_header openssl/evp.h libssl-dev
}

# Boost.URL arrived in 1.81, and its package brings the headers. Debian 12's default Boost is 1.74, which the versioned
# package replaces.
need_boost() {
  if has_header boost/url.hpp && [[ $("${CXX:-c++}" -print-file-name=libboost_url.so 2>/dev/null) == /* ]]; then
    return 0
  elif grep -qsE '^VERSION_CODENAME=bookworm' /etc/os-release; then
    missing+=(libboost-url1.81-dev)
  else
    missing+=(libboost-url-dev)
  fi
}

need_cuzk_packages() {
  need_header grpcpp/grpcpp.h libgrpc++-dev
  need_header google/protobuf/message.h libprotobuf-dev
  need_program protoc protobuf-compiler
  need_program grpc_cpp_plugin protobuf-compiler-grpc
  need_program pkg-config pkg-config
  need_header spdlog/spdlog.h libspdlog-dev
  need_header toml++/toml.h libtomlplusplus-dev
}

need_test_packages() {
  need_cuzk_packages
  has_header catch2/catch_test_macros.hpp || need_header catch2/catch.hpp catch2
  need_boost
  command -v mpicxx >/dev/null && command -v mpirun >/dev/null || missing+=(libopenmpi-dev openmpi-bin)
  need_program node nodejs
  need_program npm npm
  need_program git git
  [[ $(uname -m) != x86_64 ]] || need_program qemu-x86_64 qemu-user
  need_program clang++-19 clang-19
  need_program /usr/bin/time time
}

install_missing() {
  ((${#missing[@]} > 0)) || return 0
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  echo "Installing ${missing[*]}" >&2
  if command -v apt-get >/dev/null && command -v "${apt[0]}" >/dev/null; then
    "${apt[@]}" update || true # one unreachable source need not stop the install
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" && return 0
  fi
  echo "Could not install these Debian or Ubuntu packages: ${missing[*]}" >&2
  echo "As root, run: apt-get install ${missing[*]}" >&2
  exit 1
}

# Configures build/, keeping the generator of an earlier configuration.
configure() {
  local generator=(-G Ninja)
  [[ ! -e build/CMakeCache.txt ]] || generator=()
  cmake -S . -B build "${generator[@]}" "$@"
}

# One compiler for each core, but no more than one for each 2 GiB of memory.
build() {
  local cores memory
  cores=$(nproc)
  memory=$(awk '/^MemTotal/ { print int($2 / 2097152 + 0.5) }' /proc/meminfo)
  cmake --build build --parallel $((memory < 1 ? 1 : memory < cores ? memory : cores)) "$@"
}
