#!/bin/bash
# Joins the shards of an array. Arguments: JOBS_FOLDER SITE_FILE COUNT SHARD_FOLDER GRAPH.h5
#SBATCH --job-name=dualgraph-merge
#SBATCH --kill-on-invalid-dep=yes

# shellcheck source=jobs/common.sh
source "$1/common.sh" || exit 2
start_job "$1" "$2"
shift 2

count=$1 folder=$2 graph=$3 shards=()
[[ $graph == /* ]] || graph=$PWD/$graph
[[ -z $scratch || $scratch == /* ]] || scratch=$PWD/$scratch
# Short names keep thousands of shards within the limit on a command line.
cd -- "$folder" || exit 2
for ((index = 0; index < count; ++index)); do
  shards+=("$(shard_name "$index" "$count")")
done
launch merge "${shards[@]}" -o "$graph" ${scratch:+--scratch "$scratch"}
