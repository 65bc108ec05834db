#!/usr/bin/env bash
# Runs the steps of examples/quickstart.sh that follow the build, with the GPU hidden or present, and checks where they prove.
# Usage: quickstart.sh PROGRAM_FOLDER cpu|cuda
set -euo pipefail
if [[ $2 == cpu ]]; then
  export CUDA_VISIBLE_DEVICES=-1
elif ! "$1/grothkit" bench ntt --backend cuda --log-size 0 >/dev/null 2>&1; then
  echo "SKIPPED: this needs a CUDA device"
  exit 77
fi
output=$(mktemp)
trap 'rm -f "$output"' EXIT
sed -n '/^circuit=/,$p' examples/quickstart.sh | bash tests/packaging/run_steps.sh "$1" 2>&1 | tee "$output"
[[ $(grep -cx valid "$output") == 2 ]]
grep -q "^backend: $2 " "$output"
# This reason means that no GPU was looked for, which a machine with none can detect too.
if grep "would take longer" "$output"; then exit 1; fi
