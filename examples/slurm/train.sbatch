#!/usr/bin/env bash
# usage: sbatch train.sbatch CONFIG --out RUN [key=value...]
# Trains on all the job's GPUs, and queues itself again until the run is complete.
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=24:00:00
#SBATCH --signal=B:USR1@600
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

srun --mpi=pmix --kill-on-bad-exit pleat train "$@" &
step=$!

# Ten minutes before the time limit: have the ranks save and stop, and then go back into the queue.
save_and_requeue() {
  scancel --signal=USR1 "$SLURM_JOB_ID"
  wait "$step" && scontrol requeue "$SLURM_JOB_ID"
  exit
}
trap save_and_requeue USR1
wait "$step"
