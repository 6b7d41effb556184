#!/usr/bin/env bash
# Makes .toolchain a prefix that holds clang, LLVM and MLIR 22: a link to the
# system's packages where apt can supply them, else a conda-forge environment.
# Runs in the root of the checkout.
set -euo pipefail

mapfile -t apt_packages <utils/setup/apt-packages.txt
mapfile -t conda_packages <utils/setup/conda-packages.txt

has_command() {
  command -v "$1" >/dev/null
}

has_apt_packages() {
  local states
  states=$(dpkg-query --show --showformat='${db:Status-Status}\n' \
    "${apt_packages[@]}" 2>/dev/null) && ! grep -qvx installed <<<"$states"
}

as_root() {
  if [[ $(id -u) == 0 ]]; then "$@"; else sudo --non-interactive "$@"; fi
}

apt_can_install() {
  has_command apt-get && as_root true 2>/dev/null || return 1
  # One unreachable source fails the update, though we may not need that one.
  as_root apt-get -qq update || true
  apt-get --simulate install "${apt_packages[@]}" &>/dev/null
}

use_apt() {
  if ! has_apt_packages; then
    echo "Installing LLVM and MLIR 22 and the build tools with apt"
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install \
      --no-install-recommends --no-remove "${apt_packages[@]}"
  fi
  ln -sfT /usr/lib/llvm-22 .toolchain
}

use_conda() {
  local installer=$1 action=create
  [[ -L .toolchain ]] && rm .toolchain
  [[ -f .toolchain/conda-meta/history ]] && action=install
  echo "Installing LLVM and MLIR 22 and the build tools with $installer"
  "$installer" "$action" --yes --prefix "$PWD/.toolchain" \
    --override-channels --channel conda-forge "${conda_packages[@]}"
}

# A checkout that has an environment keeps it.
if [[ ${TILERING_USE_CONDA:-0} == 0 && ! -d .toolchain/conda-meta ]] &&
  { has_apt_packages || apt_can_install; }; then
  use_apt
  exit
fi

for installer in micromamba mamba conda; do
  if has_command "$installer"; then
    use_conda "$installer"
    exit
  fi
done

cat >&2 <<EOF
error: TileRing needs LLVM and MLIR 22, and found no way to install them.
Do one of these, then run make again:
  - Put micromamba, mamba or conda on PATH. Micromamba is a single program that
    needs no root: see "Micromamba Installation" in the Mamba documentation.
  - On a system whose apt has MLIR 22, have an administrator run:
      apt-get install ${apt_packages[*]}
To build against an MLIR 22 of your own, see docs/building.md.
EOF
exit 1
