#!/usr/bin/env bash
# Runs a script with Node.js, or skips.
if ! command -v node >/dev/null; then
  echo "SKIPPED: this needs Node.js"
  exit 77
fi
exec node "$@"
