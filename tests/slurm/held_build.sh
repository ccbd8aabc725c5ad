# shellcheck shell=bash
# Holds a build in mid-search, so that a signal finds it there even if it takes under a second.

# Usage: write_holding_site SITE_FILE PROGRAM CHECKPOINT
# Under this site file, the ranks that begin CHECKPOINT list themselves and stop before they start.
write_holding_site() {
  held_checkpoint=$3
  : > held-ranks
  cat > holding << END
#!/bin/bash
checkpoint=${3@Q}
if [[ \$* == *"\$checkpoint"* && ! -e \$checkpoint ]]; then
  echo \$\$ >> held-ranks
  kill -STOP \$\$
fi
exec ${2@Q} "\$@"
END
  chmod +x holding
  printf 'program=%q\n' "$PWD/holding" > "$1"
}

# Usage: signal_held_ranks SIGNAL
signal_held_ranks() {
  local ranks
  mapfile -t ranks < held-ranks
  kill -s "$1" "${ranks[@]}" || fail "a rank ended before it could be held"
}

# The headings of parts without regions stay far below this size.
has_saved_regions() {
  [[ -d $held_checkpoint && -n $(find "$held_checkpoint" -name '*.checkpoint' -size +100k) ]]
}

# Lets the ranks run in short turns until they have saved some regions, and leaves them stopped.
hold_in_mid_search() {
  local deadline=$((SECONDS + 300))
  await "a rank to start" test -s held-ranks
  until has_saved_regions; do
    ((SECONDS < deadline)) || fail "gave up waiting for saved regions"
    signal_held_ranks CONT
    sleep 0.01
    signal_held_ranks STOP
  done
}

# Usage: is_pending_in_held_ranks SIGNAL
is_pending_in_held_ranks() {
  local rank pending bit=$(($(kill -l "$1") - 1))
  while read -r rank; do
    pending=$(sed -n 's/^ShdPnd:\s*//p' "/proc/$rank/status") || fail "a held rank has ended"
    ((16#$pending >> bit & 1)) || return 1
  done < held-ranks
}
