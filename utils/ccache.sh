#!/usr/bin/env bash
# The compiler launcher: ccache, set up to share results between checkouts.
set -euo pipefail
root=${0%/utils/ccache.sh}

# ccache makes most paths relative, but not that of `-Xclang -include`.
set -- "${@#"$PWD"/}"

# A precompiled header holds absolute paths, so each checkout builds its own,
# and its bytes must stay out of the key of the files that use it. ccache reads
# the .sum file in its place. That can be constant, because ccache also reads
# every header that went into the precompiled one.
if [[ " $* " == *" -emit-pch "* ]]; then
  previous=
  for argument; do
    [[ $previous == -o ]] && echo precompiled >"$argument.sum"
    previous=$argument
  done
  exec "$@"
fi

export CCACHE_BASEDIR=$root
export CCACHE_PCH_EXTSUM=1
export CCACHE_SLOPPINESS=pch_defines,time_macros
PATH=$root/.toolchain/bin:$PATH exec ccache "$@"
