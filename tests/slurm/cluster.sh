# shellcheck shell=bash
# A private Slurm of one node, whose daemons listen on loopback and keep their files in one folder.

# Usage: free_port FIRST; below the range that the kernel gives to clients.
free_port() {
  local port=$(($1 + RANDOM % 5000))
  while [[ -n $(ss -Hatn "sport = :$port") ]]; do
    ((++port))
  done
  echo "$port"
}

write_configuration() {
  local host
  host=$(hostname -s)
  cat > "$SLURM_CONF" << END
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$(free_port 20000)
SlurmdPort=$(free_port 26000)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$cluster/munge.socket
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/slurmd.pid
MailProg=/bin/true
MessageTimeout=60
MinJobAge=3600
MaxArraySize=3
ProctrackType=proctrack/linuxproc
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=127.0.0.1 CPUs=4
PartitionName=main Nodes=ALL Default=YES
PartitionName=other Nodes=ALL
END
}

start_daemon() {
  "$@" > "$cluster/$1.log" 2>&1 &
  daemons=($! "${daemons[@]}")
}

# Usage: while_daemons_live COMMAND...
while_daemons_live() {
  local daemon
  for daemon in "${daemons[@]}"; do
    kill -0 "$daemon" 2> /dev/null || fail "a daemon has ended"
  done
  "$@"
}

is_idle() {
  [[ $(sinfo --noheader --partition=main --format=%T 2> /dev/null) == idle ]]
}

# Usage: start_cluster FOLDER; the caller must see to stop_cluster, even if this fails.
start_cluster() {
  cluster=$1 daemons=() is_up=false
  # Nothing may lead the clients to a real cluster.
  unset "${!SLURM@}" "${!SBATCH_@}" "${!SQUEUE_@}" "${!SCANCEL_@}" "${!SINFO_@}"
  export SLURM_CONF=$cluster/slurm.conf
  chmod 755 "$cluster"
  mkdir "$cluster"/{state,spool}
  write_configuration
  mungekey --create --keyfile="$cluster/munge.key"
  start_daemon munged --foreground --socket="$cluster/munge.socket" \
    --key-file="$cluster/munge.key" --pid-file="$cluster/munged.pid" --seed-file="$cluster/seed"
  await munged while_daemons_live test -S "$cluster/munge.socket"
  start_daemon slurmctld -D
  start_daemon slurmd -D
  await "an idle node" while_daemons_live is_idle
  is_up=true
}

stop_cluster() {
  local daemon deadline=$((SECONDS + 45))
  if $is_up; then
    # Jobs would outlive the daemons.
    scancel --user=root || true
    while [[ -n $(squeue --noheader) ]] && ((SECONDS < deadline)); do
      sleep 0.2
    done
  fi
  for daemon in "${daemons[@]}"; do
    kill "$daemon" 2> /dev/null || continue
    timeout 10 tail --pid="$daemon" --sleep-interval=0.1 -f /dev/null || kill -KILL "$daemon" || true
  done
}
