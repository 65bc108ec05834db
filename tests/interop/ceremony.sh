#!/usr/bin/env bash
# Usage: ceremony.sh NPM_PREFIX GROTHKIT
set -euo pipefail
if ! command -v node >/dev/null || [[ ! -d $1/node_modules/snarkjs ]]; then
  echo "SKIPPED: snarkjs is not installed under $1; tests/run.sh installs it"
  exit 77
fi
NODE_PATH=$1/node_modules exec node tests/interop/ceremony.cjs "$2"
