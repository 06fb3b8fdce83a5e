# shellcheck shell=sh disable=SC2154 # run.sh sets the variables.
# The C programs under each prefix and soname, and the ways in which a build finds the library.

run_program extensions.c libclFFT.so.2
run_program classic.c libclFFT.so.2 -DPREFIX=clfft
run_program classic.c libclAmdFft.Runtime.so.1 -DPREFIX=clAmdFft -DAMD
run_program classic.c libclAmdFft.Runtime.so.1.8.291 -DPREFIX=clAmdFft -DAMD -DTABLE
run_program classic.c libclAmdFft.Runtime.so.1.10.321 -DPREFIX=clfft -DTABLE

flags=$(PKG_CONFIG_LIBDIR="$prefix/lib/pkgconfig" pkg-config --cflags --libs 'clFFT >= 2.12.2' || true)
# pkg-config quotes its output for a shell to read.
eval "expect 0 '' compile -o found \"\$release/extensions.c\" queue.o device.o $flags -lOpenCL -lm"

expect 0 "" cmake -S "$release" -B "cmake-${release##*/}" -DCMAKE_PREFIX_PATH="$prefix" \
    -DQUEUE="$work/queue.o;$work/device.o"
expect 0 "" cmake --build "cmake-${release##*/}"
