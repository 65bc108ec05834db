#!/usr/bin/env bash
# Runs the porep example in a scratch folder. Usage: porep.sh POREP cpu|cuda
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$1" "$2" 16 "$scratch"
status=0
"$1" gpu 16 "$scratch" 2>"$scratch/error" || status=$?
[[ $status == 2 ]]
grep -q 'must be cpu or cuda, not "gpu"' "$scratch/error"
