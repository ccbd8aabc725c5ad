# shellcheck shell=bash
# What the tests of whole jobs share.

fail() {
  echo "FAILED: $1" >&2
  exit 1
}

# Usage: await DESCRIPTION COMMAND...; waits for await_seconds, if that is set.
await() {
  local deadline=$((SECONDS + ${await_seconds:-300}))
  until "${@:2}"; do
    ((SECONDS < deadline)) || fail "gave up waiting for $1"
    sleep 0.1
  done
}

# Usage: expect_no_difference H5DIFF_ARGUMENT...
expect_no_difference() {
  local differences
  # h5diff only remarks on datasets of different shapes, and exits with 0.
  if ! differences=$(h5diff -c "$@") || [[ -n $differences ]]; then
    fail "h5diff $*: ${differences:0:500}"
  fi
}
