#!/usr/bin/env bash
# The compiler launcher: ccache, set up to share results between checkouts.
set -euo pipefail
root=${0%/utils/ccache.sh}

# ccache makes most paths relative, but not that of `-Xclang -include`.
arguments=("${@#"$PWD"/}")

# A precompiled header holds absolute paths, so each checkout builds its own.
# To key the files that use it, ccache reads a .sum file in its place: a hash of
# the headers that went into it.
if [[ " $* " == *" -emit-pch "* ]]; then
  "${arguments[@]}"
  for i in "${!arguments[@]}"; do
    case ${arguments[i]} in
    -o) output=${arguments[i + 1]} ;;
    -MF) depfile=${arguments[i + 1]} ;;
    esac
  done
  # shellcheck disable=SC2162 # A depfile escapes spaces and line ends with \.
  read -a rule <"$depfile"
  cat "${rule[@]:1}" | sha256sum >"$output.sum"
  exit
fi

export CCACHE_BASEDIR=$root
export CCACHE_PCH_EXTSUM=1
export CCACHE_SLOPPINESS=pch_defines,time_macros
PATH=$root/.toolchain/bin:$PATH exec ccache "${arguments[@]}"
