#!/bin/bash
# Checks a sample of a graph and audits it. Given data, it also measures generalization.
# Arguments: JOBS_FOLDER SITE_FILE GRAPH.h5 FOLDER [--train DATA --test DATA [DATA_OPTION...]]
#SBATCH --job-name=dualgraph-analyses

# shellcheck source=jobs/common.sh
source "$1/common.sh" || exit 2
start_job "$1" "$2"
shift 2

graph=$1 folder=$2
shift 2
mkdir -p -- "$folder"
# A failure must not leave the results of an earlier graph among those of this one.
rm -f -- "$folder"/{verify.json,audit.json,generalization.json,generalization.h5}
launch verify "$graph" --sample 1000 --json > "$folder/verify.json"
launch audit "$graph" "$@" --json > "$folder/audit.json"
if (($# > 0)); then
  launch generalization "$graph" "$@" -o "$folder/generalization.h5" --json \
    > "$folder/generalization.json"
fi
