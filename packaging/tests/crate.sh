#!/bin/sh
# Uses clfftx as another crate does, by a git URL, and packages it.
# Usage: crate.sh TARGET_FOLDER
# shellcheck source=packaging/tests/harness.sh
. packaging/tests/harness.sh

publish_checkout
mkdir -p user/src
cp "$root/examples/spectrum.rs" user/src/main.rs
cp "$root/Cargo.lock" user
cat >user/Cargo.toml <<MANIFEST
[package]
name = "user"
version = "0.1.0"
edition = "2021"

[dependencies]
clfftx = { git = "file://$work/clfftx-under-test.git" }
MANIFEST

# A folder of its own keeps the dependencies for the next run, and the checkout's libraries as they are.
export CARGO_TARGET_DIR="$1/crate" CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0
export CLFFTX_DEVICE="${CLFFTX_TEST_DEVICE:-}"
cargo=${CARGO:-cargo}
expect 0 "all 501 bins are right" "$cargo" run --manifest-path user/Cargo.toml
expect 0 "" nm "$CARGO_TARGET_DIR/debug/user" "$CARGO_TARGET_DIR"/debug/deps/libclfftx*.so
cp output symbols
expect 1 "" grep -E ' (clfft[A-Zx]|clAmdFft)[A-Za-z_]*$' symbols
expect 1 "no OpenCL device" env OCL_ICD_VENDORS="$work/user/src" "$CARGO_TARGET_DIR/debug/user"

expect 0 "Verifying clfftx" "$cargo" package --manifest-path "$root/Cargo.toml" --package clfftx --allow-dirty
"$cargo" clean --quiet --manifest-path user/Cargo.toml --package clfftx
rm -rf "${CARGO_HOME:-$HOME/.cargo}"/git/*/clfftx-under-test-*
finish
