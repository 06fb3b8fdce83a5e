#!/bin/sh
# Installs from a clone of a git URL, which holds only what git does not ignore.
# Usage: clone.sh RELEASE_FOLDER
# shellcheck source=packaging/tests/consumer.sh
. packaging/tests/consumer.sh

# A snapshot of the working tree, so that changes are tested before they are committed.
git init -q --bare origin.git
snapshot() { git -C "$root" --git-dir="$work/origin.git" --work-tree="$root" "$@"; }
snapshot add --all
snapshot -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm Snapshot
git clone -q "file://$work/origin.git" clone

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
