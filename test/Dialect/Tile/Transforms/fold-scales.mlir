// RUN: tile-opt %s --tile-fold-scales | FileCheck %s

!tile = tensor<64xf32>
!tiles = !tile.partition<64, memref<?xf32>>

// CHECK-LABEL: @past_a_mask_and_a_maximum
tile.kernel @past_a_mask_and_a_maximum(%X: memref<?xf32>, %i: index, %j: index) {
  // CHECK: %[[X:.+]] = tile.load
  // CHECK: %[[MASKED:.+]] = arith.select %{{.+}}, %[[X]]
  // CHECK: %[[MAX:.+]] = tile.reduce %[[MASKED]]
  // CHECK: %[[SCALED:.+]] = arith.mulf %[[MAX]], %{{.+}} fastmath<contract> : f32
  // CHECK: memref.store %[[SCALED]]
  %factor = arith.constant dense<0.3> : !tile
  %hidden = arith.constant dense<0xFF800000> : !tile
  %tiles = tile.partition %X : !tiles
  %x = tile.load %tiles[%i] : !tiles
  %scaled = arith.mulf %x, %factor fastmath<ninf, contract> : !tile
  %shows = arith.cmpi slt, %i, %j : index
  %mask = tensor.splat %shows : tensor<64xi1>
  %masked = arith.select %mask, %scaled, %hidden : tensor<64xi1>, !tile
  %max = tile.reduce %masked along 0 : !tile -> f32 with (%a: f32, %b: f32) {
    %larger = arith.maximumf %a, %b : f32
    tile.yield %larger : f32
  }
  memref.store %max, %X[%i] : memref<?xf32>
}

// CHECK-LABEL: @near_misses
tile.kernel @near_misses(%X: memref<?xf32>, %i: index, %j: index) {
  %positive = arith.constant dense<0.3> : !tile
  %negative = arith.constant dense<-0.3> : !tile
  %hidden = arith.constant dense<0xFF800000> : !tile
  %tiles = tile.partition %X : !tiles
  %x = tile.load %tiles[%i] : !tiles
  %shows = arith.cmpi slt, %i, %j : index
  %mask = tensor.splat %shows : tensor<64xi1>

  // CHECK: %[[STRICT:.+]] = arith.mulf
  // CHECK-NEXT: arith.select %{{.+}}, %[[STRICT]]
  %strict = arith.mulf %x, %positive : !tile
  %first = arith.select %mask, %strict, %hidden : tensor<64xi1>, !tile
  tile.store %first, %tiles[%i] : !tiles

  // CHECK: %[[FLIPPED:.+]] = arith.mulf
  // CHECK-NEXT: arith.select %{{.+}}, %[[FLIPPED]]
  %flipped = arith.mulf %x, %negative fastmath<contract> : !tile
  %second = arith.select %mask, %flipped, %hidden : tensor<64xi1>, !tile
  tile.store %second, %tiles[%i] : !tiles

  // CHECK: %[[SCALED:.+]] = arith.mulf
  // CHECK-NEXT: arith.select %{{.+}}, %[[SCALED]]
  %scaled = arith.mulf %x, %positive fastmath<contract> : !tile
  %finite = arith.select %mask, %scaled, %negative : tensor<64xi1>, !tile
  tile.store %finite, %tiles[%i] : !tiles

  // CHECK: %[[TERMS:.+]] = arith.mulf
  // CHECK-NEXT: tile.reduce %[[TERMS]]
  %terms = arith.mulf %finite, %positive fastmath<contract> : !tile
  %sum = tile.reduce %terms along 0 : !tile -> f32 with (%a: f32, %b: f32) {
    %total = arith.addf %a, %b : f32
    tile.yield %total : f32
  }
  memref.store %sum, %X[%i] : memref<?xf32>
}
