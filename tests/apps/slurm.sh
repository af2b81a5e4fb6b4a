#!/usr/bin/env bash
# Runs a one-node Slurm and its munge on loopback until it gets SIGTERM: tests/apps/slurm.sh FOLDER PORT
# Clients need SLURM_CONF=FOLDER/slurm.conf. It takes that port and the next, and says "ready".
set -euo pipefail
folder=$1 port=$2
PATH=$PATH:/usr/sbin

# The daemons listen on the address of the host's name, so they get a name of their own if they may.
if [[ $(hostname) != localhost ]] && unshare --uts true 2>/dev/null; then
  # shellcheck disable=SC2016
  exec unshare --uts bash -c 'hostname localhost && exec "$0" "$@"' "$0" "$@"
fi

mkdir -p "$folder"/{state,spool}
cat >"$folder/slurm.conf" <<CONF
ClusterName=poynting
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/munge
AuthInfo=socket=$folder/munge.socket,cred_expire=5
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
SlurmctldLogFile=$folder/slurmctld.log
SlurmdLogFile=$folder/slurmd.log
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=10000
SlurmdParameters=config_overrides
MaxArraySize=10
ReturnToService=2
KillWait=5
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=4
PartitionName=main Nodes=node Default=YES PriorityTier=1 GraceTime=2
PartitionName=urgent Nodes=node PriorityTier=2 PreemptMode=OFF
CONF
export SLURM_CONF=$folder/slurm.conf

# shellcheck disable=SC2317  # The trap calls it.
stop() {
  timeout 5 scancel --full --signal=KILL --me || true
  timeout 5 scancel --me || true
  for _ in {1..50}; do
    [[ -n $(timeout 5 squeue --noheader) ]] || break
    sleep 0.1
  done
  # shellcheck disable=SC2046
  kill -KILL $(jobs -p)
} 2>/dev/null
trap stop EXIT
trap exit TERM INT

(umask 077 && head -c 128 /dev/urandom >"$folder/munge.key")
munged --foreground --force --socket "$folder/munge.socket" --key-file "$folder/munge.key" \
  --pid-file "$folder/munge.pid" --seed-file "$folder/munge.seed" 2>"$folder/munge.log" &
for _ in {1..100}; do [[ -S $folder/munge.socket ]] || sleep 0.05; done
slurmctld -D -c >/dev/null 2>&1 &
slurmd -D -N node >/dev/null 2>&1 &
for _ in {1..300}; do
  if [[ $(sinfo --noheader --partition main --format %T 2>/dev/null) == idle ]]; then
    echo ready >&2
    wait
  fi
  sleep 0.1
done
tail "$folder"/*.log >&2
exit 1
