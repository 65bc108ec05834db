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

# Reads the terminal's output until $1 frames have matched the pattern $2.
await_frames() {
  local seen=0 frame
  while ((seen < $1)) && read -r -t 120 -d $'\r' frame; do
    if [[ $frame =~ $2 ]]; then ((++seen)); fi
  done
}

# Each witness is a pipe that is fed only once the line has been drawn a few times, so the machine's speed does not
# matter.
mkfifo quiet.wtns shown.wtns
prove_slowly() { "$grothkit" prove "$sample/circuit.zkey" "$1.wtns" "$1.json" "$1.public.json" --backend cpu; }
export -f prove_slowly

prove_slowly quiet 2>redirected &
status=0
script --quiet --return --command 'prove_slowly shown' /dev/null </dev/null | tee screen | {
  await_frames 5 '[0-9]\.[0-9] s +read witness'
  for name in quiet shown; do timeout 60 cp "$sample/witness.wtns" $name.wtns; done
  cat >/dev/null
} || status=$?
wait $! || status=$?

((status == 0)) || fail "proving ended with status $status"
(($(frames) >= 5)) || fail "the terminal did not show the stage"
[[ $(<screen) == *$'\r\033[K' ]] || fail "the line was not erased"
[[ ! -s redirected ]] || fail "a redirected standard error was written to"
"$grothkit" verify "$sample/verification_key.json" shown.public.json shown.json

# Work that has no span is named too. The benchmark waits to open its output, a pipe that is read only once that shows.
mkfifo dense-2.r1cs
# shellcheck disable=SC2016
script --quiet --return --command '"$grothkit" bench files --log-size 2 .' /dev/null </dev/null | tee screen | {
  await_frames 1 'bench files'
  timeout 60 cat dense-2.r1cs >/dev/null
  cat >/dev/null
}
grep -aqE '[0-9] s +bench files' screen || fail "the terminal did not name the benchmark"
