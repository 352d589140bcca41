#!/usr/bin/env bash
# Starts Ray on the allocation, and runs one rt command on it:
#   sbatch cluster/slurm.sh train recall --out runs/recall --or-resume
# Before the time limit it takes a checkpoint and requeues itself, and --or-resume then goes on from there.
#SBATCH --job-name=recalltrace
#SBATCH --nodes=3
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=24:00:00
#SBATCH --signal=B:USR1@600
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

mapfile -t nodes < <(scontrol show hostnames "$SLURM_JOB_NODELIST")
head=$(getent ahostsv4 "${nodes[0]}" | awk 'NR == 1 {print $1}')
RAY_AUTH_TOKEN=$(python -c 'import secrets; print(secrets.token_hex(32))')
export RAY_AUTH_TOKEN RAY_USAGE_STATS_ENABLED=0

# The head runs beside this script, as the driver must. Slurm ends both with the job.
ray start --head --node-ip-address="$head" --port=6379 --include-dashboard=false
for node in "${nodes[@]:1}"; do
  srun --nodes=1 --ntasks=1 --nodelist="$node" --no-kill ray start --address="$head:6379" --block &
done

python - "$head:6379" "${#nodes[@]}" <<'PYTHON'
import sys, time, ray

ray.init(sys.argv[1])
deadline = time.monotonic() + 300
while sum(node["Alive"] for node in ray.nodes()) < int(sys.argv[2]) and time.monotonic() < deadline:
    time.sleep(1)
PYTHON

rt "$@" --address "$head:6379" &
driver=$!
trap 'kill -TERM "$driver"; wait "$driver" || scontrol requeue "$SLURM_JOB_ID"; exit' USR1
wait "$driver"
