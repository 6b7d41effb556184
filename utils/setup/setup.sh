#!/usr/bin/env bash
# Installs the toolchain and the wheels, unless they are up to date.
set -euo pipefail
cd "$(dirname "$0")/../.."

stamp=.venv/setup-inputs.sha256
inputs=$(sha256sum pyproject.toml requirements.txt utils/setup/*)

if [[ -x .toolchain/bin/mlir-tblgen && -x .venv/bin/python && -f $stamp &&
  $(<"$stamp") == "$inputs" ]]; then
  exit
fi

bash utils/setup/toolchain.sh

if [[ ! -x .venv/bin/python || ! -x .venv/bin/pip ]]; then
  # The Python that came with the toolchain, not whichever is first on PATH.
  PATH=$PWD/.toolchain/bin:/usr/bin python3 -m venv --clear .venv
fi
echo "Installing wheels into .venv"
.venv/bin/python -m pip install --quiet --disable-pip-version-check \
  --only-binary :all: --requirement requirements.txt
# Only the path to python/ and the commands: make builds the rest.
.venv/bin/python -m pip install --quiet --disable-pip-version-check \
  --no-deps --no-build-isolation --editable . \
  --config-settings wheel.cmake=false --config-settings wheel.py-api=py3 \
  --config-settings editable.mode=inplace

echo "$inputs" >"$stamp"
