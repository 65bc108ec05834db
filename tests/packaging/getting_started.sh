#!/usr/bin/env bash
# Runs the shell blocks of docs/getting-started.md. Usage: getting_started.sh PROGRAM_FOLDER NPM_PREFIX
set -euo pipefail
compiler=$2/node_modules/circom2/cli.js
if ! command -v node >/dev/null || [[ ! -e $compiler ]]; then
  echo "SKIPPED: circom is not installed under $2; tests/run.sh installs it"
  exit 77
fi
{
  printf 'circom() { node --no-warnings %q "$@"; }\n' "$compiler"
  # A benchmark's powers of tau stand in for the ones that the reader downloads.
  sed -n '/^```sh$/,/^```$/{/^```/!p}' docs/getting-started.md |
    sed '/^grothkit setup/i grothkit bench ceremony --log-size 3 --runs 1 --save . && mv dense-3.ptau pot.ptau'
} | bash tests/packaging/run_steps.sh "$1"
