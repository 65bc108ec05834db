#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."
source cmake/dependencies.sh

need_build_packages
need_test_packages
install_missing
configure -DGROTHKIT_BUILD_TESTS=ON "$@"

snarkjs=snarkjs@0.7.6
if [[ ! -d build/snarkjs/node_modules/snarkjs ]] &&
  ! npm install --prefix build/snarkjs --ignore-scripts --no-audit --no-fund $snarkjs; then
  echo "Could not install the npm package $snarkjs into build/snarkjs, so the test against it cannot run." >&2
  [[ -z ${CI:-} ]] || exit 1
fi

grpc=(@grpc/grpc-js@1.14.7 @grpc/proto-loader@0.8.1)
if [[ ! -d build/grpc-js/node_modules/@grpc/grpc-js ]] &&
  ! npm install --prefix build/grpc-js --ignore-scripts --no-audit --no-fund "${grpc[@]}"; then
  echo "Could not install the npm packages ${grpc[*]} into build/grpc-js, so the tests of grothkit-cuzk cannot run." >&2
  [[ -z ${CI:-} ]] || exit 1
fi

build
ctest --test-dir build --parallel "$(nproc)" --output-on-failure
