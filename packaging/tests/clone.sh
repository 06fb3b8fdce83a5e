#!/bin/sh
# Installs from a clone of a git URL, which holds only what git does not ignore.
# Usage: clone.sh RELEASE_FOLDER
# shellcheck source=packaging/tests/consumer.sh
. packaging/tests/consumer.sh

publish_checkout
git clone -q "file://$work/clfftx-under-test.git" clone

# Built dependencies save minutes. They are copied, so that the clone cannot disturb the checkout's build.
mkdir -p clone/target/release
cp -a "$1/.fingerprint" "$1/build" "$1/deps" clone/target/release

# Optimising the project's own crates once more would take as long again, and show nothing new.
cargo="${CARGO:-cargo} --config profile.release.package.clfftx.opt-level=0"
cargo="$cargo --config profile.release.package.clfftx-tool.opt-level=0"
expect 0 "" env CARGO_TARGET_DIR=target make -C clone install PREFIX="$work/prefix" CARGO="$cargo"
rm -rf clone
use_install "$work/prefix" "$work/prefix/lib"
finish
