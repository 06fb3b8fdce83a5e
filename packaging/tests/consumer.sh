# shellcheck shell=sh
# Sourced by the tests that build a user's program outside the checkout.
# shellcheck source=packaging/tests/harness.sh
. packaging/tests/harness.sh
cp -R "$root/packaging/tests/consumer" source
cp "$root"/c_tests/support/device.[ch] "$root/c_tests/support/check.h" source
right_answer="Bin 0 is 17.000."

# use_install PREFIX LIBDIR: builds and runs the program through pkg-config and CMake, and runs the tool.
use_install() {
    rm -rf cmake-build consumer
    flags=$(PKG_CONFIG_LIBDIR="$2/pkgconfig" pkg-config --cflags --libs 'clFFT >= 2.12')
    # pkg-config quotes its output for a shell to read.
    eval "expect 0 '' compile -o consumer source/device.c source/consumer.c -MD $flags -lOpenCL"
    expect 0 "$work/" grep clFFT.h consumer.d
    expect 0 "$right_answer" env LD_LIBRARY_PATH="$2" ./consumer
    expect 0 "$right_answer" "$1/bin/clfftx" run -- ./consumer
    expect 0 "" cmake -S source -B cmake-build -DCMAKE_PREFIX_PATH="$1"
    expect 0 "" cmake --build cmake-build
    expect 0 "$right_answer" cmake-build/consumer
    expect 0 "[default]" "$1/bin/clfftx" devices
}
