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
  is_warned=false launcher_id=''
  # Module systems do not expect -e and -u.
  read_settings "$@"
  load_modules || fail "load_modules failed"
  set -euo pipefail
  # Under sbatch --export=NONE, srun would hide the modules from the ranks.
  export SLURM_EXPORT_ENV=ALL
}

launch() {
  "${launcher[@]}" "$program" "$@"
}

# Usage: shard_name INDEX COUNT
shard_name() {
  echo "$1-of-$2.h5"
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

requeue() {
  # The last task of an array has the id of the whole array.
  local job=$SLURM_JOB_ID
  if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then
    job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
  fi
  # scancel stops the program in the same way, and a requeue would undo it.
  if [[ $(squeue --noheader --jobs="$job" --format=%T) != RUNNING ]]; then
    exit 3
  elif ((${SLURM_RESTART_COUNT:-0} >= max_requeues)); then
    echo "dualgraph: job $job is unfinished after $max_requeues requeues; submit it again" >&2
  else
    echo "dualgraph: requeueing job $job" >&2
    scontrol requeue "$job"
  fi
  exit 3
}

# Usage: build_resumably NETWORK OUTPUT [OPTION...]
# Returns once OUTPUT is written. Otherwise it ends the job, and requeues it if it was only stopped.
build_resumably() {
  local checkpoint=$2.checkpoint status
  trap pass_on_warning USR1
  # Slurm sends this to the ranks too. The job must last until they have saved.
  trap 'is_warned=true was_interrupted=true' TERM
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
    rmdir -- "$checkpoint" 2> /dev/null || true
  elif ((status == 3)) || $is_warned; then # A warning kills ranks that are still starting.
    requeue
  else
    exit "$status"
  fi
}
