// RUN: tile-opt %s --tile-assign-layouts --tma-allocate --tma-check-resources \
// RUN:   --split-input-file --verify-diagnostics

!tiles = !tile.partition<64x64, memref<?x?xf16>>
!view = !tma.view<64x64xf16>

tile.kernel @fenced(%A: memref<?x?xf16>, %i: index, %parity: i32)
    attributes {target = "sm_90a", warps = 4} {
  %tiles = tile.partition %A : !tiles
  %view = tma.alloc : !view
  %full = tma.alloc : !tma.mbarrier
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  tile.fetch %tiles[%i, %i] to %view signal %full : !tiles, !view
  tma.wait %full parity %parity
  tma.proxy_fence
  tile.mma %view, %view, %zero : !view, !view -> tensor<64x64xf32>
}

// -----

!tiles = !tile.partition<64x64, memref<?x?xf16>>
!view = !tma.view<64x64xf16>

tile.kernel @no_fence(%A: memref<?x?xf16>, %i: index, %parity: i32)
    attributes {target = "sm_90a", warps = 4} {
  %tiles = tile.partition %A : !tiles
  %view = tma.alloc : !view
  %full = tma.alloc : !tma.mbarrier
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  tile.fetch %tiles[%i, %i] to %view signal %full : !tiles, !view
  // expected-note @below {{that access is here}}
  tma.wait %full parity %parity
  // expected-error @below {{needs a proxy fence after an earlier access to its memory}}
  tile.mma %view, %view, %zero : !view, !view -> tensor<64x64xf32>
}

// -----

!tiles = !tile.partition<64x64, memref<?x?xf16>>
!view = !tma.view<64x64xf16>

tile.kernel @fence_before_the_tile_has_landed(%A: memref<?x?xf16>, %i: index, %parity: i32)
    attributes {target = "sm_90a", warps = 4} {
  %tiles = tile.partition %A : !tiles
  %view = tma.alloc : !view
  %full = tma.alloc : !tma.mbarrier
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  tile.fetch %tiles[%i, %i] to %view signal %full : !tiles, !view
  tma.proxy_fence
  // expected-note @below {{that access is here}}
  tma.wait %full parity %parity
  tma.sync group
  // expected-error @below {{needs a proxy fence after an earlier access to its memory}}
  tile.mma %view, %view, %zero : !view, !view -> tensor<64x64xf32>
}

// -----

!tiles = !tile.partition<64x64, memref<?x?xf16>>
!view = !tma.view<64x64xf16>

tile.kernel @fence_by_one_thread(%A: memref<?x?xf16>, %i: index, %parity: i32)
    attributes {target = "sm_90a", warps = 4} {
  %tiles = tile.partition %A : !tiles
  %view = tma.alloc : !view
  %full = tma.alloc : !tma.mbarrier
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  tile.fetch %tiles[%i, %i] to %view signal %full : !tiles, !view
  // expected-note @below {{that access is here}}
  tma.wait %full parity %parity
  tma.elect group {
    tma.proxy_fence
  }
  // expected-error @below {{needs a proxy fence after an earlier access to its memory}}
  tile.mma %view, %view, %zero : !view, !view -> tensor<64x64xf32>
}

// -----

!tiles = !tile.partition<64x64, memref<?x?xf16>>
!view = !tma.view<64x64xf16>

tile.kernel @fence_in_one_branch(%A: memref<?x?xf16>, %i: index, %parity: i32)
    attributes {target = "sm_90a", warps = 4} {
  %tiles = tile.partition %A : !tiles
  %view = tma.alloc : !view
  %full = tma.alloc : !tma.mbarrier
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %condition = arith.cmpi eq, %i, %i : index
  tile.fetch %tiles[%i, %i] to %view signal %full : !tiles, !view
  // expected-note @below {{that access is here}}
  tma.wait %full parity %parity
  scf.if %condition {
    tma.proxy_fence
  }
  // expected-error @below {{needs a proxy fence after an earlier access to its memory}}
  tile.mma %view, %view, %zero : !view, !view -> tensor<64x64xf32>
}

// -----

!tiles = !tile.partition<64x64, memref<?x?xf16>>
!view = !tma.view<64x64xf16>

tile.kernel @refill_while_threads_read(%A: memref<?x?xf16>, %i: index, %parity: i32)
    attributes {target = "sm_90a", warps = 4} {
  %tiles = tile.partition %A : !tiles
  %view = tma.alloc : !view
  %full = tma.alloc : !tma.mbarrier
  tile.fetch %tiles[%i, %i] to %view signal %full : !tiles, !view
  tma.wait %full parity %parity
  // expected-note @below {{that access is here}}
  %x = tile.read %view : !view
  // expected-error @below {{needs a barrier after an earlier access to its memory}}
  tile.fetch %tiles[%i, %i] to %view signal %full : !tiles, !view
}

// -----

!tiles = !tile.partition<64x64, memref<?x?xf16>>
!view = !tma.view<64x64xf16>

tile.kernel @list_not_yet_written(%A: memref<?x?xf16>, %i: index, %parity: i32)
    attributes {target = "sm_90a", warps = 4} {
  %tiles = tile.partition %A : !tiles
  %view = tma.alloc : !view
  %full = tma.alloc : !tma.mbarrier
  %list = tma.alloc : !tma.view<64xi32>
  %rows = tile.iota along 0 : tensor<64xi32>
  // expected-note @below {{that access is here}}
  tile.write %rows, %list : !tma.view<64xi32>
  // expected-error @below {{needs a barrier after an earlier access to its memory}}
  tile.fetch %tiles[%list : !tma.view<64xi32>, %i] to %view signal %full : !tiles, !view
}

// -----

!tiles = !tile.partition<64x64, memref<?x?xf16>>
!view = !tma.view<64x64xf16>

tile.kernel @list_still_being_read(%A: memref<?x?xf16>, %i: index, %parity: i32)
    attributes {target = "sm_90a", warps = 4} {
  %tiles = tile.partition %A : !tiles
  %view = tma.alloc : !view
  %full = tma.alloc : !tma.mbarrier
  %list = tma.alloc : !tma.view<64xi32>
  %rows = tile.iota along 0 : tensor<64xi32>
  // expected-note @below {{that access is here}}
  tile.fetch %tiles[%list : !tma.view<64xi32>, %i] to %view signal %full : !tiles, !view
  // expected-error @below {{needs a barrier after an earlier access to its memory}}
  tile.write %rows, %list : !tma.view<64xi32>
}
