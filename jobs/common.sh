# shellcheck shell=bash
# Shared by submit.sh and the batch scripts. Slurm runs a copy of a batch script from its spool, and
# a site may withhold the environment, so each takes this folder and the site file as arguments.

fail() {
  echo "dualgraph: $1" >&2
  exit 2
}

# Usage: read_settings JOBS_FOLDER SITE_FILE; the second may be empty.
read_settings() {
  jobs=$1
  # shellcheck source=jobs/site.sh
  source "$jobs/site.sh"
  if [[ -n $2 ]]; then
    [[ -f $2 ]] || fail "there is no site file $2"
    # shellcheck source=/dev/null
    source "$2"
  fi
}

# Usage: start_job JOBS_FOLDER SITE_FILE
start_job() {
  is_warned=false is_terminated=false launcher_id=''
  # Module systems do not expect -e and -u.
  read_settings "$@"
  load_modules || fail "load_modules failed"
  set -euo pipefail
  # Under sbatch --export=NONE, srun would hide the modules from the ranks.
  export SLURM_EXPORT_ENV=ALL
  # Unlike mpirun, srun would leave the other ranks waiting for one that has died.
  if [[ /${launcher[0]:-} == */srun ]]; then
    launcher=("${launcher[0]}" --kill-on-bad-exit=1 "${launcher[@]:1}")
  fi
  # Any other srun, such as one that a wrapper starts, reads this.
  export SLURM_KILL_BAD_EXIT=1
}

launch() {
  "${launcher[@]}" "$program" "$@"
}

# Usage: shard_name INDEX COUNT
shard_name() {
  echo "$1-of-$2.h5"
}

# Usage: is_built FILE
# A graph gets its name when it is whole, and loses its checkpoint when it is safe on the disk.
is_built() {
  [[ -f $1 ]] && ! has_logs "$1.checkpoint"
}

# Usage: has_logs CHECKPOINT
has_logs() {
  local logs=("$1"/*.checkpoint)
  [[ -e ${logs[0]:-} ]]
}

# Usage: read_architectures FILE; sets all_widths.
read_architectures() {
  local line
  [[ -f $1 ]] || fail "there is no list of architectures $1"
  all_widths=()
  while read -r line || [[ -n $line ]]; do
    line=${line#$'\xef\xbb\xbf'} line=${line%%#*} line=${line//[$' \t\r']/}
    [[ $line =~ ^([0-9]+(,[0-9]+)+)?$ ]] || fail "$1: '$line' is no list of widths, such as 2,5,1"
    all_widths+=(${line:+"$line"})
  done < "$1"
  ((${#all_widths[@]} > 0)) || fail "$1 lists no architecture"
}

pass_on_warning() {
  is_warned=true was_interrupted=true
  if [[ -n $launcher_id ]]; then
    kill -USR1 "$launcher_id" 2> /dev/null || true
  fi
}

# Usage: persistently COMMAND...; a busy controller fails to answer now and then.
persistently() {
  local pause
  for pause in 1 2 4 8; do
    if "$@"; then
      return
    fi
    sleep "$pause" || true
  done
  "$@"
}

# Usage: state_of JOB; fails if Slurm does not say.
state_of() (
  # The user's defaults could hide the job, or add to the answer.
  unset "${!SQUEUE_@}" SLURM_CLUSTERS
  state=$(squeue --noheader --states=all --jobs="$1" --format=%T) && [[ -n $state ]] && echo "$state"
)

# Usage: is_taken_away JOB
# scancel stops the program as a warning does, and a requeue would undo it.
is_taken_away() {
  local state
  if state=$(persistently state_of "$1"); then
    [[ ! $state =~ RUNNING|SIGNALING|RESIZING ]]
  else
    echo "dualgraph: squeue does not tell whether job $1 was cancelled" >&2
    $is_terminated
  fi
}

requeue() {
  # The last task of an array has the id of the whole array.
  local job=$SLURM_JOB_ID
  if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then
    job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
  fi
  if is_taken_away "$job"; then
    exit 3
  elif ((${SLURM_RESTART_COUNT:-0} >= max_requeues)); then
    echo "dualgraph: job $job is unfinished after $max_requeues requeues; submit it again" >&2
  else
    echo "dualgraph: requeueing job $job" >&2
    # From here on, a cancellation or the requeue itself may end the script.
    trap 'exit 3' TERM
    persistently scontrol requeue "$job" ||
      echo "dualgraph: Slurm does not requeue job $job; submit it again" >&2
  fi
  exit 3
}

# Usage: build_resumably NETWORK OUTPUT [OPTION...]
# Returns once OUTPUT is written. Otherwise it ends the job, and requeues it if it was only stopped.
build_resumably() {
  local checkpoint=$2.checkpoint status
  trap pass_on_warning USR1
  # Slurm sends this to the ranks too. The job must last until they have saved.
  trap 'is_warned=true is_terminated=true was_interrupted=true' TERM
  if $is_warned; then
    requeue
  fi
  # The shell runs a trap during `wait`, but not during a command in the foreground.
  "${launcher[@]}" "$program" build "$1" -o "$2" --checkpoint "$checkpoint" \
    ${scratch:+--scratch "$scratch"} "${@:3}" &
  launcher_id=$! was_interrupted=true
  while $was_interrupted; do
    was_interrupted=false status=0
    wait "$launcher_id" || status=$?
  done
  launcher_id=''
  if ((status == 0)); then
    # srun can give 0 for ranks that it failed to start. A build leaves its folder, without logs.
    if [[ ! -d $checkpoint ]] || has_logs "$checkpoint"; then
      echo "dualgraph: the launcher did not run the build; submit it again" >&2
      exit 1
    fi
    rmdir -- "$checkpoint" 2> /dev/null || true
  elif ((status == 3)) || $is_warned; then # A warning kills ranks that are still starting.
    requeue
  else
    exit "$status"
  fi
}
