#!/bin/sh
# Runs a command with cargo, CC and the other tools aimed at a platform, on an x86-64 Linux machine. What is missing is
# installed, from Debian or into target/toolchains.
# Usage: with-toolchain.sh PLATFORM COMMAND...
set -eu
project=$(cd "$(dirname "$0")/../.." && pwd)
# Cargo reads all of the project but its target folder, and would follow the links in this one.
cross=$project/target/toolchains
platform=${1:-}
system=${platform%-*} processor=${platform#*-}
tools=$cross/$platform

# Rust's ordinary Windows targets need Windows 10.
case $platform in
windows-x86_64 | windows-i686) target=$processor-win7-windows-gnu ;;
linux-x86_64 | linux-aarch64) target=$processor-unknown-linux-gnu zig_target=$processor-linux-gnu.2.17 ;;
linux-i686) target=i686-unknown-linux-gnu zig_target=x86-linux-gnu.2.17 ;;
macos-x86_64 | macos-aarch64) target=$processor-apple-darwin zig_target=$processor-macos.11.0-none ;;
*)
    echo "usage: $0 PLATFORM COMMAND..., with a platform that docs/platforms.md lists" >&2
    exit 2
    ;;
esac
shift

# write_tool NAME LINE
write_tool() {
    printf '#!/bin/sh\n%s "$@"\n' "$2" >"$tools/$1.new"
    chmod +x "$tools/$1.new"
    mv "$tools/$1.new" "$tools/$1"
}

use_mingw() {
    "$project/scripts/setup.sh" packages "gcc-mingw-w64-$(echo "$processor" | tr _ -)-win32"
    prefix=$processor-w64-mingw32
    export CC="$prefix-gcc-win32" AR="$prefix-ar" NM="$prefix-nm" STRIP="$prefix-strip" WINDRES="$prefix-windres"
    write_tool link "exec \"$lld\" -flavor link"
    export MSVC_LINK="$tools/link"
}

# Zig links against any glibc, and for macOS without Apple's SDK. cargo-zigbuild translates rustc's linker options.
use_zig() {
    "$project/scripts/setup.sh" packages python3-venv
    if [ ! -x "$cross/zig/bin/cargo-zigbuild" ]; then
        python3 -m venv "$cross/zig"
        "$cross/zig/bin/pip" install --quiet --disable-pip-version-check ziglang==0.14.1 cargo-zigbuild==0.24.1
    fi
    write_tool cc "PATH=\"$cross/zig/bin:\$PATH\" exec cargo-zigbuild zig cc -- -target $zig_target"
    export CC="$tools/cc" AR=llvm-ar NM="llvm-nm --no-llvm-bc" STRIP=llvm-strip
    [ "$system" = macos ] || return 0
    # Zig's own linker cannot limit a library's exports.
    stubs=$(echo "$cross"/zig/lib/python*/site-packages/ziglang/lib/libc/darwin)
    options="-arch $(echo "$processor" | sed s/aarch64/arm64/) -platform_version macos 11.0 11.0"
    write_tool ld "exec \"$lld\" -flavor darwin $options -L \"$stubs\""
    export LD="$tools/ld" MACOSX_DEPLOYMENT_TARGET=11.0
}

has_standard_library() { [ -d "$sysroot/lib/rustlib/$target" ]; }

find_rust_source() {
    source=$sysroot/lib/rustlib/src
    fetched=$cross/rust-src-$release
    [ -d "$source" ] || [ -d "$fetched" ] || rustup component add rust-src 2>/dev/null || fetch_rust_source
    [ ! -d "$fetched" ] || source=$fetched/lib/rustlib/src
}

fetch_rust_source() {
    if ! installer=$(command -v micromamba || command -v conda); then
        echo "$platform needs the source of Rust $release: run \`rustup component add rust-src\`, or install micromamba" >&2
        exit 1
    fi
    "$installer" create -q -y -p "$fetched.new" --override-channels -c conda-forge --no-deps "rust-src=$release" >&2
    mv "$fetched.new" "$fetched"
}

# Cargo then builds the standard library too. A sysroot of links leaves the installed Rust as it is.
use_rust_source() {
    find_rust_source
    libraries=$tools/sysroot-$release/lib/rustlib
    mkdir -p "$libraries/$target/lib"
    ln -sfn "$source" "$libraries/src"
    ln -sfn "$sysroot/lib/rustlib/$host" "$libraries/$host"
    write_tool "rustc-$release" "exec \"$sysroot/bin/rustc\" --sysroot \"$tools/sysroot-$release\""
    export RUSTC="$tools/rustc-$release" RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std,panic_unwind
    export CARGO_UNSTABLE_BUILD_STD_FEATURES=panic-unwind
    [ "$system" = windows ] || return 0
    # Every link needs these two, and cargo does not make them.
    for object in rsbegin rsend; do
        [ -f "$libraries/$target/lib/$object.o" ] || "$RUSTC" --target "$target" --emit obj \
            -o "$libraries/$target/lib/$object.o" "$source/rust/library/rtstartup/$object.rs"
    done
}

mkdir -p "$tools"
sysroot=$(rustc --print sysroot) host=$(rustc --print host-tuple) release=$(rustc --version | cut -d' ' -f2)
lld=$sysroot/lib/rustlib/$host/bin/rust-lld
{
    flock 9
    "$project/scripts/setup.sh" packages llvm
    if [ "$system" = windows ]; then use_mingw; else use_zig; fi
    has_standard_library || rustup target add "$target" 2>/dev/null || use_rust_source
} 9>"$cross/toolchain.lock"

# Folders of their own, because cargo builds the macro crates again whenever RUSTC_BOOTSTRAP comes or goes.
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$project/target}/cross${CARGO_UNSTABLE_BUILD_STD:+-with-std}"
export CARGO_BUILD_TARGET="$target" CLFFTX_PLATFORM="$platform"
exec env "CARGO_TARGET_$(echo "$target" | tr 'a-z-' 'A-Z_')_LINKER=$CC" "$@"
