#!/usr/bin/env bash
# The progress line appears on a terminal, is erased at the end, and stays out of a redirected standard error.
set -euo pipefail
command -v script >/dev/null || {
  echo "skipped: script, of util-linux, is needed to make a terminal"
  exit 77
}
export grothkit=$1 sample=$PWD/tests/data/bn254/multiplier SHELL=$BASH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
touch screen redirected

fail() {
  echo "$1" >&2
  cat -v screen redirected >&2
  exit 1
}

frames() { grep -aoE '[0-9]\.[0-9] s +read witness' screen | wc -l; }

# The witness is held back until the line has been drawn a few times, so the machine's speed does not matter.
prove_slowly() {
  {
    until (($(frames) >= 5 || SECONDS > 120)); do sleep 0.1; done
    cat "$sample/witness.wtns"
  } | "$grothkit" prove "$sample/circuit.zkey" /dev/stdin "$1.json" "$1.public.json" --backend cpu
}
export -f frames prove_slowly

prove_slowly quiet 2>redirected &
status=0
script --quiet --return --command 'prove_slowly shown' /dev/null </dev/null >screen || status=$?
wait $! || status=$?

((status == 0)) || fail "proving ended with status $status"
(($(frames) >= 5)) || fail "the terminal did not show the stage"
[[ $(<screen) == *$'\r\033[K' ]] || fail "the line was not erased"
[[ ! -s redirected ]] || fail "a redirected standard error was written to"
"$grothkit" verify "$sample/verification_key.json" shown.public.json shown.json

# Work that has no span is named too. The benchmark waits to open its output, a pipe that is read only once that shows.
mkfifo dense-2.r1cs
: >screen
{
  until grep -aq 'bench files' screen || ((SECONDS > 240)); do sleep 0.1; done
  timeout 60 cat dense-2.r1cs >/dev/null
} &
# shellcheck disable=SC2016
script --quiet --return --command '"$grothkit" bench files --log-size 2 .' /dev/null </dev/null >screen
wait $!
grep -aqE '[0-9] s +bench files' screen || fail "the terminal did not name the benchmark"
