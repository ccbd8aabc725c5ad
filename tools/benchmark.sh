#!/usr/bin/env bash
set -euo pipefail
export LC_ALL=C

root=$(dirname "${BASH_SOURCE[0]}")/..
folder=''
public_folder=''
acas_file=''
programs=("$root/build/dualgraph")
reference_seconds=''
threads=1
most_runs=3
prefers_shards=false
readonly short_round_seconds=10

usage() {
  cat << 'END'
Usage: tools/benchmark.sh [OPTION...] [PATTERN]
Times the rows of tools/benchmark.tsv, whole process, beside a second program or --method reference.
  -p PROGRAM  the program to time (default: build/dualgraph)
  -c PROGRAM  a second one, such as an earlier release, which must count the same regions and edges
  -r SECONDS  time for the reference method in each row; 0 leaves it out (default: 30, or 0 with -c)
  -n RUNS     take the best of so many runs, unless a row needs over 10 seconds (default: 3)
  -s          time only a shard of the slowest rows
  -t THREADS  for a program that has --threads (default: 1)
  -e FOLDER   holds, at any depth, the files that are not shipped; without it their rows are skipped
  -x FILE     one of those: ACASXU_run2a_1_2_batch_2000.onnx
  -a          all the networks in tests/data/bench, rather than the rows
  -d FOLDER   all the networks, as .npz, in another folder
  PATTERN     an extended regular expression that picks rows by "NAME BOX"
A shard's seconds are those of its search alone, and an estimate's are those that it predicts.
A ~ marks a rate from a run that was stopped at the time limit.
END
}

fail() {
  echo "benchmark.sh: $1" >&2
  exit 2
}

calculate() {
  awk "BEGIN { printf \"$1\", ($2) }"
}

holds() {
  awk "BEGIN { exit !($1) }"
}

has_threads() {
  [[ $("$1" build --help) == *--threads* ]]
}

# Prints the rows of the table, or rows for every network in the folder.
list_rows() {
  local network name box
  if [[ -z $folder ]]; then
    grep -v '^#' "$root/tools/benchmark.tsv" | tail -n +2
    return
  fi
  for network in "$folder"/*.npz; do
    name=$(basename "$network" .npz)
    for box in $([[ $name == random-* ]] && echo -1:1 || echo none 0:1); do
      printf '%s\t%s\tfile\t-\t-\t-\n' "$name" "$box"
    done
  done
}

# Prints the path of a file that is not shipped, or fails.
find_public() {
  if [[ $1 == ACASXU_run2a_1_2_* && -n $acas_file ]]; then
    echo "$acas_file"
  else
    [[ -n $public_folder ]] && find -L "$public_folder" -name "$1" -print -quit | grep .
  fi
}

# Sets `job` to the program's arguments for the current row. Fails if a public file is missing.
prepare_job() {
  local path
  if [[ $file != - ]]; then
    path=$(find_public "$file") || return 1
  elif [[ -n $folder ]]; then
    path=$folder/$name.npz
  else
    path=$(find "$root/tests/data" -name "$name.npz" -print -quit)
  fi
  case $run in
    file) job=(build "$path" -o "$scratch/graph.h5") ;;
    count) job=(build "$path" --count-only) ;;
    shard) job=(build "$path" --count-only --shard "$part") ;;
    estimate) job=(estimate "$path" --population "$part") ;;
    *) fail "$name: there is no kind of run '$run'" ;;
  esac
  if [[ $domain == *.vnnlib ]]; then
    path=$(find_public "$domain") || return 1
    job+=(--domain "$path")
  elif [[ $domain != none ]]; then
    job+=(--box "$domain")
  fi
}

# Usage: measure SECONDS PROGRAM OPTION...; 0 seconds is no limit. Runs `job`, and sets `seconds`,
# `mebibytes`, `regions` and `edges`. Status 124 means out of time.
measure() {
  local team=() start status=0
  if has_threads "$2"; then
    team=(--threads "$threads")
  fi
  start=$EPOCHREALTIME
  /usr/bin/time -q -f %M -o "$scratch/kibibytes" timeout --foreground "$1" \
    "$2" "${job[@]}" "${@:3}" "${team[@]}" --json > "$scratch/summary" 2> "$scratch/log" || status=$?
  seconds=$(calculate %.6f "$EPOCHREALTIME - $start")
  rm -f "$scratch"/graph.h5*
  if ((status != 0)); then
    ((status == 124)) || echo "$2 failed on $name $box: $(tail -n 1 "$scratch/log")" >&2
    return "$status"
  fi
  mebibytes=$(($(< "$scratch/kibibytes") / 1024))
  regions=$(calculate %.0f "$(from_summary regions)")
  edges=$(calculate %.0f "$(from_summary edges)")
  case $run in
    # Each shard first lists the prefixes of all shards, which a whole build never does.
    shard) seconds=$(from_summary search 4) ;;
    estimate) seconds=$(from_summary core_seconds) ;;
  esac
}

# Usage: from_summary KEY [INDENTATION], which is 2 for the keys at the top level.
from_summary() {
  sed -nE "s/^ {${2:-2}}\"$1\": *([-+.e0-9]+).*/\1/p" "$scratch/summary"
}

# Runs the programs in turn, so that a drift in the machine's speed meets both. Sets each one's
# `best` seconds, `counts` and `memory`.
time_programs() {
  local round index start
  best=()
  for ((round = 0; round < most_runs; ++round)); do
    start=$SECONDS
    for index in "${!programs[@]}"; do
      measure 0 "${programs[index]}" || return 1
      if ((round == 0)) || holds "$seconds < ${best[index]}"; then
        best[index]=$seconds
      fi
      counts[index]="$regions $edges"
      memory[index]=$mebibytes
    done
    ((SECONDS - start <= short_round_seconds)) || break
  done
}

own_columns() {
  printf ' %10s %11s %10s %10s %5s' "$@"
}

second_columns() {
  printf ' | %10s %7s %5s %-9s' "$@"
}

reference_columns() {
  printf ' | %8s %10s %5s %8s' "$@"
}

row_label() {
  printf '%-24s %-13s %-12s' "$@"
}

# Prints the second program's columns. Fails if it found another graph.
compare_programs() {
  local ratio verdict=''
  ratio=$(calculate %.2f "${best[1]} / ${best[0]}")
  if [[ $run != estimate && ${counts[0]} != "${counts[1]}" ]]; then
    verdict=DIFFERENT
    disagreements+=("$name $box: regions and edges are ${counts[0]}, but ${counts[1]} by ${programs[1]}")
  elif [[ $speed_up != - ]] && holds "$ratio < $speed_up"; then
    verdict=short
  fi
  second_columns "$(calculate %.3f "${best[1]}")" "$ratio" "$speed_up" "$verdict"
  [[ $verdict != DIFFERENT ]]
}

# Usage: compare_with_reference RATE. Prints the reference method's columns.
compare_with_reference() {
  local rate status=0
  measure "$reference_seconds" "${programs[0]}" --method reference || status=$?
  if ((status == 0)); then
    rate=$(calculate %.1f "$regions / $seconds")
    reference_columns "$(calculate %.2f "$seconds")" "$rate" "$mebibytes" \
      "$(calculate %.0f "$1 / $rate")"
  elif ((status != 124)); then
    reference_columns failed
    return 1
  elif rate=$(grep -oE '[0-9,]+/s' "$scratch/log" | tail -n 1 | tr -dc 0-9) &&
    [[ $rate =~ [1-9] ]]; then
    reference_columns ">$reference_seconds" "~$rate" - "~$(calculate %.0f "$1 / $rate")"
  else
    reference_columns ">$reference_seconds" - - -
  fi
}

# Prints the current row, without ending the line.
benchmark() {
  local rate status=0
  if $prefers_shards && [[ $part == */* ]]; then
    run=shard
  fi
  row_label "$name" "$box" "$run$([[ $run != shard ]] || echo " $part")"
  if ! prepare_job; then
    printf ' skipped: its files are not shipped; see -e'
    return 0
  elif ! time_programs; then
    printf ' FAILED'
    return 1
  fi
  read -r regions edges <<< "${counts[0]}"
  rate=$(calculate %.0f "$regions / ${best[0]}")
  own_columns "$regions" "$edges" "$(calculate %.3f "${best[0]}")" "$rate" "${memory[0]}"
  if ((${#programs[@]} > 1)); then
    compare_programs || status=1
  fi
  if ((reference_seconds > 0)) && [[ $run == file || $run == count ]]; then
    compare_with_reference "$rate" || status=1
  fi
  return "$status"
}

print_heading() {
  row_label network box run
  own_columns regions edges seconds regions/s MiB
  if ((${#programs[@]} > 1)); then
    second_columns 'second, s' ratio asked
  fi
  if ((reference_seconds > 0)); then
    reference_columns 'ref., s' regions/s MiB speed-up
  fi
  echo
}

while getopts p:c:r:n:st:e:x:ad:h option; do
  case $option in
    p) programs[0]=$OPTARG ;;
    c) programs[1]=$OPTARG ;;
    r) reference_seconds=$OPTARG ;;
    n) most_runs=$OPTARG ;;
    s) prefers_shards=true ;;
    t) threads=$OPTARG ;;
    e) public_folder=$OPTARG ;;
    x) acas_file=$OPTARG ;;
    a) folder=${folder:-$root/tests/data/bench} ;;
    d) folder=$OPTARG ;;
    h) usage && exit 0 ;;
    *) usage >&2 && exit 2 ;;
  esac
done
shift $((OPTIND - 1))
(($# <= 1)) || fail "give the options first, then at most one pattern"
pattern=${1:-.}
reference_seconds=${reference_seconds:-$((${#programs[@]} > 1 ? 0 : 30))}
[[ $reference_seconds =~ ^(0|[1-9][0-9]*)$ ]] || fail "-r takes a whole number of seconds"
[[ $most_runs =~ ^[1-9][0-9]*$ ]] || fail "-n takes a number of runs, from 1"
[[ -x ${programs[0]} ]] || fail "there is no program ${programs[0]}: run tools/build.sh"
[[ -x ${programs[-1]} ]] || fail "there is no program ${programs[-1]}"
[[ $threads == 1 ]] || has_threads "${programs[0]}" || fail "${programs[0]} has no --threads"
[[ -z $public_folder || -d $public_folder ]] || fail "there is no folder $public_folder"
if [[ -n $folder ]]; then
  networks=("$folder"/*.npz)
  [[ -f ${networks[0]} ]] || fail "there is no .npz file in $folder"
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mapfile -t rows < <(list_rows)
disagreements=()
matches=0
result=0
for row in "${rows[@]}"; do
  IFS=$'\t' read -r name domain run speed_up part file <<< "$row"
  # A box with bounds for each input is too long to show.
  box=${domain/*,*/own}
  if grep -qE -- "$pattern" <<< "$name $box"; then
    ((matches++ > 0)) || print_heading
    benchmark || result=1
    echo
  fi
done
((matches > 0)) || fail "no row matches '$pattern'"
for disagreement in "${disagreements[@]}"; do
  echo "benchmark.sh: THE PROGRAMS DISAGREE on $disagreement" >&2
done
exit "$result"
