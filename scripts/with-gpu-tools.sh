#!/bin/sh
# Runs a command among GPU compilers and drivers that need no GPU. They live in small Debians, which are unpacked into
# target/systems at first use. The project's folder is there at its own path.
# Usage: with-gpu-tools.sh TOOLS COMMAND...
#   llvm           clang 19, with ROCm's device libraries and libclc
#   intel          ocloc, the front of Intel's graphics compiler
#   zink           Mesa's OpenCL on its software Vulkan: a GPU that really computes
#   radeonsi:CHIP  Mesa's OpenCL for an AMD chip such as navi21: it compiles, and runs nothing
set -eu
project=$(cd "$(dirname "$0")/.." && pwd)
tools=${1:-}

case $tools in
llvm | zink | radeonsi:*)
    name=mesa suite=trixie
    packages=mesa-opencl-icd,mesa-drm-shim,mesa-vulkan-drivers,ocl-icd-libopencl1,clang-19,rocm-device-libs-17
    packages=$packages,dash,coreutils,findutils,grep,sed,mawk,libc-bin,bash
    ;;
intel) name=intel suite=bookworm packages=intel-opencl-icd ;;
*)
    echo "usage: $0 llvm | intel | zink | radeonsi:CHIP  COMMAND..." >&2
    exit 2
    ;;
esac
shift
root=$project/target/systems/$name

mkdir -p "${root%/*}"
{
    flock 9
    if [ ! -d "$root" ]; then
        "$project/scripts/setup.sh" packages mmdebstrap debian-archive-keyring bubblewrap
        echo "unpacking $packages into $root" >&2
        rm -rf "$root.new"
        mmdebstrap --quiet --mode=chrootless --variant=extract --skip=check/chrootless --include="$packages" \
            $suite "$root.new" </dev/null
        for folder in bin lib lib64; do [ -e "$root.new/$folder" ] || ln -s "usr/$folder" "$root.new/$folder"; done
        ln -s mawk "$root.new/usr/bin/awk"
        mv "$root.new" "$root"
    fi
} 9>"$root.lock"

# Both drivers want a render node, which Mesa's shim makes up.
set_mesa="OCL_ICD_VENDORS=rusticl.icd CLFFTX_TEST_DEVICE=rusticl LD_PRELOAD=libamdgpu_noop_drm_shim.so"
# shellcheck disable=SC2086 # One word for each variable.
case $tools in
zink) set -- env $set_mesa RUSTICL_ENABLE=zink LIBGL_ALWAYS_SOFTWARE=1 VK_DRIVER_FILES=/usr/share/vulkan/icd.d/lvp_icd.json "$@" ;;
radeonsi:*) set -- env $set_mesa RUSTICL_ENABLE=radeonsi AMDGPU_GPU_ID="${tools#*:}" "$@" ;;
esac
exec bwrap --bind "$root" / --dev /dev --proc /proc --ro-bind /sys /sys --tmpfs /tmp --dir /root --bind "$project" "$project" \
    --setenv PATH /usr/bin:/bin --setenv HOME /root --die-with-parent "$@"
