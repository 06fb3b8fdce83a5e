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

system_clfft=$(PKG_CONFIG_LIBDIR=/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)/pkgconfig \
    pkg-config --variable=libdir clFFT)
expect 0 "times the speed of $system_clfft/libclFFT.so.2." clfftx bench 16 --batch 19 --against "$system_clfft/libclFFT.so.2"
expect 0 '"refused": "clfftCreateDefaultPlan returned 4097"' \
    clfftx bench 97 --batch 19 --against "$system_clfft/libclFFT.so.2" --json
expect_also '"right": true'
expect 2 "neither the clFFT nor the clAmdFft API" clfftx bench 16 --against libm.so.6

# A program whose RPATH, which outranks LD_LIBRARY_PATH, leads to the system's clFFT.
compile -o old source/*.c -L"$system_clfft" -Wl,--disable-new-dtags,-rpath,"$system_clfft" -lclFFT -lOpenCL
expect 1 "is 4097" env LD_LIBRARY_PATH="$stage/lib" ./old
expect 0 "$right_answer" "$tool" run -- ./old
expect 0 "$right_answer" "$tool" run sh -c "cd / && '$work/old'"
expect 0 "Bin 50" "$tool" run "$root/build/examples/legacy_dlopen" "$work/absent/libclAmdFft.Runtime.so.1.8.291"
expect 0 "Bin 50" "$tool" run "$root/build/examples/legacy_dlopen" libclFFT-0123abcd.so.2
expect 1 "libclFFT-other.so" "$tool" run "$root/build/examples/legacy_dlopen" libclFFT-other.so
echo '__thread char room[4096]; char *touch(void) { return room; }' >room.c
compile -shared -fPIC -ftls-model=initial-exec -o libroom.so room.c
expect 0 "" "$tool" run env LD_PRELOAD="$work/libroom.so" true
expect 0 "[a b][--json]" "$tool" run printf '[%s]' "a b" --json
expect 42 "" "$tool" run -- sh -c "exit 42"
expect 127 "cannot run ./absent" "$tool" run -- ./absent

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
