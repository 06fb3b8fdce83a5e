#!/bin/sh
# Runs other people's programs, as shipped, with only the library path changed.
# Usage, after `make stage`: run.sh gpyfft | clfft-client | ufo | opencv-4.6 | opencv-4.5.1
set -eu
cd "$(dirname "$0")/../.."
project=$PWD
clients=$project/c_tests/clients
library=$project/build/stage/lib
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The first argument is the number of plans that clfftx must log as built, to show that it answered.
on_clfftx() {
    plans=$1
    shift
    (cd "$work" && LD_LIBRARY_PATH=$library${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} CLFFTX_LOG=2 "$@" >output 2>log) ||
        { cat "$work/output" "$work/log" && exit 1; }
    cat "$work/output"
    [ "$(grep -c '^clfftx: compiled' "$work/log")" -ge "$plans" ] || { echo "clfftx did not answer" && exit 1; }
}

# These clients take the first platform, whether or not it has a device.
default_to_pocl() { export OCL_ICD_VENDORS="${OCL_ICD_VENDORS:-pocl.icd}"; }

case ${1:-} in
gpyfft)
    scripts/setup.sh packages python3-gpyfft
    on_clfftx 7 /usr/bin/python3 "$clients/gpyfft_client.py" "$library"
    ;;
clfft-client)
    scripts/setup.sh packages clfft-client
    default_to_pocl
    for options in "-x 1024" "-x 60 -y 48 -b 3 -o" "-x 8 -y 6 -z 5 --double" "-x 120 --inLayout 2 --outLayout 2" \
        "-x 7" "-x 1000" "-x 5 -y 4" "-x 25 -y 25 -z 25" \
        "-x 64 -y 8 --inLayout 5 --outLayout 3" "-x 64 -o --inLayout 3 --outLayout 5"; do
        # shellcheck disable=SC2086 # One word for each option.
        on_clfftx 1 clFFT-client $options
        grep -q PASS "$work/output"
    done
    ;;
ufo)
    scripts/setup.sh packages ufo-filters libufo-bin python3-numpy
    default_to_pocl
    on_clfftx 4 env UFO_DEVICE_TYPE="${UFO_DEVICE_TYPE:-cpu}" /usr/bin/python3 "$clients/ufo_client.py"
    ;;
opencv-4.6 | opencv-4.5.1)
    scripts/setup.sh packages oclgrind
    "$clients/build-opencv.sh" "${1#opencv-}"
    opencv=$project/build/opencv/${1#opencv-}/install
    "${CXX:-c++}" -Wall -Wextra -Werror -isystem "$opencv/include/opencv4" -o "$work/client" "$clients/opencv.cpp" \
        -L"$opencv/lib" -Wl,-rpath,"$opencv/lib" -lopencv_core
    # OpenCV takes this path only on a GPU, which Oclgrind claims to be.
    [ "${CLFFTX_TEST_DEVICE:-}" = gpu ] || export OCL_ICD_VENDORS=/usr/lib/oclgrind/liboclgrind-rt-icd.so
    on_clfftx 5 ./client
    ;;
*)
    echo "usage: $0 gpyfft | clfft-client | ufo | opencv-4.6 | opencv-4.5.1" >&2
    exit 2
    ;;
esac
