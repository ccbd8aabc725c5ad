# shellcheck shell=bash
# Three hosts on one machine. Each is a network namespace with a veth pair to a bridge in a fourth.
# They have no route to anything else, and the machine's own network is not touched.

# Host N is named hostN and has the address $subnet.N. mpirun runs on host 1.
hosts=(1 2 3)
ranks_per_host=2
subnet=192.0.2
namespaces=()

add_namespace() {
  # Listed first, so that a signal between the two lines leaves nothing behind.
  namespaces+=("$hosts_name-$1")
  ip netns add "$hosts_name-$1"
}

# Open MPI calls this in place of ssh, with an address and the words of a shell command.
write_remote_shell() {
  cat > "$hosts_folder/remote-shell" << END
#!/bin/bash
host=\${1##*.}
exec ip netns exec "$hosts_name-\$host" unshare --uts \\
  bash -c "echo host\$host > /proc/sys/kernel/hostname && { \${*:2}; }"
END
  chmod +x "$hosts_folder/remote-shell"
}

# Usage: start_hosts FOLDER; the caller must see to stop_hosts, even if this fails.
# The namespaces take their names from FOLDER, so that two runs do not meet.
start_hosts() {
  local host
  hosts_folder=$1 hosts_name=${1##*/}
  add_namespace switch
  ip -n "$hosts_name-switch" link add name switch up type bridge
  for host in "${hosts[@]}"; do
    add_namespace "$host"
    ip -n "$hosts_name-switch" link add name "port$host" up master switch \
      type veth peer name wire netns "$hosts_name-$host"
    ip -n "$hosts_name-$host" address add "$subnet.$host/24" dev wire
    ip -n "$hosts_name-$host" link set dev wire up
    ip -n "$hosts_name-$host" link set dev lo up
  done
  write_remote_shell
  mkdir "$hosts_folder/mpi"
}

# Usage: exec_on_hosts COMMAND...; replaces the shell with mpirun.
exec_on_hosts() {
  local host slots=() command
  for host in "${hosts[@]}"; do
    slots+=("$subnet.$host:$ranks_per_host")
  done
  # Inside an allocation, mpirun would ask Slurm for its hosts.
  unset "${!SLURM@}"
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  # Killed processes leave their session files and shared memory, so both go into the folder.
  export TMPDIR=$hosts_folder/mpi
  command=(mpirun --host "$(IFS=, && echo "${slots[*]}")" --bind-to none
    --mca btl_vader_backing_directory "$TMPDIR"
    --mca plm_rsh_agent "$hosts_folder/remote-shell" --mca plm_rsh_no_tree_spawn 1
    --mca pml ob1 --mca btl "self,vader,tcp" --mca mpi_yield_when_idle 1 "$@")
  exec "$hosts_folder/remote-shell" "$subnet.1" exec "${command[@]@Q}"
}

# Usage: processes_on HOST...
processes_on() {
  local host
  for host in "$@"; do
    ip netns pids "$hosts_name-$host"
  done
}

hosts_are_idle() {
  [[ -z $(processes_on "${hosts[@]}") ]]
}

# Usage: bytes_sent_by HOST; counted where they arrive, at the bridge's end of the link.
bytes_sent_by() {
  ip netns exec "$hosts_name-switch" cat "/sys/class/net/port$1/statistics/rx_bytes"
}

stop_hosts() {
  local namespace processes deadline=$((SECONDS + 30))
  for namespace in "${namespaces[@]}"; do
    # A namespace outlives its name while a process is in it. Only this run's processes are.
    while mapfile -t processes < <(ip netns pids "$namespace") &&
      ((${#processes[@]} > 0 && SECONDS < deadline)); do
      kill -KILL "${processes[@]}" 2> /dev/null || true
      sleep 0.1
    done
    ip netns delete "$namespace" || true
  done
}
