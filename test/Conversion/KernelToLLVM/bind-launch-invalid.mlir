// RUN: tile-opt %s --tma-allocate --tile-bind-launch --split-input-file --verify-diagnostics

// expected-error @below {{kernel must be allocated, and not bound yet}}
tile.kernel @bound_twice() attributes {manifest = "{}", target = "sm_90a", warps = 4} {}

// -----

tile.kernel @two_grids(%n: index) attributes {target = "sm_90a", warps = 4} {
  tile.grid %n
  // expected-error @below {{is the kernel's second; it can have only one}}
  tile.grid %n
}

// -----

tile.kernel @grid_from_the_device() attributes {target = "sm_90a", warps = 4} {
  // expected-note @below {{'gpu.block_id' is not index arithmetic on arguments}}
  %block = gpu.block_id x
  // expected-error @below {{needs a value that the launch cannot compute}}
  tile.grid %block
}

// -----

tile.kernel @grid_that_could_wrap(%n: i32) attributes {target = "sm_90a", warps = 4} {
  // expected-note @below {{'arith.muli' is not index arithmetic on arguments}}
  %square = arith.muli %n, %n : i32
  %blocks = arith.index_cast %square : i32 to index
  // expected-error @below {{needs a value that the launch cannot compute}}
  tile.grid %blocks
}

// -----

tile.kernel @false_assumption() attributes {target = "sm_90a", warps = 4} {
  %false = arith.constant false
  // expected-error @below {{never holds: a reason}}
  tile.assume %false, "a reason"
}

// -----

tile.kernel @assumption_without_comparison(%n: i32)
    attributes {target = "sm_90a", warps = 4} {
  %is_odd = arith.trunci %n : i32 to i1
  // expected-error @below {{needs the result of an 'arith.cmpi'}}
  tile.assume %is_odd, "a reason"
}

// -----

tile.kernel @size_of_a_chosen_array(%X: memref<?xf32>, %Y: memref<?xf32>, %n: index)
    attributes {target = "sm_90a", warps = 4} {
  %is_first = arith.cmpi eq, %n, %n : index
  %either = arith.select %is_first, %X, %Y : memref<?xf32>
  // expected-error @below {{needs arguments, not views or arrays chosen at run time}}
  tile.same_size %either[0], %X[0] : memref<?xf32>, memref<?xf32>
}

// -----

tile.kernel @map_of_a_chosen_array(%X: memref<?xf32>, %Y: memref<?xf32>, %n: index)
    attributes {target = "sm_90a", warps = 4} {
  %is_first = arith.cmpi eq, %n, %n : index
  %either = arith.select %is_first, %X, %Y : memref<?xf32>
  // expected-error @below {{needs one argument of the kernel, but its array is a view or is chosen at run time}}
  %map = tma.tensor_map %either : memref<?xf32> -> !tma.map<64xf32 order [0]>
}

// -----

// expected-error @below {{argument 'map' is a tensor map, which only this pass may add}}
tile.kernel @map_argument(%map: !tma.map<64xf32 order [0]>)
    attributes {target = "sm_90a", warps = 4} {
}

// -----

!head = memref<?xf32, strided<[1]>>

tile.kernel @map_of_a_view(%X: memref<?xf32>, %n: index)
    attributes {target = "sm_90a", warps = 4} {
  %head = memref.subview %X[0] [%n] [1] : memref<?xf32> to !head
  // expected-error @below {{needs one argument of the kernel, but its array is a view}}
  %map = tma.tensor_map %head : !head -> !tma.map<64xf32 order [0]>
}

// -----

!head = memref<?xf32, strided<[1]>>

tile.kernel @size_of_a_view(%X: memref<?xf32>, %n: index)
    attributes {target = "sm_90a", warps = 4} {
  %head = memref.subview %X[0] [%n] [1] : memref<?xf32> to !head
  // expected-error @below {{needs arguments, not views}}
  tile.same_size %head[0], %X[0] : !head, memref<?xf32>
}

// -----

// expected-error @below {{argument 'params' is an aggregate; run --tile-prepare first}}
tile.kernel @aggregate(%params: tuple<f32>) attributes {target = "sm_90a", warps = 4} {}

// -----

tile.kernel @shared_memory_by_block() attributes {target = "sm_90a", warps = 4} {
  // expected-note @below {{'gpu.block_id' is not index arithmetic on arguments}}
  %block = gpu.block_id x
  // expected-error @below {{needs a value that the launch cannot compute}}
  tile.reserve_shared %block
}

// -----

tile.kernel @multiprocessors_on_the_device(%X: memref<?xi64>) attributes {target = "sm_90a", warps = 4} {
  // expected-error @below {{is known only to the launch; pass it on by 'tile.supply'}}
  %count = tile.multiprocessors
  %x = memref.load %X[%count] : memref<?xi64>
  memref.store %x, %X[%count] : memref<?xi64>
}

// -----

tile.kernel @never_supplied() attributes {target = "sm_90a", warps = 4} {
  // expected-error @below {{needs a 'tile.supply' of its name, outside any helper}}
  %count = tile.supplied "count"
}

// -----

tile.kernel @supplied_twice(%n: index) attributes {target = "sm_90a", warps = 4} {
  tile.supply "count" = %n
  // expected-error @below {{is the kernel's second of its name}}
  tile.supply "count" = %n
}

// -----

!sum = tensor<32xf32, #tile.layout<atom [32] lanes [[1], [2], [4], [8], [16]]>>

tile.kernel @join_without_room(%n: i32) attributes {target = "sm_90a", warps = 1} {
  %zero = arith.constant dense<0.0> : !sum
  // expected-error @below {{needs a 'tile.reserve_parts' in its kernel}}
  %total, %last = tile.join %zero as %n of %n to %n : !sum
}
