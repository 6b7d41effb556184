// RUN: tile-opt %s --tma-allocate --tile-bind-launch -o %t
// RUN: %python %S/Inputs/show_manifests.py < %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=IR --implicit-check-not=tma.tensor_map \
// RUN:   --implicit-check-not=tile.grid --implicit-check-not=tile.assume < %t

// CHECK-LABEL: @arguments
tile.kernel @arguments(%X: memref<8x?xbf16>, %n: i32)
    attributes {target = "sm_90a", warps = 8} {
  // CHECK-NEXT: argument name=X type=bf16 array=True written=False sizes=[8, None] strides=[None, 1]
  // CHECK-NEXT: argument name=n type=i32 array=False
  // CHECK-NEXT: parameter pointer X
  // CHECK-NEXT: parameter pointer X
  // CHECK-NEXT: parameter integer 0
  // CHECK-NEXT: parameter integer size(X, 0)
  // CHECK-NEXT: parameter integer size(X, 1)
  // CHECK-NEXT: parameter integer stride(X, 0)
  // CHECK-NEXT: parameter integer stride(X, 1)
  // CHECK-NEXT: parameter scalar n
  // CHECK-NEXT: grid from the caller
  // CHECK-NEXT: block [256, 1, 1] shared_bytes 256
  %view = tma.alloc : !tma.view<64xf32 order [0]>
}

!tiles = !tile.partition<64, memref<?xf32>>

// CHECK-LABEL: @grid
tile.kernel @grid(%X: memref<?xf32>, %n: i32)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK: grid ['ceil_div(size(X, 0), 64)', 'mul(n, size(X, 0))', '1']
  %tiles = tile.partition %X : !tiles
  %count = tile.count %tiles along 0 : !tiles
  %c0 = arith.constant 0 : index
  %size = memref.dim %X, %c0 : memref<?xf32>
  %wide = arith.index_cast %n : i32 to index
  %product = arith.muli %wide, %size : index
  tile.grid %count, %product
}

// The compiler may rely on what the launch checks.
// IR-LABEL: @assumptions
// IR: %[[IS_LONG:.+]] = arith.cmpi sgt
// IR-NEXT: llvm.intr.assume %[[IS_LONG]]
// CHECK-LABEL: @assumptions
tile.kernel @assumptions(%X: memref<?xf32>, %Y: memref<?xf32>, %n: index)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK: assumption equal size(X, 0) size(Y, 0) reason='tile.same_size' at bind-launch.mlir:[[#@LINE+1]]:3
  tile.same_size %X[0], %Y[0] : memref<?xf32>, memref<?xf32>
  %c64 = arith.constant 64 : index
  %is_long = arith.cmpi sgt, %n, %c64 : index
  // CHECK-NEXT: assumption less 64 n reason=the assumption at {{.+}}: long
  tile.assume %is_long, "long"
  // The launch compares signed numbers, which agree only if none is negative.
  // CHECK-NEXT: assumption less_or_equal 0 n reason=the unsigned operation
  // CHECK-NEXT: assumption less_or_equal n 64 reason=the assumption at {{.+}}: short
  %is_short = arith.cmpi ule, %n, %c64 : index
  tile.assume %is_short, "short"
}

!array = memref<?x?xf16>
!view = !tma.view<32x128xf16 order [1, 0] swizzle 128>
!map = !tma.map<32x128xf16 order [1, 0] swizzle 128>

// Equal maps become one argument. Only a store needs whole rows of 16 bytes.
// IR-LABEL: @maps(
// IR-SAME: %at: i32, %{{[a-z0-9]+}}: !tma.map<{{[^>]+}}>, %[[MAP:[a-z0-9]+]]: !tma.map<{{[^>]+}}>)
// IR: ring.role {{.+}} %[[INNER:[a-z0-9]+]] = %[[MAP]] :
// IR: tma.store %{{.+}} to %[[INNER]][
// CHECK-LABEL: @maps
tile.kernel @maps(%A: !array, %C: !array, %at: i32)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK: argument name=C {{.+}} written=True
  // CHECK: assumption disjoint C A reason=a kernel that writes one of them
  // CHECK-NEXT: assumption aligned A value=16
  // CHECK-NEXT: assumption size_at_most A dimension=1
  // CHECK-NEXT: assumption size_at_most A dimension=0
  // CHECK-NEXT: assumption stride_multiple A dimension=0 value=8
  // CHECK-NEXT: assumption aligned C value=16
  // CHECK: assumption size_multiple C dimension=1 value=8
  // CHECK: parameter tensor_map A order=[1, 0] box=[64, 32] swizzle_bytes=128
  // CHECK-NEXT: parameter tensor_map C
  // CHECK-NEXT: grid
  %first = tma.tensor_map %A : !array -> !map
  %again = tma.tensor_map %A : !array -> !map
  ring.specialize {
    ring.role "store" warps 4 captures(%C = %C : !array, %at = %at : i32) {
      %view = tma.alloc : !view
      %map = tma.tensor_map %C : !array -> !map
      tma.elect group {
        tma.store %view to %map[%at, %at] : !map
      }
    }
  }
}

// CHECK-LABEL: @batches
tile.kernel @batches(%A: memref<?x?x?x?xf8E4M3FN>) attributes {target = "sm_90a", warps = 4} {
  // CHECK-NEXT: argument name=A type=f8E4M3FN
  // CHECK-DAG: assumption stride_multiple A dimension=0 value=16
  // CHECK-DAG: assumption stride_multiple A dimension=1 value=16
  // CHECK-DAG: assumption stride_multiple A dimension=2 value=16
  // CHECK-DAG: assumption size_at_most A dimension=0
  // CHECK-DAG: assumption size_at_most A dimension=2
  // CHECK: parameter tensor_map A order=[3, 1, 2, 0] box=[64, 8, 1, 1]
  %map = tma.tensor_map %A
      : memref<?x?x?x?xf8E4M3FN> -> !tma.map<8x64xf8E4M3FN order [1, 0], batch [0, 2]>
}

// A grid that does not divide into clusters takes the second variant.
// CHECK-LABEL: @clusters
tile.kernel @clusters() attributes {cluster = 4, target = "sm_90a", warps = 4} {
  // CHECK: symbol clusters cluster [4, 1, 1]
  // CHECK: symbol clusters cluster [1, 1, 1]
}

// CHECK-NEXT: kernel @clusters{{$}}
tile.kernel @general() attributes {target = "sm_90a", variant_of = "clusters", warps = 4} {
  // CHECK: symbol general cluster [1, 1, 1]
  // CHECK-NOT: symbol
}
