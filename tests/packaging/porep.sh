#!/usr/bin/env bash
# Runs the porep example in a scratch folder. Usage: porep.sh POREP cpu|cuda
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$1" "$2" 16 "$scratch"
