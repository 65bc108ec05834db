#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."
source cmake/dependencies.sh

need_build_packages
need_test_packages
install_missing
configure -DGROTHKIT_BUILD_TESTS=ON -DGROTHKIT_LARGE_UNITS=OFF "$@"

# snarkjs, four versions of the circom compiler, and Solidity's compiler with an EVM.
packages=(snarkjs@0.7.6 circom2@0.2.23 circom-2.1.6@npm:circom2@0.2.16 circom-2.0.8@npm:circom2@0.2.6
  circom-2.0.3@npm:circom2@0.2.0 solc@0.8.30 @ethereumjs/evm@3.1.1)
absent=()
for package in "${packages[@]}"; do
  [[ -d build/snarkjs/node_modules/${package%%@[0-9n]*} ]] || absent+=("$package")
done
if ((${#absent[@]} > 0)) && ! npm install --prefix build/snarkjs --ignore-scripts --no-audit --no-fund "${absent[@]}"; then
  echo "Could not install the npm packages ${absent[*]} into build/snarkjs, so the tests that use them cannot run." >&2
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
