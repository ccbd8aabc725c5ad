#!/usr/bin/env bash
# Usage: tests/hosts/hosts_test.sh [PROGRAM [TEST...]]
# Runs jobs on three hosts made of network namespaces, and compares their results with those of one
# process. Needs root, and `tools/setup.sh python slurm`.
set -euo pipefail

# The forms of a graph file, each as an option of build and merge; '' is the default form.
forms=('' --compact)

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
program=$(realpath -m "${1:-$root/build/dualgraph}")
data=$root/tests/data
# shellcheck source=tests/hosts/hosts.sh
source "$root/tests/hosts/hosts.sh"
# shellcheck source=tests/support/checks.sh
source "$root/tests/support/checks.sh"
# shellcheck source=tests/support/held_build.sh
source "$root/tests/support/held_build.sh"

skip() {
  [[ ${CI:-} != true ]] || fail "the test on three hosts needs $1"
  echo "SKIPPED: the test on three hosts needs $1"
  exit 0
}

finish() {
  local status=$?
  trap '' HUP INT TERM
  if ((status != 0)); then
    find "$scratch" -maxdepth 1 -name '*.log' -exec tail -v -n 15 {} + >&2
  fi
  # A job that has just begun is not on a host yet.
  [[ -z $job ]] || kill -KILL "$job" 2> /dev/null || true
  stop_hosts
  rm -rf "$scratch"
}

# Usage: alone ARGUMENT...
alone() {
  timeout --foreground --kill-after=10 300 "$program" "$@" --threads 1 > alone.log 2>&1
}

# Usage: start_job PROGRAM ARGUMENT...
start_job() {
  : > host-names
  # shellcheck disable=SC2016  # Each rank expands it.
  exec_on_hosts sh -c 'uname -n >> host-names && exec "$@"' rank "$@" --json \
    > job.json 2> job.log < /dev/null &
  job=$!
}

has_job_ended() {
  ! kill -0 "$job" 2> /dev/null
}

# Sets job_status.
await_job() {
  await "the end of the job" has_job_ended
  job_status=0
  wait "$job" || job_status=$?
  job=
  await "the job's processes to leave every host" hosts_are_idle
}

expect_ranks_on_every_host() {
  local host
  for host in "${hosts[@]}"; do
    (($(grep -cx "host$host" host-names) == ranks_per_host)) ||
      fail "the ranks ran on $(sort host-names | xargs)"
  done
}

# Usage: on_hosts ARGUMENT...
on_hosts() {
  start_job "$program" "$@"
  await_job
  ((job_status == 0)) || fail "status $job_status from: $*"
  expect_ranks_on_every_host
}

# Usage: reported NAME; a whole number in the last job's result.
reported() {
  sed -n "s/^  \"$1\": \([0-9]*\),\?\$/\1/p" job.json
}

# Usage: expect_same_datasets FILE FILE
expect_same_datasets() {
  local empty
  diff <(h5ls -r "$1") <(h5ls -r "$2") >&2 || fail "$1 and $2 differ in their names or shapes"
  # h5diff calls empty datasets not comparable. The root's attributes hold the command line.
  mapfile -t empty < <(h5ls -r "$1" | sed -En 's/^(\S+) +Dataset .*[{ ]0[,}/].*/--exclude-path=\1/p')
  expect_no_difference --exclude-attribute / "${empty[@]}" "$1" "$2"
}

# Usage: choose NETWORK FORM
# Sets problem, form, the graph that one process gives, and the least traffic of a job on that graph.
# A job that only starts and ends sends under 200 kB.
choose() {
  network=$1 form=(${2:+"$2"}) expected=$1$2.h5
  case $network in
    # Some of its edges flip several bits.
    degenerate) problem=("$data/exact/decimals.npz") least_bytes=1 ;;
    medium) problem=("$data/bench/fashion-196-9-9-10.npz" --box 0:1) least_bytes=1000000 ;;
    large) problem=("$data/bench/fashion-196-11-11-10.npz" --box 0:1) least_bytes=5000000 ;;
  esac
  [[ -e $expected ]] || alone build "${problem[@]}" "${form[@]}" -o "$expected" ||
    fail "one process cannot build $expected"
}

# Usage: in_every_form COMMAND NETWORK...
in_every_form() {
  local name option
  for name in "${@:2}"; do
    for option in "${forms[@]}"; do
      rm -rf out
      mkdir out
      choose "$name" "$option"
      "$1"
    done
  done
}

# Usage: expect_traffic COMMAND...
expect_traffic() {
  local host bytes total=0 before=()
  for host in "${hosts[@]}"; do
    before[host]=$(bytes_sent_by "$host")
  done
  "$@"
  for host in "${hosts[@]}"; do
    bytes=$(($(bytes_sent_by "$host") - before[host]))
    ((bytes > 0)) || fail "host $host sent nothing in: $*"
    ((total += bytes))
  done
  ((total >= least_bytes)) || fail "only $total bytes crossed the links in: $*"
}

# How much a small build sends depends on how its ranks share the work, so that is not checked.
compare_build() {
  on_hosts build "${problem[@]}" "${form[@]}" -o out/graph.h5
  expect_same_datasets "$expected" out/graph.h5
}

compare_merge() {
  local shard
  for shard in 0 1; do
    [[ -e $network-$shard.h5 ]] ||
      on_hosts build "${problem[@]}" --shard "$shard/2" -o "$network-$shard.h5"
  done
  expect_traffic on_hosts merge "$network"-{0,1}.h5 "${form[@]}" -o out/graph.h5
  expect_same_datasets "$expected" out/graph.h5
}

# The points follow the first layer's weights, or they would share a few regions. Most labels are
# the network's own, since only correctly classified points are targets.
write_data() {
  /usr/bin/python3 - "${problem[0]}" << 'END'
import sys, numpy
network, random = numpy.load(sys.argv[1]), numpy.random.default_rng(0)
for part in "train", "test":
    x = random.normal(size=(100, len(network["W1"]))) @ network["W1"]
    y = x = x if x.shape[1] == 2 else x.clip(0, 1)
    for layer in "12":
        y = (y @ network["W" + layer].T + network["b" + layer]).clip(0)
    y = y @ network["W3"].T + network["b3"]
    labels = y.argmax(axis=1) if y.shape[1] > 1 else (y[:, 0] > 0).astype(int)
    labels[::5] = random.integers(max(2, y.shape[1]), size=20)
    numpy.savez(f"out/{part}.npz", x=x, y=labels)
END
}

# Usage: compare_analysis COMMAND OPTION...
compare_analysis() {
  write_data
  alone "$1" "$expected" "${@:2}" -o out/alone.h5 || fail "$1 failed in one process"
  expect_traffic on_hosts "$1" "$expected" "${@:2}" -o out/hosts.h5
  expect_same_datasets out/alone.h5 out/hosts.h5
}

# Few targets make long paths.
compare_distance() {
  compare_analysis distance --from out/test.npz --to out/train.npz --to-rows 0-2 --paths
}

compare_generalization() {
  compare_analysis generalization --train out/train.npz --test out/test.npz
}

# Sets saved_regions to what a copy of the checkpoint gives back. A file's size does not tell,
# because a rank may be held halfway through a write.
count_saved_regions() {
  rm -rf copy copy.h5
  cp -r out/saved copy
  alone build "${problem[@]}" "${form[@]}" -o copy.h5 --checkpoint copy --time-limit 0.001 ||
    (($? == 3)) || fail "a copy of the checkpoint cannot be resumed"
  saved_regions=$(sed -n 's/.*resuming with \([0-9]*\) saved regions.*/\1/p' alone.log)
  ((saved_regions > 0))
}

# Usage: ranks_on HOST
ranks_on() {
  processes_on "$1" | grep -Fxf held-ranks
}

# Usage: expect_recovery COMMAND...; COMMAND lists the processes to kill in mid-search.
expect_recovery() {
  local victims ranks resumed left
  local build=(build "${problem[@]}" "${form[@]}" -o out/graph.h5 --checkpoint out/saved
    --checkpoint-interval 0.05)
  write_holding_program "$program" out/saved
  start_job ./holding "${build[@]}"
  hold_in_mid_search count_saved_regions
  expect_ranks_on_every_host

  mapfile -t victims < <("$@")
  mapfile -t ranks < held-ranks
  ((${#victims[@]} >= ranks_per_host)) || fail "$* gives too few processes: ${victims[*]}"
  # The first death may end the others before these signals reach them.
  kill -KILL "${victims[@]}" 2> /dev/null || true
  kill -CONT "${ranks[@]}" 2> /dev/null || true
  await_seconds=60 await_job
  ((job_status != 0)) || fail "the job succeeded without some of its ranks"
  [[ ! -e out/graph.h5 ]] || fail "the killed job left an output"

  expect_traffic on_hosts "${build[@]}"
  resumed=$(reported resumed_regions)
  ((resumed >= saved_regions)) || fail "$saved_regions regions were saved, but $resumed resumed"
  ((saved_regions < $(reported regions))) || fail "the kill came after the search"
  expect_same_datasets "$expected" out/graph.h5
  left=$(find out ! -type d ! -path out/graph.h5)
  [[ -z $left ]] || fail "the resumed job left $left"
}

kill_ranks_of_another_host() {
  expect_recovery ranks_on 3
}

test_build() {
  in_every_form compare_build degenerate medium
}

test_shards_and_merge() {
  in_every_form compare_merge degenerate medium
}

test_distance() {
  in_every_form compare_distance degenerate medium
}

test_generalization() {
  in_every_form compare_generalization degenerate medium
}

test_killed_ranks_of_another_host() {
  in_every_form kill_ranks_of_another_host large
}

# Among them is the rank that holds the checkpoint's lock.
test_killed_ranks_beside_mpirun() {
  choose large "${forms[0]}"
  expect_recovery ranks_on 1
}

# Open MPI's daemon dies too, so nothing on that host reports the deaths.
test_lost_host() {
  choose large "${forms[0]}"
  expect_recovery processes_on 2
}

((EUID == 0)) || skip root
PATH=$PATH:/usr/sbin
for tool in ip h5diff h5ls; do
  command -v "$tool" > /dev/null || skip "$tool: run tools/setup.sh slurm"
done
/usr/bin/python3 -c 'import numpy' 2> /dev/null || skip "NumPy: run tools/setup.sh python"
unshare --net --uts --mount true 2> /dev/null || skip "the right to make namespaces"
[[ -x $program ]] || fail "there is no program $program: run tools/build.sh"

job=
# Not under TMPDIR: the paths of Open MPI's sockets must be short.
scratch=$(mktemp -d /tmp/dualgraph-hosts-XXXXXX)
trap finish EXIT
start_hosts "$scratch"
cd "$scratch"

tests=("${@:2}")
((${#tests[@]} > 0)) || mapfile -t tests < <(compgen -A function test_)
for test in "${tests[@]}"; do
  rm -rf out
  mkdir out
  "$test"
  echo "passed: $test ($SECONDS s)"
done
