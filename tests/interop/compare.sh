#!/usr/bin/env bash
# Usage: compare.sh NPM_PREFIX GROTHKIT
set -euo pipefail
export SNARKJS=$1/node_modules/.bin/snarkjs GROTHKIT=$2 RUNS=1
if ! command -v node >/dev/null || [[ ! -x $SNARKJS ]] || ! type -P time >/dev/null; then
  echo "SKIPPED: snarkjs or GNU time is not installed; tests/run.sh installs them"
  exit 77
fi
table=$(examples/compare_provers.sh dense 4)
echo "$table"
grep -qE ' 1\.00 .* grothkit' <<<"$table"
grep -qE '[0-9]  snarkjs$' <<<"$table"
# A program that proves nothing gets no time.
! SNARKJS=none examples/compare_provers.sh dense 4 "$(type -P true)"
