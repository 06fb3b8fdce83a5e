#!/bin/sh
# Takes clfftx into a CMake project by FetchContent, from a git URL.
# Usage: fetch.sh TARGET_FOLDER
# shellcheck source=packaging/tests/consumer.sh
. packaging/tests/consumer.sh

publish_checkout
cp "$root/packaging/tests/fetcher/CMakeLists.txt" source

# The folder and settings of crate.sh, which has built the dependencies.
export CARGO_TARGET_DIR="$1/crate" CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0
expect 0 "" cmake -S source -B "its build" -DURL="file://$work/clfftx-under-test.git" \
    -DCOMMIT="$(git -C clfftx-under-test.git rev-parse HEAD)" \
    -DCLFFTX_CARGO_PROFILE=dev -DCLFFTX_CARGO_TARGET_DIR="$CARGO_TARGET_DIR"
expect 0 "" cmake --build "its build"
expect 0 "$right_answer" "its build/with-clFFT"
expect 0 "$right_answer" "its build/with-clfftx"
expect 0 "[libclfftx.so]" readelf -d "its build/with-clfftx"
check_static "its build/with-static"
"${CARGO:-cargo}" clean --quiet --manifest-path "$root/Cargo.toml" --package clfftx
finish
