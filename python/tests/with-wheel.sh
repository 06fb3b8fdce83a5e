#!/bin/sh
# Installs the wheel of `make wheel` outside the checkout, and runs Python there with these arguments.
# Usage: with-wheel.sh ARGUMENT...
set -eu
python=$PWD/build/python/tools/bin/python
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$python" -m pip install --quiet --disable-pip-version-check --no-index --no-deps --target "$work/site" \
    "${WHEEL:-$(echo build/python/wheel/*.whl)}"
cd "$work"
PYTHONPATH="$work/site" "$python" "$@"
