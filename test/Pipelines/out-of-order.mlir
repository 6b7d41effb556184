// A pass that runs too early names the one that it needs.

// DEFINE: %{refuse} = %status 1 tile-opt %s
// DEFINE: %{needs} = 2>&1 | FileCheck %s --check-prefix

// RUN: %{refuse} --tile-simplify %{needs}=PREPARE
// RUN: %{refuse} --tile-fit-stages %{needs}=PREPARE
// RUN: %{refuse} --ring-split-roles %{needs}=PREPARE
// RUN: %{refuse} --tile-stage %{needs}=PREPARE
// RUN: %{refuse} --tile-assign-layouts %{needs}=PREPARE
// RUN: %{refuse} --convert-ring-to-tma %{needs}=PREPARE
// RUN: %{refuse} --tma-check-resources %{needs}=PREPARE
// RUN: %{refuse} --tile-bind-launch %{needs}=PREPARE
// RUN: %{refuse} --convert-tile-to-nvvm %{needs}=PREPARE
// RUN: %{refuse} --convert-ring-to-nvvm %{needs}=PREPARE
// RUN: %{refuse} --convert-kernel-to-llvm %{needs}=PREPARE
// PREPARE: error: kernel has no target or no warps; run --tile-prepare first

// RUN: %{refuse} --tile-prepare --convert-ring-to-tma %{needs}=LAYOUTS
// RUN: %{refuse} --tile-prepare --tma-allocate %{needs}=LAYOUTS
// RUN: %{refuse} --tile-prepare --tma-insert-fences %{needs}=LAYOUTS
// RUN: %{refuse} --tile-prepare --tma-check-resources %{needs}=LAYOUTS
// RUN: %{refuse} --tile-prepare --tile-bind-launch %{needs}=LAYOUTS
// RUN: %{refuse} --tile-prepare --convert-tile-to-nvvm %{needs}=LAYOUTS
// RUN: %{refuse} --tile-prepare --convert-tma-to-nvvm %{needs}=LAYOUTS
// LAYOUTS: error: 'tma.alloc' op has no layout; run --tile-assign-layouts first

// RUN: %{refuse} --tile-prepare --tile-assign-layouts --tile-bind-launch %{needs}=ALLOCATE
// ALLOCATE: error: kernel must be allocated

// RUN: %{refuse} --tile-prepare --convert-kernel-to-llvm %{needs}=BIND
// BIND: error: kernel has no manifest; run --tile-bind-launch first

tile.kernel @buffer() {
  %view = tma.alloc : !tma.view<64xf32>
}
