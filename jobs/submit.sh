#!/usr/bin/env bash
jobs=$(dirname -- "$(realpath -- "${BASH_SOURCE[0]}")")
site=${DUALGRAPH_SITE:+$(realpath -m -- "$DUALGRAPH_SITE")}
# shellcheck source=jobs/common.sh
source "$jobs/common.sh" || exit 2
read_settings "$jobs" "$site"
set -eo pipefail

usage() {
  cat << 'END'
Usage: jobs/submit.sh [OPTION...] KIND ARGUMENT...
Submits to Slurm with the settings of jobs/site.sh, and prints the id of the last job.
  run COMMAND [ARGUMENT...]                        any dualgraph command, as one MPI job
  resumable NETWORK GRAPH.h5 [BUILD_OPTION...]     a build that requeues itself until it is done
  shards COUNT NETWORK GRAPH.h5 [BUILD_OPTION...]  an array of shards, then their merge
  analyses GRAPH.h5 FOLDER [DATA_OPTION...]        verify, audit and, with data, generalization
  sweep FOLDER [EXPRESSIVITY_OPTION...]            an array with a task for each architecture
Options:
  --NAME[=VALUE]        for sbatch, such as --ntasks=64 --time=2:00:00
  --merge-NAME[=VALUE]  the same, for the merge alone
  --resume              keep the shards or results of an earlier submission, and do the rest
END
}

# A job inherits this environment, and Slurm replaces only the variables that apply to the new job.
clean_environment() {
  local name of_a_job='^(SLURM_(JOB|STEP|MEM_|CPU_|CPUS_|GPU|NTASKS|NPROCS|NNODES|NODE|TASK|PROCID'
  of_a_job+='|LOCALID|GTIDS|DIST|THREADS|TRES|HET_|OVERCOMMIT|SRUN_|LAUNCH_|PMI)|SRUN_CPUS_|PMIX?_(RANK|FD))'
  if [[ -n $SLURM_JOB_ID ]]; then
    for name in $(compgen -e); do
      [[ ! $name =~ $of_a_job ]] || unset "$name"
    done
  fi
  unset "${!SLURM_ARRAY_@}" SLURM_RESTART_COUNT
  # These would override the #SBATCH lines that the scripts rely on.
  unset SBATCH_ARRAY_INX SBATCH_NO_REQUEUE SBATCH_OPEN_MODE
  [[ $SBATCH_SIGNAL =~ B.*:(SIG)?(USR1|10)(@|$) ]] || unset SBATCH_SIGNAL
}

# Usage: submit [SBATCH_OPTION...] SCRIPT ARGUMENT...; prints the job's id.
submit() {
  local answer own_options=() id=%j
  while [[ $1 == -* ]]; do
    own_options+=("$1")
    shift
  done
  [[ $1 != shards && $1 != sweep ]] || id=%A_%a
  # Slurm takes the log's whole path as a pattern, even if it is given a relative one.
  answer=$(sbatch --parsable "--output=${PWD//%/%%}/dualgraph-$id.log" \
    ${partition:+"--partition=$partition"} ${account:+"--account=$account"} \
    "${sbatch_options[@]}" "${options[@]}" "${own_options[@]}" \
    "$jobs/$1.sbatch" "$jobs" "$site" "${@:2}") || exit
  echo "${answer%%;*}"
}

# Usage: claim_folder FOLDER ARGUMENT...
# Old shards would merge into the graph of an old network, so they are kept only on request.
claim_folder() {
  if [[ ! -e $1/arguments ]]; then
    mkdir -- "$1" || fail "cannot make the folder $1"
    printf '%s\n' "${@:2}" > "$1/arguments"
  elif ! $is_resuming; then
    fail "$1 is from an earlier submission: remove it, or give --resume if the inputs are unchanged"
  elif [[ $(< "$1/arguments") != "$(printf '%s\n' "${@:2}")" ]]; then
    fail "--resume needs the same arguments as before, which are in $1/arguments"
  fi
}

# Usage: unfinished_tasks TASKS COUNT FOLDER; prints a list for --array.
unfinished_tasks() {
  local index unfinished=() IFS=,
  for ((index = 0; index < $2; ++index)); do
    is_built "$3/$(shard_name "$index" "$2")" || unfinished[index % $1]=1
  done
  if ((${#unfinished[@]} == $1)); then
    echo "0-$(($1 - 1))"
  else
    echo "${!unfinished[*]}"
  fi
}

submit_shards() {
  local count=$1 network=$2 graph=$3 folder=$3.shards tasks list answer
  [[ $count =~ ^([1-9][0-9]{0,3}|10000)$ ]] ||
    fail "the number of shards must be 1 to 10000, not '$count'"
  tasks=$((count < max_array_tasks ? count : max_array_tasks))
  # Better now than after the array is queued.
  answer=$(submit "${merge_options[@]}" --test-only merge 2>&1) ||
    fail "Slurm refuses the merge: $answer"
  claim_folder "$folder" "$count" "$network" "${@:4}"
  list=$(unfinished_tasks "$tasks" "$count" "$folder")
  if [[ -n $list ]]; then
    answer=$(submit "--array=$list" shards "$tasks" "$count" "$network" "$folder" "${@:4}")
    echo "The shards are job $answer" >&2
    merge_options+=("--dependency=afterok:$answer")
  fi
  submit "${merge_options[@]}" merge "$count" "$folder" "$graph"
}

submit_sweep() {
  local tasks
  read_architectures "$architectures"
  claim_folder "$1" "${@:2}" "${all_widths[@]}"
  printf '%s\n' "${all_widths[@]}" > "$1/architectures.txt"
  tasks=$((${#all_widths[@]} < max_array_tasks ? ${#all_widths[@]} : max_array_tasks))
  submit "--array=0-$((tasks - 1))" sweep "$tasks" "$@"
}

options=() merge_options=() is_resuming=false
while [[ $1 == -* ]]; do
  case $1 in
    -h | --help) usage && exit 0 ;;
    --resume) is_resuming=true ;;
    --merge-*) merge_options+=("--${1#--merge-}") ;;
    *) options+=("$1") ;;
  esac
  shift
done

case $1 in
  run | sweep) operands=1 ;;
  resumable | analyses) operands=2 ;;
  shards) operands=3 ;;
  '') usage >&2 && exit 2 ;;
  *) fail "'$1' is no kind of job; write options as --NAME=VALUE, and see --help" ;;
esac
(($# > operands)) || fail "too few arguments for $1; see --help"
for operand in "${@:2:operands}"; do
  [[ $operand == [^-]* ]] || fail "$1 takes its operands before any option, not '$operand'; see --help"
done
[[ $PWD != *\\* ]] || fail "Slurm cannot name a log in $PWD, as it has a backslash: submit elsewhere"
command -v sbatch > /dev/null || fail "there is no sbatch on PATH"
[[ $program != */* || -x $program ]] || fail "there is no program $program; see $jobs/site.sh"

clean_environment
case $1 in
  shards) submit_shards "${@:2}" ;;
  sweep) submit_sweep "${@:2}" ;;
  *) submit "$@" ;;
esac
