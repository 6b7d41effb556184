// RUN: tile-opt %s --convert-tile-to-nvvm | FileCheck %s

#lanes = #tile.layout<atom [32] lanes [[1], [2], [4], [8], [16]] warps [[0]]>
!tiles = !tile.partition<32, memref<?xf32>>

// CHECK-LABEL: @count_rounds_up
tile.kernel @count_rounds_up(%X: memref<?xf32>)
    attributes {target = "sm_90a", warps = 2} {
  // CHECK: %[[SIZE:.+]] = memref.dim %X
  // CHECK: %[[PADDED:.+]] = arith.addi %[[SIZE]], %c31
  // CHECK: arith.divui %[[PADDED]], %c32
  %tiles = tile.partition %X : !tiles
  %count = tile.count %tiles along 0 : !tiles
}

// CHECK-LABEL: @edges_are_masked
tile.kernel @edges_are_masked(%X: memref<?xf32>, %i: index)
    attributes {target = "sm_90a", warps = 2} {
  %tiles = tile.partition %X : !tiles
  // CHECK: %[[WARP:.+]] = nvvm.shfl.sync
  // CHECK: %[[ZERO:.+]] = arith.constant 0.0
  // CHECK: %[[SIZE:.+]] = memref.dim %X
  // CHECK: %[[IS_INSIDE:.+]] = arith.cmpi ult, %[[AT:.+]], %[[SIZE]]
  // CHECK-NEXT: %[[ELEMENT:.+]] = scf.if %[[IS_INSIDE]]
  // CHECK-NEXT:   memref.load %X[%[[AT]]]
  // CHECK: } else {
  // CHECK-NEXT:   scf.yield %[[ZERO]]
  %x = tile.load %tiles[%i] via threads : !tiles, tensor<32xf32, #lanes>

  // Both warps hold the tile, but only the first stores it.
  // CHECK: %[[COPY:.+]] = arith.andi %[[WARP]], %c1_i32
  // CHECK: %[[IS_OWNER:.+]] = arith.cmpi eq, %[[COPY]], %c0_i32
  // CHECK-NEXT: scf.if %[[IS_OWNER]]
  // CHECK:   %[[IS_INSIDE:.+]] = arith.cmpi ult, %[[AT:.+]], %
  // CHECK-NEXT:   scf.if %[[IS_INSIDE]]
  // CHECK-NEXT:     memref.store %[[ELEMENT]], %X[%[[AT]]]
  tile.store %x, %tiles[%i] via threads : !tiles, tensor<32xf32, #lanes>
}

#runs = #tile.layout<atom [128] registers [[1], [2]] lanes [[4], [8], [16], [32], [64]]>
!row = !tma.view<128xf32 order [0]>

// CHECK-LABEL: @vectors
tile.kernel @vectors(%i: index) attributes {target = "sm_90a", warps = 1} {
  // CHECK: llvm.load %{{.+}} {alignment = 16 : i64} : !llvm.ptr<3> -> vector<4xf32>
  // CHECK: llvm.store %{{.+}} {alignment = 16 : i64} : vector<4xf32>, !llvm.ptr<3>
  // CHECK: llvm.load %{{.+}} : !llvm.ptr<3> -> f32
  %view = tma.alloc offset 0 : !row
  %x = tile.read %view : !row, tensor<128xf32, #runs>
  tile.write %x, %view : !row, tensor<128xf32, #runs>
  %element = tile.read_element %view[%i] : !row
}

#fragment = #tile.layout<atom [16, 16] registers [[0, 1], [8, 0], [0, 8]]
                         lanes [[0, 2], [0, 4], [1, 0], [2, 0], [4, 0]]>
!fragment = tensor<16x16xf16, #fragment>
!rows = !tma.view<16x16xf16 order [1, 0] swizzle 32>
!columns = !tma.view<16x16xf16 order [0, 1] swizzle 32>

// CHECK-LABEL: @matrices
tile.kernel @matrices() attributes {target = "sm_90a", warps = 1} {
  // CHECK: nvvm.ldmatrix {{.+}}<row>, num = 4
  // CHECK-NOT: nvvm.ldmatrix
  // CHECK: nvvm.stmatrix {{.+}}<col>{{.+}} : !llvm.ptr<3>, i32, i32, i32, i32
  // CHECK-NOT: nvvm.stmatrix
  %rows = tma.alloc offset 0 : !rows
  %columns = tma.alloc offset 512 : !columns
  %x = tile.read %rows : !rows, !fragment
  tile.write %x, %columns : !columns, !fragment
}
