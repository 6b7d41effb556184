// RUN: tile-opt %s --split-input-file --verify-diagnostics

// expected-note @below {{the kernel is here}}
tile.kernel @compact(%out: memref<16x64xf32, strided<[64, 1]>>) {}

func.func @strides(%slice: memref<16x64xf32, strided<[5120, 1]>>, %n: index) {
  // expected-error @below {{passes 'memref<16x64xf32, strided<[5120, 1]>>' for 'out', which is 'memref<16x64xf32, strided<[64, 1]>>'}}
  tile.launch @compact(%slice) grid(%n) : memref<16x64xf32, strided<[5120, 1]>>
  return
}

// -----

// expected-note @below {{the kernel is here}}
tile.kernel @packed(%out: memref<?x?xf32>) {}

func.func @pitched(%slice: memref<?x?xf32, strided<[?, 1]>>, %n: index) {
  // expected-error @below {{for 'out', which is 'memref<?x?xf32>'}}
  tile.launch @packed(%slice) grid(%n) : memref<?x?xf32, strided<[?, 1]>>
  return
}

// -----

tile.kernel @scalar(%x: f32) {}

func.func @count(%n: index) {
  // expected-error @below {{needs 1 arguments, but has 0}}
  tile.launch @scalar() grid(%n)
  return
}

// -----

tile.kernel @idle() {}

func.func @no_grid() {
  // expected-error @below {{needs a grid exactly if its kernel has no 'tile.grid'}}
  tile.launch @idle()
  return
}

// -----

func.func @scope(%x: tensor<4xf32>) {
  // expected-error @below {{must yield a value of the type of each result}}
  %y = tile.scope -> tensor<8xf32> {
    tile.yield %x : tensor<4xf32>
  }
  return
}

// -----

func.func @fusion(%to: memref<4xf32>) {
  // expected-error @below {{needs a tile of the rank of its outputs}}
  tile.fusion tile [4, 4] loops [] depth 1 outs(%to : memref<4xf32>) {
  ^body(%old: tensor<4xf32>):
    tile.yield %old : tensor<4xf32>
  }
  return
}
