#!/bin/bash
# A build that saves and requeues itself shortly before its time is up.
# Arguments: JOBS_FOLDER SITE_FILE NETWORK GRAPH.h5 [OPTION...]
#SBATCH --job-name=dualgraph-resumable
#SBATCH --open-mode=append
#SBATCH --requeue
#SBATCH --signal=B:USR1@180

# shellcheck source=jobs/common.sh
source "$1/common.sh" || exit 2
start_job "$1" "$2"
shift 2

# These may describe the array task that submitted this job, and not the job itself.
[[ ${SLURM_ARRAY_JOB_ID:-} == "$SLURM_JOB_ID" ]] || unset "${!SLURM_ARRAY_@}"
build_resumably "$@"
