#!/bin/sh
# Runs each command of the staged tool as a user would.
# shellcheck source=packaging/tests/consumer.sh
. packaging/tests/consumer.sh
tool=$stage/bin/clfftx
clfftx() { "$tool" --device "${CLFFTX_TEST_DEVICE:-}" "$@"; }

expect 0 "local memory" clfftx devices
expect 0 '"uses": "' clfftx devices --json
expect 2 "the devices are:" "$tool" devices --device "no such device"
mkdir no-drivers
expect 2 '"error": "no OpenCL device' env OCL_ICD_VENDORS="$work/no-drivers" "$tool" devices --json

expect 0 "9 passed, 0 failed" clfftx check --quick
expect 0 "8 passed, 0 failed, 1 skipped" env CLFFTX_DEVICE_PROFILE=fp64=0 \
    "$tool" --device "${CLFFTX_TEST_DEVICE:-}" check --quick

expect 0 "__kernel" clfftx explain 97 --batch 19 --kernels
expect 0 '"scratch_bytes": ' clfftx explain 32 --kind r2c --batch 19 --storage u8 --convolve --json
expect 2 "write sizes as" clfftx explain 1920,1080
expect 2 "its inverse is --kind c2r" clfftx explain 8 --kind r2c --backward
expect 2 "lengths of 2 or more" clfftx bench 1 --kind dct1 --convolve
expect 2 "cannot be in place (status 4102)" clfftx explain 8 --kind r2c --planar --in-place
expect 2 "2^48 points" clfftx explain 4294967296x4294967296
expect 2 "more than the device's largest" clfftx bench 1048576x1048576

expect 0 "times the speed of $system_clfft/libclFFT.so.2." clfftx bench 16 --batch 19 --against "$system_clfft/libclFFT.so.2"
expect 0 '"refused": "clfftCreateDefaultPlan returned 4097"' \
    clfftx bench 97 --batch 19 --against "$system_clfft/libclFFT.so.2" --json
expect_also '"right": true'
expect 2 "neither the clFFT nor the clAmdFft API" clfftx bench 16 --against libm.so.6

mkdir -p faulty/bin faulty/lib
cp "$tool" faulty/bin
tool=$work/faulty/bin/clfftx
expect 2 "is not in $work/faulty/lib" clfftx devices
compile -shared -fPIC -I"$stage/include" -o faulty/lib/libclAmdFft.Runtime.so "$root/tool/tests/faulty.c" \
    -L"$stage/lib" -Wl,-rpath,"$stage/lib" -lclFFT
expect 1 "6 passed, 3 failed" clfftx check --quick
expect_also "the process ended (signal: 9"
expect_also "1.0e-5"
expect_also "NaN"
expect 1 "clfftx is WRONG" clfftx bench 83 --batch 19
finish
