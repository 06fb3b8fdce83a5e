#!/bin/sh
# Builds the wheel of the platform that packaging/cross/with-toolchain.sh has chosen, with the licences of its crates.
# Usage: wheel.sh FOLDER
set -eu
tools=build/python/tools/bin
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
case $CLFFTX_PLATFORM in
linux-*)
    # Python ends a daemon thread through the system's unwinder, with which Zig's own would crash.
    processor=${CLFFTX_PLATFORM#*-}
    scripts/setup.sh packages "libgcc-s1-$(echo "$processor" | sed 's/x86_64/amd64/; s/i686/i386/; s/aarch64/arm64/')-cross"
    options="--compatibility=manylinux2014 -- -C link-arg=/usr/$processor-linux-gnu/lib/libgcc_s.so.1"
    ;;
*) options= ;;
esac
# shellcheck disable=SC2086 # Several words.
"$tools/maturin" build --release --locked --target "$CARGO_BUILD_TARGET" --out "$work" $options
"$tools/wheel" unpack --dest "$work/files" "$work"/*.whl
packaging/licences.sh clfftx-python >"$(echo "$work"/files/*/*.dist-info/licenses)/THIRD-PARTY.txt"
mkdir -p "$1"
"$tools/wheel" pack --dest-dir "$1" "$work"/files/*
