# shellcheck shell=bash disable=SC2034  # The benchmarks use these variables.
# What the benchmarks of whole jobs share. The script that sources this defines `usage` first, and is
# left with its PATTERN in $1.
export LC_ALL=C

root=$(dirname "${BASH_SOURCE[0]}")/..
program=$root/build/dualgraph
second=''
public_folder=''
limit=120

common_usage() {
  cat << 'END'
A time is the best of three runs, or of one if that takes over 10 seconds.
  -p PROGRAM  the program to time (default: build/dualgraph)
  -c PROGRAM  a second one, such as an earlier release; a - marks a job that it refuses
  -l SECONDS  the time limit of a run (default: 120)
  -e FOLDER   holds, at any depth, the files that are not shipped; without it their rows are skipped
END
}

# Prints the path of a file, or fails.
find_file() {
  find -L "$root/tests/data" ${public_folder:+"$public_folder"} \
    \( -name "$1" -o -name "$1.npz" \) -print -quit | grep .
}

# Usage: best_seconds PROGRAM WORD...
best_seconds() {
  local words=("$@" --json) best=$limit start status
  [[ $("$1" build --help) != *--threads* ]] || words+=(--threads 1)
  for _ in 1 2 3; do
    start=$EPOCHREALTIME
    status=0
    timeout --foreground "$limit" "${words[@]}" > "$scratch/summary" 2> /dev/null || status=$?
    if ((status != 0)); then
      ((status == 124)) && echo ">$limit" || echo -
      return
    fi
    best=$(awk "BEGIN { t = $EPOCHREALTIME - $start; printf \"%.2f\", t < $best ? t : $best }")
    ((${best%.*} < 10)) || break
  done
  echo "$best"
}

# Usage: benchmark_rows PATTERN ROW...; calls the script's `benchmark` with each matching row's words.
benchmark_rows() {
  local row fields
  for row in "${@:2}"; do
    if grep -qE -- "$1" <<< "$row"; then
      read -ra fields <<< "$row"
      benchmark "${fields[@]}"
    fi
  done
}

while getopts p:c:l:e:h option; do
  case $option in
    p) program=$OPTARG ;;
    c) second=$OPTARG ;;
    l) limit=$OPTARG ;;
    e) public_folder=$OPTARG ;;
    h) usage && common_usage && exit 0 ;;
    *) usage >&2 && common_usage >&2 && exit 2 ;;
  esac
done
shift $((OPTIND - 1))

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
