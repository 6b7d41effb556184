// RUN: tile-opt %s --convert-tile-to-nvvm | FileCheck %s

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

!matrix = memref<?x?xf32>
!column = memref<?xf32, strided<[?], offset: ?>>

// CHECK-LABEL: @subview
tile.kernel @subview(%A: !matrix, %row: index, %column: index, %n: index, %step: index)
    attributes {target = "sm_90a", warps = 1} {
  // CHECK: %[[BASE:.+]], %[[OFFSET:.+]], %{{.+}}:2, %[[STRIDES:.+]]:2 = memref.extract_strided_metadata %A
  // CHECK: %[[ROWS:.+]] = arith.muli %row, %[[STRIDES]]#0
  // CHECK: %[[ROW_START:.+]] = arith.addi %[[OFFSET]], %[[ROWS]]
  // CHECK: %[[STRIDE:.+]] = arith.muli %step, %[[STRIDES]]#0
  // CHECK: %[[START:.+]] = arith.addi %[[ROW_START]], %column
  // CHECK: memref.reinterpret_cast %[[BASE]] to offset: [%[[START]]], sizes: [%n], strides: [%[[STRIDE]]]
  %view = memref.subview %A[%row, %column] [%n, 1] [%step, 1] : !matrix to !column
}
