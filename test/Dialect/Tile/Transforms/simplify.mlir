// RUN: tile-opt %s --tile-prepare --tile-simplify | FileCheck %s

!array = memref<?x?xf32>
!rows = !tile.partition<1x64, !array>
!row = tensor<1x64xf32>

// CHECK-LABEL: @unit_dimensions_join_their_copies
tile.kernel @unit_dimensions_join_their_copies(%A: !array, %i: index) {
  // CHECK: %[[X:.+]] = tile.load {{.+}}, tensor<64xf32>
  // CHECK-NEXT: %[[Y:.+]] = arith.negf %[[X]]
  // CHECK-NEXT: tile.store %[[Y]], {{.+}}, tensor<64xf32>
  %rows = tile.partition %A : !rows
  %row = tile.load %rows[%i, %i] : !rows
  %x = tile.reshape %row : !row -> tensor<64xf32>
  %y = arith.negf %x : tensor<64xf32>
  %negated = tile.reshape %y : tensor<64xf32> -> !row
  tile.store %negated, %rows[%i, %i] : !rows
}

// CHECK-LABEL: @other_reshapes_stay
tile.kernel @other_reshapes_stay(%A: !array, %i: index) {
  // CHECK: tile.load
  // CHECK-NEXT: tile.reshape
  // CHECK-NEXT: arith.negf
  // CHECK-NEXT: tile.reshape
  // CHECK-NEXT: tile.store
  %rows = tile.partition %A : !rows
  %row = tile.load %rows[%i, %i] : !rows
  %x = tile.reshape %row : !row -> tensor<64x1xf32>
  %y = arith.negf %x : tensor<64x1xf32>
  %negated = tile.reshape %y : tensor<64x1xf32> -> !row
  tile.store %negated, %rows[%i, %i] : !rows
}

// CHECK-LABEL: @a_load_with_other_uses_stays
tile.kernel @a_load_with_other_uses_stays(%A: !array, %i: index) {
  // CHECK: %[[ROW:.+]] = tile.load
  // CHECK-NEXT: tile.reshape %[[ROW]]
  %rows = tile.partition %A : !rows
  %row = tile.load %rows[%i, %i] : !rows
  %x = tile.reshape %row : !row -> tensor<64xf32>
  tile.print "flat", %x : tensor<64xf32>
  tile.print "row", %row : !row
}

!view = memref<?xf32, strided<[1], offset: ?>>

// CHECK-LABEL: @only_views_are_counted_by_hand
tile.kernel @only_views_are_counted_by_hand(%X: memref<?xf32>, %i: index, %n: index) {
  // CHECK: %[[OF_VIEW:.+]] = arith.ceildivsi %n, %c64
  // CHECK: %[[OF_ARRAY:.+]] = tile.count
  // CHECK-NEXT: tile.grid %[[OF_VIEW]], %[[OF_ARRAY]]
  %view = memref.subview %X[%i] [%n] [1] : memref<?xf32> to !view
  %some = tile.partition %view : !tile.partition<64, !view>
  %of_view = tile.count %some along 0 : !tile.partition<64, !view>
  %all = tile.partition %X : !tile.partition<64, memref<?xf32>>
  %of_array = tile.count %all along 0 : !tile.partition<64, memref<?xf32>>
  tile.grid %of_view, %of_array
}

// CHECK-LABEL: @narrow_sums_are_rounded_once
tile.kernel @narrow_sums_are_rounded_once(%x: bf16) {
  // CHECK: %[[A:.+]] = tensor.splat
  // CHECK-NEXT: %[[WIDE:.+]] = arith.extf %[[A]] {{.+}} to tensor<16x16xf32>
  // CHECK-NEXT: %[[SUM:.+]] = tile.mma %[[A]], %[[A]], %[[WIDE]]
  // CHECK-NEXT: %[[NARROW:.+]] = arith.truncf %[[SUM]] {{.+}} to tensor<16x16xbf16>
  // CHECK-NEXT: tile.print "sum", %[[NARROW]]
  %a = tensor.splat %x : tensor<16x16xbf16>
  %sum = tile.mma %a, %a, %a : tensor<16x16xbf16>, tensor<16x16xbf16> -> tensor<16x16xbf16>
  tile.print "sum", %sum : tensor<16x16xbf16>
}

// CHECK-LABEL: @integer_sums_stay_narrow
tile.kernel @integer_sums_stay_narrow(%x: i16) {
  // CHECK: tile.mma {{.+}} -> tensor<16x16xi16>
  %a = tensor.splat %x : tensor<16x16xi16>
  %sum = tile.mma %a, %a, %a : tensor<16x16xi16>, tensor<16x16xi16> -> tensor<16x16xi16>
  tile.print "sum", %sum : tensor<16x16xi16>
}

// CHECK-LABEL: @scalar_store
tile.kernel @scalar_store(%X: memref<?xi32>, %i: index, %x: i32) {
  // CHECK-NEXT: %[[TILE:.+]] = tensor.splat %x : tensor<1xi32>
  // CHECK-NEXT: tile.scatter %[[TILE]], %X[%i]
  // CHECK-NEXT: }
  memref.store %x, %X[%i] : memref<?xi32>
}

// CHECK-LABEL: @store_by_one_thread
tile.kernel @store_by_one_thread(%X: memref<?xi32>, %i: index, %x: i32) {
  // CHECK-NEXT: tma.elect
  // CHECK-NEXT: memref.store
  tma.elect group {
    memref.store %x, %X[%i] : memref<?xi32>
  }
}

// CHECK-LABEL: @scalar_atomic
tile.kernel @scalar_atomic(%X: memref<?xi32>, %i: index, %x: i32, %y: i32) {
  // CHECK: %[[WANTED:.+]] = arith.cmpi
  // CHECK-DAG: %[[VALUE:.+]] = tensor.splat %x : tensor<1xi32>
  // CHECK-DAG: %[[MASK:.+]] = tensor.splat %[[WANTED]]
  // CHECK-DAG: %[[EXPECTED:.+]] = tensor.splat %y
  // CHECK: %[[OLD:.+]] = tile.atomic exchange %[[VALUE]], %X[%i] mask %[[MASK]] expect %[[EXPECTED]] order acquire
  // CHECK-NEXT: %[[SCALAR:.+]] = tile.extract %[[OLD]][%c0]
  // CHECK-NEXT: tile.print "old", %[[SCALAR]]
  %wanted = arith.cmpi ne, %x, %y : i32
  %old = tile.atomic exchange %x, %X[%i] mask %wanted expect %y order acquire
      : i32, memref<?xi32>
  tile.print "old", %old : i32
}

// CHECK-LABEL: @the_kernel_checks_what_the_launch_cannot
tile.kernel @the_kernel_checks_what_the_launch_cannot(%m: index, %n: index) {
  // CHECK: tile.assume %{{.+}}, "of arguments"
  %of_arguments = arith.cmpi slt, %m, %n : index
  tile.assume %of_arguments, "of arguments"
  // CHECK: tile.assert %{{.+}}, "of the block"
  %block = gpu.block_id x
  %of_block = arith.cmpi slt, %block, %n : index
  tile.assume %of_block, "of the block"
  // CHECK: tile.assert %{{.+}}, "no comparison"
  %either = arith.ori %of_arguments, %of_block : i1
  tile.assume %either, "no comparison"
  // CHECK: tile.assert %{{.+}}, "in a branch"
  scf.if %of_block {
    tile.assume %of_arguments, "in a branch"
  }
}

!tile = tensor<64x64xf16>

// CHECK-LABEL: @no_call_next_to_wgmma
tile.kernel @no_call_next_to_wgmma(%n: index, %x: f16) {
  // CHECK: tile.assert quiet %{{.+}}, "of the block"
  %block = gpu.block_id x
  %of_block = arith.cmpi slt, %block, %n : index
  tile.assume %of_block, "of the block"
  %a = tensor.splat %x : !tile
  %sum = tile.mma %a, %a, %a : !tile, !tile -> !tile
  tile.print "sum", %sum : !tile
}

!erased = memref<?x?xi8, strided<[?, ?], offset: ?>>

// CHECK-LABEL: @view_that_steps_and_drops
tile.kernel @view_that_steps_and_drops(%X: memref<?x?x?xi8, strided<[?, 1, ?]>>, %n: index) {
  // CHECK: %[[BLOCKS:.+]] = arith.ceildivsi %n, %c32
  // CHECK: tile.grid %[[BLOCKS]]
  %view = memref.subview %X[0, 1, 0] [1, 1, %n] [1, 3, 1]
      : memref<?x?x?xi8, strided<[?, 1, ?]>> to memref<1x?xi8, strided<[3, ?], offset: 1>>
  %cast = memref.cast %view : memref<1x?xi8, strided<[3, ?], offset: 1>> to !erased
  %tiles = tile.partition %cast : !tile.partition<1x32, !erased>
  %blocks = tile.count %tiles along 1 : !tile.partition<1x32, !erased>
  tile.grid %blocks
}
