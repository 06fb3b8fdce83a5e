# shellcheck shell=sh
# Sourced by the tests that build a user's program outside the checkout.
# shellcheck source=packaging/tests/harness.sh
. packaging/tests/harness.sh
cp -R "$root/packaging/tests/consumer" source
cp "$root"/c_tests/support/device.[ch] "$root/c_tests/support/check.h" source
right_answer="Bin 0 is 17.000."

check_static() {
    expect 0 "$right_answer" "$1"
    expect 0 "libOpenCL" readelf -d "$1"
    cp output needed
    expect 1 "" grep -i 'NEEDED.*fft' needed
}

# use_install PREFIX LIBDIR: builds and runs the program through pkg-config and CMake, and runs the tool.
use_install() {
    rm -rf cmake-build consumer
    for package in 'clfftx >= 0.1' 'clFFT >= 2.12'; do
        flags=$(PKG_CONFIG_LIBDIR="$2/pkgconfig" pkg-config --cflags --libs "$package")
        # pkg-config quotes its output for a shell to read.
        eval "expect 0 '' compile -o consumer source/device.c source/consumer.c -MD $flags -lOpenCL"
        expect 0 "$work/" grep clFFT.h consumer.d
        expect 0 "[lib${package%% *}.so." readelf -d consumer
        expect 0 "$right_answer" env LD_LIBRARY_PATH="$2" ./consumer
    done
    expect 0 "$right_answer" "$1/bin/clfftx" run -- ./consumer
    expect 0 "" cmake -S source -B cmake-build -DCMAKE_PREFIX_PATH="$1"
    expect 0 "" cmake --build cmake-build
    expect 0 "$right_answer" cmake-build/consumer
    expect 0 "$right_answer" cmake-build/by-our-name
    expect 0 "[libclfftx.so.0]" readelf -d cmake-build/by-our-name
    check_static cmake-build/static
    flags=$(PKG_CONFIG_LIBDIR="$2/pkgconfig" pkg-config --static --cflags --libs clfftx | sed s/-lclfftx/-l:libclfftx.a/)
    eval "expect 0 '' compile -o consumer source/device.c source/consumer.c $flags -lOpenCL"
    check_static ./consumer
    expect 0 "[default]" "$1/bin/clfftx" devices
}

# shellcheck disable=SC2034 # For the scripts that source this one.
system_clfft=$(PKG_CONFIG_LIBDIR=/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)/pkgconfig \
    pkg-config --variable=libdir clFFT)
