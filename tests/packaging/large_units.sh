#!/usr/bin/env bash
# The command's files must also compile as the large units that the quick start may use.
# Usage: large_units.sh COMPILER BUILD_FOLDER
set -euo pipefail
cmake -S . -B "$2" -G Ninja -DCMAKE_CXX_COMPILER="$1" -DGROTHKIT_LARGE_UNITS=ON -DGROTHKIT_BUILD_TESTS=OFF \
  -DCMAKE_CUDA_ARCHITECTURES=75 -DGROTHKIT_MPI=OFF >/dev/null
cd "$2"
ninja -t commands grothkit_cli | sed -n '/ -c .*unity_/s/$/ -fsyntax-only/p' >commands.sh
[[ $(wc -l <commands.sh) == 4 ]]
bash -e commands.sh
