// RUN: tile-opt %s --convert-ring-to-tma | FileCheck %s

!view = !tma.view<256xf32 order [0]>
!ring = !ring.ring<2 x [256xf32 order [0]], scope = cluster>
!tiles = !tile.partition<256, memref<?xf32>>

// Each block loads a half for both, and each warp releases the stage in both.
// CHECK-LABEL: @stages_alone
tile.kernel @stages_alone(%X: memref<?xf32>, %i: index)
    attributes {cluster = 2, target = "sm_90a", warps = 2} {
  // CHECK: tma.init %{{.+}}#1 arrivals 4
  // CHECK: tma.wait %{{.+}}#1 parity %{{.+}} cluster shared
  // CHECK: tma.arrive %{{.+}}#0 expect 1024
  // CHECK: tma.load {{.+}} multicast {{.+}} !tma.map<128xf32
  // CHECK: %[[PEER:.+]] = tma.peer
  // CHECK-NEXT: tma.arrive %[[PEER]]
  %tiles = tile.partition %X : !tiles
  %ring = ring.create : !ring
  %at = ring.start : !ring.cursor<2>
  %free = ring.acquire %ring[%at] : !ring
  ring.fill %free from %tiles[%i] multicast : !tiles, !view
  ring.commit %ring[%at] : !ring
  %full = ring.wait %ring[%at] : !ring
  ring.release %ring[%at] : !ring
}

// The ring may be what orders the accesses to Y, so its waits acquire all memory.
// CHECK-LABEL: @roles_share_an_array
tile.kernel @roles_share_an_array(%X: memref<?xf32>, %Y: memref<f32>)
    attributes {cluster = 2, target = "sm_90a", warps = 8} {
  // CHECK-COUNT-2: tma.wait {{.+}} cluster{{$}}
  %tiles = tile.partition %X : !tiles
  %ring = ring.create : !ring
  ring.specialize {
    ring.role "load" warps 4 captures(
        %ring = %ring : !ring, %tiles = %tiles : !tiles, %Y = %Y : memref<f32>) {
      %c0 = arith.constant 0 : index
      %one = arith.constant 1.0 : f32
      %at = ring.start : !ring.cursor<2>
      memref.store %one, %Y[] : memref<f32>
      %free = ring.acquire %ring[%at] : !ring
      ring.fill %free from %tiles[%c0] multicast : !tiles, !view
      ring.commit %ring[%at] : !ring
    }
    ring.role "math" warps 4 captures(%ring = %ring : !ring, %Y = %Y : memref<f32>) {
      %at = ring.start : !ring.cursor<2>
      %full = ring.wait %ring[%at] : !ring
      %y = memref.load %Y[] : memref<f32>
      %twice = arith.addf %y, %y : f32
      memref.store %twice, %Y[] : memref<f32>
      ring.release %ring[%at] : !ring
    }
  }
}
