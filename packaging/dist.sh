#!/bin/sh
# Builds the archive for CLFFTX_PLATFORM, or else this machine's and, where dpkg exists, its .deb. `make dist` calls it.
# Usage: dist.sh VERSION API_VERSION FOLDER
set -eu
umask 022
version=$1 api_version=$2 dist=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$dist"

platform=${CLFFTX_PLATFORM:-linux-$(uname -m)}
packaging/licences.sh >"$work/THIRD-PARTY-LICENSES.txt"

# install_tree DESTDIR PREFIX LIBDIR. The MPI library is left out, since it serves only the MPI that built it.
install_tree() {
    "${MAKE:-make}" -s install MPICC= DESTDIR="$1" PREFIX="$2" LIBDIR="$3" INCLUDEDIR="$2/include" BINDIR="$2/bin"
    # The files for macOS are signed, and stay as their linker made them.
    [ "${platform%-*}" = macos ] ||
        find "$1$2/bin" "$1$3" -type f \( -path "$1$2/bin/*" -o -name '*.so*' \) -exec "${STRIP:-strip}" {} +
    mkdir -p "$1$2/share/doc/clfftx"
    cp -R README.md LICENSE-* docs "$work/THIRD-PARTY-LICENSES.txt" "$1$2/share/doc/clfftx"
}

# add_dlls PLATFORM FOLDER
add_dlls() {
    mkdir "$2"
    for dll in clAmdFft.Runtime.dll clFFT.dll; do
        "${1#*-}-w64-mingw32-strip" -o "$2/$dll" "build/cross/$1/release/lib/$dll"
    done
}

name=clfftx-$version-$platform
install_tree "$work" "/$name" "/$name/lib"
cp "packaging/systems/${platform%-*}.txt" "$work/$name/README.txt"
case $platform in
windows-x86_64) add_dlls windows-i686 "$work/$name/bin/32-bit" ;;
windows-i686) add_dlls windows-x86_64 "$work/$name/bin/64-bit" ;;
esac
case $platform in
windows-*)
    archive=$name.zip
    # Notepad needs these line ends before Windows 10.
    sed -i 's/\r*$/\r/' "$work/$name/README.txt" "$work/$name"/share/doc/clfftx/*LICENSE*
    (cd "$work" && zip -qrX "$archive" "$name")
    ;;
*)
    archive=$name.tar.gz
    tar -czf "$work/$archive" --owner=0 --group=0 --sort=name -C "$work" "$name"
    ;;
esac

# publish FILE
publish() {
    mv "$work/$1" "$dist/$1"
    (cd "$dist" && flock . sh -c 'sha256sum clfftx[-_]* >SHA256SUMS')
    echo "$dist/$1"
}

publish "$archive"
[ -z "${CLFFTX_PLATFORM:-}" ] || exit 0
if ! command -v dpkg-deb >/dev/null; then
    echo "no .deb: this system has no dpkg-deb" >&2
    exit 0
fi
tree=$work/debian/clfftx
architecture=$(dpkg --print-architecture)
libdir=/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)
install_tree "$tree" /usr "$libdir"
chmod 644 "$tree$libdir"/*.so.*
cat LICENSE-* >"$tree/usr/share/doc/clfftx/copyright"
mkdir "$tree/DEBIAN"
echo "activate-noawait ldconfig" >"$tree/DEBIAN/triggers"
printf '%s\n' "libclFFT 2 libclfft2 (>= $api_version)" "libclfftx 0 clfftx (>= $version)" >"$tree/DEBIAN/shlibs"
(cd "$tree" && find usr -type f -exec md5sum {} + >DEBIAN/md5sums)

# dpkg-shlibdeps insists on a source package around it.
: >"$work/debian/control"
libraries=$(cd "$work" && dpkg-shlibdeps -O --warnings=0 "$tree/usr/bin/clfftx" "$tree$libdir/libclFFT.so.2")
# clfft-client demands the exact revision of the distribution's libclfft2, so claim that one.
provided=$(apt-cache show --no-all-versions libclfft2 2>/dev/null | sed -n "s/^Version: \($api_version.*\)/\1/p")

cat >"$tree/DEBIAN/control" <<CONTROL
Package: clfftx
Version: $version
Architecture: $architecture
Maintainer: The clfftx project
Section: libs
Priority: optional
Installed-Size: $(du -sk "$tree/usr" | cut -f1)
Depends: ${libraries#*=}, ocl-icd-libopencl1 | libopencl1, ocl-icd-opencl-dev | opencl-dev
Provides: libclfft2 (= ${provided:-$api_version}), libclfft-dev (= ${provided:-$api_version})
Conflicts: libclfft2, libclfft-dev
Replaces: libclfft2, libclfft-dev
Description: OpenCL FFT library that replaces clFFT and clAmdFft
 Programs written for clFFT or clAmdFft run on it unchanged. The package holds
 the libraries, their headers and the clfftx diagnostic tool.
CONTROL
dpkg-deb --root-owner-group -Zgzip --build "$tree" "$work/clfftx_${version}_$architecture.deb" >/dev/null
publish "clfftx_${version}_$architecture.deb"
