#!/bin/sh
# Runs a command with one OpenCL driver as the only one, installing the driver if it is missing.
# Usage: with-driver.sh pocl | rusticl | intel  COMMAND...
set -eu
project=$(cd "$(dirname "$0")/.." && pwd)

case ${1:-} in
pocl)
    "$project/scripts/setup.sh" packages pocl-opencl-icd
    export OCL_ICD_VENDORS=pocl.icd CLFFTX_TEST_DEVICE=Portable
    ;;
rusticl)
    "$project/scripts/setup.sh" packages mesa-opencl-icd
    export OCL_ICD_VENDORS=rusticl.icd CLFFTX_TEST_DEVICE=rusticl LP_CL=1 RUSTICL_ENABLE=llvmpipe
    ;;
intel)
    prefix=$project/build/intel
    if [ ! -d "$prefix/etc/OpenCL/vendors" ]; then
        installer=$(command -v micromamba || command -v conda) ||
            { echo "Intel's runtime comes from conda-forge: install micromamba or conda first" >&2 && exit 1; }
        "$installer" create -q -y -p "$prefix" --override-channels -c conda-forge intel-opencl-rt
    fi
    export OCL_ICD_VENDORS="$prefix/etc/OpenCL/vendors" CLFFTX_TEST_DEVICE=Intel
    export LD_LIBRARY_PATH="$prefix/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
    ;;
*)
    echo "usage: $0 pocl | rusticl | intel  COMMAND..." >&2
    exit 2
    ;;
esac
shift
exec "$@"
