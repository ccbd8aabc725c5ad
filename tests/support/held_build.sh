# shellcheck shell=bash
# Holds a build in mid-search, so that a signal finds it there even if it takes under a second.

# Usage: write_holding_program PROGRAM CHECKPOINT
# Writes ./holding, whose ranks list themselves and stop before they start, if they begin CHECKPOINT.
write_holding_program() {
  held_checkpoint=$2
  : > held-ranks
  cat > holding << END
#!/bin/bash
checkpoint=${2@Q}
if [[ \$* == *"\$checkpoint"* && ! -e \$checkpoint ]]; then
  echo \$\$ >> held-ranks
  kill -STOP \$\$
fi
exec ${1@Q} "\$@"
END
  chmod +x holding
}

# Usage: signal_held_ranks SIGNAL [TURN]; with TURN, one of several ranks is left out, by rotation.
signal_held_ranks() {
  local ranks
  mapfile -t ranks < held-ranks
  if (($# > 1 && ${#ranks[@]} > 1)); then
    unset "ranks[$2 % ${#ranks[@]}]"
  fi
  kill -s "$1" "${ranks[@]}" || fail "a rank ended before it could be held"
}

# The headings of parts without regions stay far below this size.
has_saved_regions() {
  [[ -d $held_checkpoint && -n $(find "$held_checkpoint" -name '*.checkpoint' -size +100k) ]]
}

# Usage: hold_in_mid_search [CONDITION]
# Lets the ranks run in short turns until they have saved some regions, and leaves them stopped.
# One rank sits out each turn, so a job of several cannot end within one, however long it lasts.
# shellcheck disable=SC2120  # CONDITION is optional.
hold_in_mid_search() {
  local turn=0 deadline=$((SECONDS + 300))
  await "a rank to start" test -s held-ranks
  until has_saved_regions && "${1:-true}"; do
    ((SECONDS < deadline)) || fail "gave up waiting for saved regions"
    signal_held_ranks CONT $((turn++))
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
