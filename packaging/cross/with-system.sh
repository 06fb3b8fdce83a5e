#!/bin/sh
# Runs a command in a small Debian of a platform's processor, with PoCL and, for Windows, Wine as $WINE. The project's
# folder is there at its own path. The system is unpacked into target/systems at first use, and needs no root.
# Usage: with-system.sh PLATFORM COMMAND...
set -eu
project=$(cd "$(dirname "$0")/../.." && pwd)
platform=${1:-}

case $platform in
windows-i686 | linux-i686) architecture=i386 wine=,wine32 loader=wine server=wineserver32 ;;
windows-x86_64 | linux-x86_64) architecture=amd64 wine=,wine64 loader=wine64 server=wineserver64 ;;
linux-aarch64) architecture=arm64 wine='' ;;
*)
    echo "usage: $0 PLATFORM COMMAND..., with a Windows or Linux platform that docs/platforms.md lists" >&2
    exit 2
    ;;
esac
shift
# Cargo reads all of the project but its target folder, and would follow the links in this one.
root=$project/target/systems/$architecture

mkdir -p "${root%/*}"
{
    flock 9
    "$project/scripts/setup.sh" packages mmdebstrap debian-archive-keyring bubblewrap
    [ $architecture != arm64 ] || "$project/scripts/setup.sh" packages qemu-user-static
    if [ ! -d "$root" ]; then
        echo "unpacking Debian for $architecture into $root" >&2
        rm -rf "$root.new"
        mmdebstrap --quiet --mode=chrootless --variant=extract --skip=check/qemu,check/chrootless \
            --architectures=$architecture \
            --include="pocl-opencl-icd,ocl-icd-libopencl1,libc-bin,dash,coreutils,diffutils,grep$wine" bookworm "$root.new"
        mv "$root.new" "$root"
    fi
} 9>"$root.lock"

set -- --setenv PATH /usr/bin:/bin --setenv HOME /root --setenv LC_ALL C.UTF-8 "$@"
if [ "${platform%-*}" = windows ]; then
    # Each run has a new prefix, with the zlib that an install would have given Wine. A crash must not wait for a debugger.
    set -- --setenv WINE "/usr/lib/wine/$loader" --setenv WINESERVER "/usr/lib/wine/$server" --setenv WINEDEBUG -all \
        --setenv WINEPREFIX /tmp/wine --setenv WINEDLLOVERRIDES 'mscoree,mshtml,winemenubuilder.exe,winedbg.exe=' \
        --ro-bind "$root/usr/${platform#*-}-w64-mingw32/lib/zlib1.dll" /tmp/wine/drive_c/windows/system32/zlib1.dll "$@"
fi
set -- bwrap --bind "$root" / --dev /dev --proc /proc --ro-bind /sys /sys --tmpfs /tmp --dir /root \
    --bind "$project" "$project" --chdir "$project" --unshare-pid --die-with-parent --clearenv "$@"
[ $architecture = arm64 ] || exec "$@"

# The tests and PoCL start further Arm programs. From Linux 6.7, a user namespace has a table of such formats of its own.
# shellcheck disable=SC2016 # The inner shell expands them.
exec unshare --user --map-root-user --mount sh -ec '
    mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
    grep "^:" /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register
    exec "$@"' sh "$@"
