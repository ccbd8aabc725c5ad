#!/usr/bin/env bash
# Usage: tests/slurm/slurm_test.sh [PROGRAM [TEST...]]
# Submits the scripts of jobs/ to a private Slurm, and compares their results with direct runs.
# Needs root, and `tools/setup.sh python slurm`.
set -euo pipefail

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
program=$(realpath -m "${1:-$root/build/dualgraph}")
# shellcheck source=tests/slurm/cluster.sh
source "$root/tests/slurm/cluster.sh"
# shellcheck source=tests/support/checks.sh
source "$root/tests/support/checks.sh"
# shellcheck source=tests/support/held_build.sh
source "$root/tests/support/held_build.sh"

skip() {
  echo "SKIPPED: the Slurm test needs $1"
  exit 0
}

finish() {
  local status=$?
  if ((status != 0)); then
    find "$scratch" -name '*.log' -exec tail -v -n 15 {} + >&2
  fi
  stop_cluster
  rm -rf "$scratch"
}

submit() {
  "$copy/jobs/submit.sh" "$@"
}

# Usage: field JOB NAME
field() {
  scontrol show job "$1" | sed -n "s/.* $2=\([^ ]*\).*/\1/p"
}

# Usage: expect JOB NAME VALUE
expect() {
  [[ $(field "$1" "$2") == "$3" ]] || fail "job $1 has $2=$(field "$1" "$2"), not $3"
}

has_ended() {
  [[ ! $(field "$1" JobState) =~ PENDING|CONFIGURING|RUNNING|COMPLETING ]]
}

# Usage: expect_end JOB STATE
expect_end() {
  await "the end of job $1" has_ended "$1"
  expect "$1" JobState "$2"
}

# Usage: expect_refusal WORDS ARGUMENT...
expect_refusal() {
  local message status=0
  message=$(submit "${@:2}" 2>&1) || status=$?
  [[ $status == 2 && $message == *"$1"* ]] || fail "expected '$1', but got $status: $message"
}

# Usage: expect_same FILE FILE OBJECT...
expect_same() {
  local object
  for object in "${@:3}"; do
    expect_no_difference "$1" "$2" "$object"
  done
}

expect_same_graph() {
  expect_same "$1" "$2" /regions/nsv /edges/pairs /edges/neuron
}

has_left_node() {
  [[ ! $(field "$1" JobState) =~ RUNNING|COMPLETING ]]
}

has_no_step() {
  ! compgen -G "$cluster/spool/stepd.slurm.pmix.*" > /dev/null
}

# Usage: write_holding_site SITE_FILE PROGRAM CHECKPOINT
write_holding_site() {
  write_holding_program "$2" "$3"
  printf 'program=%q\n' "$PWD/holding" > "$1"
}

# Usage: interrupt JOB; sends what Slurm sends before the time limit.
interrupt() {
  hold_in_mid_search
  scancel --batch --signal=USR1 "$1"
  await "the warning to reach every rank of job $1" is_pending_in_held_ranks USR1
  signal_held_ranks CONT
  await "job $1 to stop" has_left_node "$1"
  expect "$1" JobState PENDING
  # The next run's step has the same number, and needs this one's socket.
  await "the step of job $1 to end" has_no_step
  # Slurm would hold it for two minutes, and refuses a start in the second of the last run's end.
  scontrol update JobId="$1" StartTime=now+2
}

expect_resumed() {
  expect "$1" Restarts 1
  grep -q 'resuming with [1-9]' "dualgraph-$1.log" || fail "job $1 did not resume its saved work"
}

test_one_job_and_its_analyses() {
  local build analyses data=(--train "$odd.npz" --test "$odd.npz")
  /usr/bin/python3 -c 'import sys, numpy
random = numpy.random.default_rng(0)
numpy.savez(sys.argv[1], x=random.random((200, 196)), y=random.integers(10, size=200))' "$odd.npz"
  build=$(submit --ntasks=2 run build "${small[@]}" -o "$odd one.h5")
  analyses=$(submit --ntasks=2 --dependency="afterok:$build" analyses "$odd one.h5" "$odd" "${data[@]}")
  "$program" generalization small.h5 "${data[@]}" -o generalization.h5 --quiet > /dev/null
  expect_end "$build" COMPLETED
  expect_same_graph small.h5 "$odd one.h5"
  expect_end "$analyses" COMPLETED
  expect_same generalization.h5 "$odd/generalization.h5" /test /roc
  grep -q '"checked_regions"' "$odd/verify.json" || fail "verify left no result"
  grep -q '"data_pairs"' "$odd/audit.json" || fail "audit left no result on the data"
}

test_more_shards_than_array_tasks() {
  local -x DUALGRAPH_SITE="$odd site.sh"
  local merge job=(shards 5 "${small[0]}" "$odd merged.h5" "${small[@]:1}")
  echo 'max_array_tasks=3 partition=other scratch=.' > "$DUALGRAPH_SITE"
  merge=$(submit --merge-ntasks=2 "${job[@]}")
  expect_end "$merge" COMPLETED
  expect "$merge" NumTasks 2
  expect "$merge" Partition other
  expect_same_graph small.h5 "$odd merged.h5"

  expect_refusal 'earlier submission' "${job[@]}"
  expect_refusal 'same arguments' --resume "${job[@]}" --edges none
  rm "$odd merged.h5" "$odd merged.h5.shards/4-of-5.h5"
  touch before
  expect_end "$(submit --resume "${job[@]}")" COMPLETED
  expect_same_graph small.h5 "$odd merged.h5"
  [[ before -nt "$odd merged.h5.shards/1-of-5.h5" ]] || fail "a finished shard was built again"
}

test_sweep() {
  local -x DUALGRAPH_SITE=sweep.sh
  local array task options=(--samples 30 --points 50 --boundary exact)
  printf '2,1\r\n# deeper\r\n2, 5, 5, 1\r\n\r\n2,5,2,5,1' > list.txt
  echo 'architectures=list.txt max_array_tasks=2' > "$DUALGRAPH_SITE"
  array=$(submit sweep "$odd sweep" "${options[@]}")
  "$program" expressivity --widths 2,5,2,5,1 "${options[@]}" -o study.h5 --quiet > /dev/null
  for task in 0 1; do
    expect_end "${array}_$task" COMPLETED
  done
  expect_same study.h5 "$odd sweep/2-5-2-5-1.h5" /parameters /wasserstein /spread
  [[ -f "$odd sweep/2-5-5-1.h5" ]] || fail "an architecture was left out"
}

test_requeue() {
  local -x DUALGRAPH_SITE=requeue.sh
  local job
  write_holding_site "$DUALGRAPH_SITE" "$program" "$odd resumed.h5.checkpoint"
  # As from a requeued array task, by a user with defaults of their own.
  job=$(SLURM_JOB_ID=901 SLURM_ARRAY_JOB_ID=900 SLURM_ARRAY_TASK_ID=1 SLURM_RESTART_COUNT=100 \
    SLURM_MEM_PER_CPU=1 SLURM_MEM_PER_NODE=1 SLURM_CPU_BIND=mask_cpu:0x8000 \
    SQUEUE_PARTITION=other SQUEUE_STATES=PD SBATCH_NO_REQUEUE=1 SBATCH_ARRAY_INX=0-1 \
    submit --ntasks=2 resumable "${large[0]}" "$odd resumed.h5" "${large[@]:1}")
  interrupt "$job"
  expect_end "$job" COMPLETED
  expect_resumed "$job"
  expect_same_graph large.h5 "$odd resumed.h5"
}

test_requeue_of_one_array_task_under_mpirun() {
  local -x DUALGRAPH_SITE=mpirun.sh
  local merge array
  write_holding_site "$DUALGRAPH_SITE" "$program" array.h5.shards/1-of-2.h5.checkpoint
  echo 'launcher=(mpirun --bind-to none)' >> "$DUALGRAPH_SITE"
  merge=$(submit --ntasks=2 shards 2 "${large[0]}" array.h5 "${large[@]:1}" 2> submitted)
  array=$(tr -dc 0-9 < submitted)
  interrupt "${array}_1"
  expect_end "$merge" COMPLETED
  expect "${array}_0" Restarts 0
  expect_resumed "${array}_1"
  expect_same_graph large.h5 array.h5
}

test_cancelled_job_stays_cancelled() {
  local -x DUALGRAPH_SITE=cancelled.sh
  local job
  write_holding_site "$DUALGRAPH_SITE" "$program" cancelled.h5.checkpoint
  job=$(submit resumable "${large[0]}" cancelled.h5 "${large[@]:1}")
  hold_in_mid_search
  # Slurm lets stopped ranks go on before it terminates them.
  scancel "$job"
  await "job $job to stop" has_left_node "$job"
  expect "$job" JobState CANCELLED
}

test_dead_rank_ends_the_job() {
  local -x DUALGRAPH_SITE=dying.sh
  local job
  # shellcheck disable=SC2016  # Each rank expands it.
  printf '%s\n' '#!/bin/bash' '((SLURM_PROCID == 0)) || exit 9' 'exec sleep 1000' > dying
  chmod +x dying
  echo 'program=./dying launcher=(srun --mpi=none)' > "$DUALGRAPH_SITE"
  job=$(submit --ntasks=2 run info)
  expect_end "$job" FAILED
}

# Usage: stand_in NAME CODE
stand_in() {
  mkdir -p stand-ins
  printf '%s\n' '#!/bin/bash' "$2" > "stand-ins/$1"
  chmod +x "stand-ins/$1"
}

# Usage: expect_requeues CALLS SQUEUE_CODE [SRUN_CODE]
# Runs job 7 outside Slurm, with the variables of the array task that submitted it.
expect_requeues() {
  local status=0
  : > calls
  rm -f asked
  stand_in squeue "$2"
  stand_in srun "${3:-}"$'\nexit 3'
  stand_in scontrol 'echo "$*" >> calls'
  stand_in sleep :
  PATH=$PWD/stand-ins:$PATH SLURM_JOB_ID=7 SLURM_ARRAY_JOB_ID=5 SLURM_ARRAY_TASK_ID=1 \
    bash jobs/resumable.sbatch jobs '' network.npz graph.h5 2> stand-ins.log || status=$?
  [[ $status == 3 && $(< calls) == "$1" ]] || fail "with squeue as '$2': $status, '$(< calls)'"
}

# shellcheck disable=SC2016  # The stand-ins expand these.
test_unanswered_squeue_is_no_cancellation() {
  local first_time='[[ -e asked ]] || { touch asked; exit 1; }'
  expect_requeues 'requeue 7' "$first_time; echo RUNNING"
  expect_requeues '' "$first_time; echo COMPLETING"
  expect_requeues 'requeue 7' 'exit 0'
  expect_requeues '' 'exit 1' 'kill -TERM $PPID'
}

test_shard_with_a_checkpoint_is_unfinished() {
  mkdir -p unsynced/0-of-1.h5.checkpoint
  touch unsynced/0-of-1.h5 unsynced/0-of-1.h5.checkpoint/log.checkpoint
  stand_in srun 'touch rebuilt; rm unsynced/*/log.checkpoint'
  PATH=$PWD/stand-ins:$PATH SLURM_ARRAY_TASK_ID=0 bash jobs/shards.sbatch jobs '' 1 1 network unsynced
  [[ -e rebuilt ]] || fail "a shard that may not have reached the disk was kept"
}

test_failed_launch_is_no_success() {
  local output
  mkdir begun.h5.checkpoint
  touch begun.h5.checkpoint/log.checkpoint
  stand_in srun 'exit 0'
  for output in fresh.h5 begun.h5; do
    ! PATH=$PWD/stand-ins:$PATH SLURM_JOB_ID=7 bash jobs/resumable.sbatch jobs '' network "$output" \
      2> stand-ins.log || fail "a job that never started $output succeeded"
    grep -q 'did not run' stand-ins.log || fail "the failure of $output has another cause"
  done
}

test_bad_input() {
  local job merge
  expect_refusal 'no kind of job' --ntasks 2 run info small.h5
  expect_refusal 'number of shards' shards 0 "${small[0]}" bad.h5
  expect_refusal 'number of shards' shards 10001 "${small[0]}" bad.h5
  expect_refusal 'operands before' resumable "${small[0]}" -o bad.h5
  expect_refusal 'refuses the merge' --merge-partition=absent shards 2 "${small[0]}" bad.h5
  job=$(submit resumable absent.npz bad.h5)
  merge=$(submit shards 1 absent.npz bad.h5)
  expect_end "$job" FAILED
  expect "$job" ExitCode 2:0
  expect_end "$merge" CANCELLED
}

((EUID == 0)) || skip root
PATH=$PATH:/usr/sbin
for tool in munged mungekey slurmctld slurmd sbatch h5diff ss; do
  command -v "$tool" > /dev/null || skip "$tool: run tools/setup.sh slurm"
done
[[ -x $program ]] || fail "there is no program $program: run tools/build.sh"

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
unset DUALGRAPH_SITE
# Not under TMPDIR: a socket's path must be short, and munged checks the folders above it.
scratch=$(mktemp -d /tmp/dualgraph-slurm.XXXXXX)
trap finish EXIT
start_cluster "$scratch"

# shellcheck disable=SC2016  # All of this must reach the program as it is.
odd='a b,%j "c" '\''$HOME `d` *'
copy="$scratch/$odd"
mkdir -p "$copy/build"
cp -r "$root/jobs" "$copy"
ln -s "$program" "$copy/build/dualgraph"
cd "$copy"
cp "$root/tests/data/bench/fashion-196-7-7-10.npz" "$odd network.npz"
small=("$odd network.npz" --box 0:1)
large=("$root/tests/data/bench/emnist-196-11-11-15.npz" --box 0:1)
"$program" build "${small[@]}" -o small.h5 --quiet > /dev/null
"$program" build "${large[@]}" -o large.h5 --quiet > /dev/null

tests=("${@:2}")
((${#tests[@]} > 0)) || mapfile -t tests < <(compgen -A function test_)
for test in "${tests[@]}"; do
  "$test"
  echo "passed: $test ($SECONDS s)"
done
