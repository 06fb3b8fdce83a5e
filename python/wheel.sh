#!/bin/sh
# Builds the wheel of the platform that packaging/cross/with-toolchain.sh has chosen, with the licences of its crates.
# Usage: wheel.sh FOLDER
set -eu
tools=build/python/tools/bin
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
case $CLFFTX_PLATFORM in
linux-*) policy=--compatibility=manylinux2014 ;;
*) policy= ;;
esac
"$tools/maturin" build --release --locked --target "$CARGO_BUILD_TARGET" $policy --out "$work"
"$tools/wheel" unpack --dest "$work/files" "$work"/*.whl
packaging/licences.sh clfftx-python >"$(echo "$work"/files/*/*.dist-info/licenses)/THIRD-PARTY.txt"
mkdir -p "$1"
"$tools/wheel" pack --dest-dir "$1" "$work"/files/*
