#!/usr/bin/env bash
# Usage: tools/kill_and_resume.sh RUNS NETWORK [BUILD OPTION...]
# Each run kills every rank of a build with SIGKILL, twice, and resumes it at other numbers of
# ranks. The second kill of every other run waits for the output to be begun. All runs must end in
# the datasets of a direct build. Needs h5diff and h5ls.
set -euo pipefail
program=$(dirname "${BASH_SOURCE[0]}")/../build/dualgraph
runs=$1
shift
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
launch=(mpirun --quiet --oversubscribe --bind-to none --mca mpi_yield_when_idle 1 --mca pml ob1 -n)
job=("$program" build "$@" --quiet -o "$folder/graph.h5" --checkpoint "$folder/saved"
  --checkpoint-interval 0.01)
RANDOM=1

# Waits until the job, whose id is $1, has ended or a file matches $2.
await_file() {
  while kill -0 "$1" 2>/dev/null && ! compgen -G "$2" >/dev/null; do
    sleep 0.002
  done
}

# Kills a job up to $2 ms after a file matches $1.
start_and_kill() {
  "${launch[@]}" $((1 + RANDOM % 4)) "${job[@]}" &>/dev/null &
  local launcher=$! ranks
  await_file "$launcher" "$1"
  sleep "$((RANDOM % $2))e-3"
  mapfile -t ranks < <(ps -o pid= --ppid "$launcher" | tr -d ' ')
  kill -KILL "${ranks[@]}" 2>/dev/null || true
  wait "$launcher" || true
  if [[ -e $folder/graph.h5 ]]; then
    check_output
  fi
}

check_output() {
  local dataset differences
  for dataset in $(h5ls -r "$folder/direct.h5" | awk '/^.(regions|edges).* Dataset .[1-9]/ { print $1 }'); do
    # h5diff only remarks on datasets of different shapes, and exits with 0.
    if ! differences=$(h5diff -c "$folder/direct.h5" "$folder/graph.h5" "$dataset") ||
      [[ -n $differences ]]; then
      echo "$dataset differs from that of the direct build: ${differences:0:500}" >&2
      exit 1
    fi
  done
  rm "$folder/graph.h5"
}

start=$(date +%s%3N)
"$program" build "$@" --quiet -o "$folder/direct.h5" >/dev/null
milliseconds=$(($(date +%s%3N) - start))
for ((run = 1; run <= runs; ++run)); do
  start_and_kill "$folder/saved/*" $((milliseconds / 2 + 1))
  if ((run % 2 == 0)); then
    start_and_kill "$folder/*.part" $((milliseconds / 20 + 1))
  else
    start_and_kill "$folder/saved/*" $((milliseconds / 2 + 200))
  fi
  echo "run $run: $(find "$folder" -name '*.part' | wc -l) unfinished outputs"
  "${launch[@]}" $((1 + RANDOM % 4)) "${job[@]}" >/dev/null
  check_output
  [[ $(find "$folder" -type f) == "$folder/direct.h5" ]]
done
echo "all $runs runs gave the datasets of the direct build"
