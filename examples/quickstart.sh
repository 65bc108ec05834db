#!/usr/bin/env bash
# Installs what is missing, builds the grothkit command, then proves and verifies a circom circuit and a small
# Filecoin job.
# Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."
source cmake/dependencies.sh

need_build_packages
# The service and Filecoin are not worth replacing an older Boost unasked.
if has_header boost/url.hpp || ! has_header boost/version.hpp; then need_boost; fi
install_missing
# Each of the two large units takes the compiler about 3 GiB.
large_units=$(($(nproc) <= 4 && $(awk '/^MemTotal/ { print $2 }' /proc/meminfo) >= 7 * 1024 * 1024))
configure -DGROTHKIT_BUILD_TESTS=OFF -DGROTHKIT_LARGE_UNITS=$large_units "$@"
build --target grothkit_cli

# Naming a device sends even so small a proof to the GPU, which shows that it works. With none, the CPU proves it.
circuit=examples/circuits/mixed
trap '(($? != 3)) || echo "If the GPU is busy, full or too old, prove with --backend cpu." >&2' EXIT
(
  set -x
  build/bin/grothkit prove $circuit/circuit.zkey $circuit/witness.wtns build/proof.json build/public.json --device 0
  build/bin/grothkit verify $circuit/verification_key.json build/public.json build/proof.json
)

# A WindowPoSt over two 2 KiB sectors, with test parameters that are made once.
if ! reason=$(build/bin/grothkit filecoin sample window-2KiB build/window.json 2>&1); then
  echo "No Filecoin proof: ${reason#error: }" >&2
  [[ $reason == *"this build has no Filecoin"* ]]
  exit
fi
(
  set -x
  [[ -n $(compgen -G 'build/test-params/*.params') ]] || build/bin/grothkit filecoin setup window-2KiB build/test-params
  build/bin/grothkit filecoin prove build/window.json build/window.proof --params build/test-params --test-parameters
  build/bin/grothkit filecoin verify build/window.json build/window.proof --params build/test-params --test-parameters
)
