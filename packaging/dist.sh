#!/bin/sh
# Builds the tarball and, where dpkg exists, the .deb. `make dist` calls it.
# Usage: dist.sh VERSION API_VERSION FOLDER
set -eu
umask 022
version=$1 api_version=$2 dist=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$dist"

# install_tree DESTDIR PREFIX LIBDIR
install_tree() {
    "${MAKE:-make}" -s install DESTDIR="$1" PREFIX="$2" LIBDIR="$3" INCLUDEDIR="$2/include" BINDIR="$2/bin"
    find "$1$2/bin" "$1$3" -type f \( -name clfftx -o -name '*.so*' \) -exec strip --strip-unneeded {} +
    mkdir -p "$1$2/share/doc/clfftx"
    for item in README.md LICENSE-* docs; do
        [ ! -e "$item" ] || cp -R "$item" "$1$2/share/doc/clfftx"
    done
}

name=clfftx-$version-$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m)
install_tree "$work" "/$name" "/$name/lib"
tar -czf "$dist/$name.tar.gz" --owner=0 --group=0 --sort=name -C "$work" "$name"
echo "$dist/$name.tar.gz"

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
dpkg-deb --root-owner-group -Zgzip --build "$tree" "$dist/clfftx_${version}_$architecture.deb" >/dev/null
echo "$dist/clfftx_${version}_$architecture.deb"
