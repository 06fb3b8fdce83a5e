#!/bin/sh
# Uses the tarball and the .deb of `make dist`, and installs and uninstalls.
# shellcheck source=packaging/tests/consumer.sh
. packaging/tests/consumer.sh
expect 0 "" make -C "$root" dist DIST="$work/dist"
expect 0 ".deb: OK" env -C dist sha256sum --check SHA256SUMS

mkdir "moved here"
tar -xzf dist/*.tar.gz -C "moved here" --strip-components=1
use_install "$work/moved here" "$work/moved here/lib"
for version in 2.13 3.0 1.0; do
    expect 1 "considered but not accepted" cmake -S source -B cmake-build -DWANTED=$version \
        -DCMAKE_PREFIX_PATH="$work/moved here"
done

# Other tests need the system's clFFT, so the .deb is only unpacked, and apt only says what it would do.
dpkg-deb --extract dist/*.deb deb
use_install "$work/deb/usr" "$work/deb/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)"
expect 0 "Inst clfftx" apt-get --simulate install ./dist/*.deb python3-gpyfft
expect_also "Remv libclfft2"
expect_also "Remv libclfft-dev"

mkdir -p destdir/opt/lib/cmake
touch destdir/opt/lib/cmake/foreign
expect 0 "" make -C "$root" install DESTDIR="$work/destdir" PREFIX=/opt
expect 0 "" test -x destdir/opt/bin/clfftx
expect 0 "" make -C "$root" uninstall DESTDIR="$work/destdir" PREFIX=/opt
expect 0 "" test "$(find destdir ! -type d -o -iname '*clfft*')" = destdir/opt/lib/cmake/foreign
finish
