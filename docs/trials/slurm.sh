#!/bin/bash
#SBATCH --nodes=8 --ntasks-per-node=1 --cpus-per-task=32 --mem-per-cpu=2G --time=04:00:00 --requeue
# One job holds the scheduler, the workers and the command. Submit it again after a time limit or a
# pre-emption, and it resumes. It has not been run on a real SLURM cluster; adapt the names to yours.
source ~/fovsim/.venv/bin/activate       # visible on every node
export NUMBA_CACHE_DIR=~/.cache/fovsim-numba
NETWORK="--interface ib0"                # the cluster's private network
QUIET="--no-dashboard --dashboard-address 127.0.0.1:0"
FILE=scheduler-$SLURM_JOB_ID.json

fovsim search my_room.yaml               # compiles the kernels before the workers wait for them
rm -f $FILE
dask scheduler $NETWORK $QUIET --port 0 --scheduler-file $FILE &
until [ -s $FILE ]; do sleep 1; done
ADDRESS=$(python -c "import json; print(json.load(open('$FILE'))['address'])")
srun --cpus-per-task=$SLURM_CPUS_PER_TASK dask worker $ADDRESS $NETWORK $QUIET \
    --nthreads $SLURM_CPUS_PER_TASK --local-directory ${TMPDIR:-/tmp} &

fovsim trials my_room.yaml --agent kalman --agent bottom-up --seeds 0:10000 --cluster $ADDRESS --out runs/big
