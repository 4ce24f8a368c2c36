#!/bin/bash
# Runs one node on each host that Slurm allocates. Submit it from the folder that holds bin/, conf/ and app.jar, which all
# hosts must share:
#   sbatch conf/slurm.sbatch
#SBATCH --nodes=3 --ntasks-per-node=1 --exclusive
#SBATCH --no-kill --requeue --open-mode=append

# Slurm's name for a host need not be one that the network knows.
first=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | head -n 1)
export TEMPO_SEED=$(scontrol show node "$first" | grep -o 'NodeAddr=[^ ]*' | cut -d= -f2):7355
export TEMPO_SECRET=$(openssl rand -hex 32)

# A worker's task always ends with 0, so that srun reports the exit code of node 0. Its shell must outlast SIGTERM, or
# Slurm would kill the worker before the checkpoint is saved.
srun --cpus-per-task="$SLURM_CPUS_ON_NODE" --no-kill --kill-on-bad-exit=0 --wait=0 bash -c '
  options="--config conf/slurm.conf"
  if [ "$SLURM_PROCID" = 0 ]; then
    exec bin/tempo run --restarts 3 $options --classpath app.jar com.example.Main
  fi
  trap : TERM
  bin/tempo node $options || true'
