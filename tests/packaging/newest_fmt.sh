#!/usr/bin/env bash
# Compiles the library's headers, and runs a prover, with the fmt that is installed under $GROTHKIT_NEWEST_FMT.
# Usage: newest_fmt.sh COMPILER FOLDER, where the folder has all_headers.hpp.
set -euo pipefail
if [[ -z ${GROTHKIT_NEWEST_FMT:-} ]]; then
  echo "SKIPPED: set GROTHKIT_NEWEST_FMT to the prefix of another fmt"
  exit 77
fi
[[ -e $GROTHKIT_NEWEST_FMT/include/fmt/format.h ]]
grep -vE 'grothkit/(cuda|cluster/mpi)' "$2/all_headers.hpp" >"$2/host_headers.hpp"
"$1" -std=c++20 -Wall -Wextra -Werror -DFMT_HEADER_ONLY -Iinclude -isystem "$GROTHKIT_NEWEST_FMT/include" \
  -include "$2/host_headers.hpp" examples/prove_circom.cpp -o "$2/newest_fmt"
"$2/newest_fmt" examples/circuits/mixed/circuit.zkey examples/circuits/mixed/witness.wtns | grep pi_a
