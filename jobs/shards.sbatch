#!/bin/bash
# A task of an array. It builds every TASKS-th of COUNT shards, and requeues itself as need be.
# Arguments: JOBS_FOLDER SITE_FILE TASKS COUNT NETWORK SHARD_FOLDER [OPTION...]
#SBATCH --job-name=dualgraph-shards
#SBATCH --open-mode=append
#SBATCH --requeue
#SBATCH --signal=B:USR1@180

# shellcheck source=jobs/common.sh
source "$1/common.sh" || exit 2
start_job "$1" "$2"
shift 2

tasks=$1 count=$2 network=$3 folder=$4
shift 4
for ((index = SLURM_ARRAY_TASK_ID; index < count; index += tasks)); do
  shard=$folder/$(shard_name "$index" "$count")
  if ! is_built "$shard"; then
    build_resumably "$network" "$shard" --shard "$index/$count" "$@"
  fi
done
