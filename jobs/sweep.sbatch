#!/bin/bash
# A task of an array. It measures the expressivity of every TASKS-th architecture of the list.
# Arguments: JOBS_FOLDER SITE_FILE TASKS FOLDER [OPTION...]
#SBATCH --job-name=dualgraph-sweep

# shellcheck source=jobs/common.sh
source "$1/common.sh" || exit 2
start_job "$1" "$2"
shift 2

tasks=$1 folder=$2
shift 2
read_architectures "$folder/architectures.txt"
for ((index = SLURM_ARRAY_TASK_ID; index < ${#all_widths[@]}; index += tasks)); do
  result=$folder/${all_widths[index]//,/-}.h5
  if [[ ! -f $result ]]; then
    launch expressivity --widths "${all_widths[index]}" -o "$result" "$@"
    # --resume trusts the name, so a crash of the node must not leave it without its contents.
    sync -- "$result" "$folder"
  fi
done
