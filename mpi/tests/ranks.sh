#!/bin/sh
# Runs a program on so many ranks of this machine under Open MPI, whatever its cores, for at most RANKS_SECONDS.
# Usage: ranks.sh COUNT [MPIRUN_OPTION...] PROGRAM [ARGUMENT...]
count=$1
shift
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# A rank that waits gives way, since the device may need its core. Messages go through shared memory.
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
exec timeout --kill-after 10 "${RANKS_SECONDS:-1200}" mpirun --host "localhost:$count" -n "$count" "$@" </dev/null
