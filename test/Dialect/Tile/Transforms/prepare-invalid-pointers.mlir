// RUN: tile-opt %s --tile-inline --tile-prepare --split-input-file --verify-diagnostics

// expected-error @below {{argument 'params.1' has a constant offset}}
tile.kernel @offset_in_a_field(%params: tuple<i8, memref<?xf32, strided<[1], offset: 4>>>) {}

// -----

tile.kernel @tile_in_a_helper() {
  // expected-note @below {{the call is here}}
  tile.helper "zeros"() : () -> () {
    // expected-error @below {{cannot be in a helper that is not inlined, which can have no tiles or rings and must be passed its maps}}
    %zeros = arith.constant dense<0.0> : tensor<64xf32>
    tile.helper_return
  }
}

// -----

tile.kernel @ring_in_a_helper() {
  // expected-note @below {{the call is here}}
  tile.helper "make"() : () -> () {
    // expected-error @below {{cannot be in a helper that is not inlined}}
    %at = ring.start : !ring.cursor<2>
    tile.helper_return
  }
}

// -----

tile.kernel @map_in_a_helper(%X: memref<?xf32>) {
  // expected-note @below {{the call is here}}
  tile.helper "describe"(%X) : (memref<?xf32>) -> () {
  ^bb0(%array: memref<?xf32>):
    // expected-error @below {{cannot be in a helper that is not inlined}}
    %map = tma.tensor_map %array : memref<?xf32> -> !tma.map<64xf32>
    tile.helper_return
  }
}

// -----

func.func @begin(%full: !tma.mbarrier) attributes {no_inline} {
  // expected-error @below {{must be inside a 'tma.elect group'}}
  tma.init %full arrivals 1
  return
}

tile.kernel @helper_run_by_all_threads() {
  %full = tma.alloc : !tma.mbarrier
  func.call @begin(%full) : (!tma.mbarrier) -> ()
}

// -----

tile.kernel @store_by_all_threads(%X: !llvm.ptr, %x: f32) {
  // expected-error @below {{must be inside a 'tma.elect group'}}
  llvm.store %x, %X : f32, !llvm.ptr
}

// -----

tile.kernel @peer_without_a_cluster(%rank: index) {
  %full = tma.alloc : !tma.mbarrier
  // expected-error @below {{needs the kernel's 'cluster' attribute}}
  tma.peer %full[%rank] : !tma.cluster<!tma.mbarrier>
}

// -----

tile.kernel @barrier_without_a_cluster() {
  // expected-error @below {{needs the kernel's 'cluster' attribute}}
  tma.sync cluster
}

// -----

tile.kernel @rank_without_a_cluster() {
  // expected-error @below {{needs the kernel's 'cluster' attribute}}
  %rank = gpu.cluster_block_id x
}

// -----

tile.kernel @nothing_reserved() {
  // expected-error @below {{needs a 'tile.reserve_shared' in its kernel}}
  tma.dynamic_shared : !tma.ptr<f32>
}

// -----

tile.kernel @reserved_twice(%n: index) {
  tile.reserve_shared %n
  // expected-error @below {{is the kernel's second; it can have only one}}
  tile.reserve_shared %n
}

// -----

tile.kernel @local_memory() {
  tma.alloca count 65536 : !tma.local<f64>
  // expected-error @below {{needs more than a thread's 524288 bytes of local memory}}
  tma.alloca count 65537 : !tma.local<f64>
}

// -----

tile.kernel @untyped_shared_pointer(%address: i32) {
  // expected-error @below {{a value of type '!llvm.ptr<3>' cannot be lowered}}
  llvm.inttoptr %address : i32 to !llvm.ptr<3>
}

// -----

tile.kernel @ring_of_a_cluster() attributes {cluster = 4} {
  // expected-error @below {{cannot be shared by more than two blocks; write the multicast with the tma ops}}
  ring.create : !ring.ring<2 x [64xf32], scope = cluster>
}

// -----

tile.kernel @tile_passed_to_a_helper() {
  %zeros = arith.constant dense<0.0> : tensor<64xf32>
  // expected-error @below {{not inlined}}
  tile.helper "ignore"(%zeros) : (tensor<64xf32>) -> () {
  ^bb0(%unused: tensor<64xf32>):
    tile.helper_return
  }
}

// -----

tile.kernel @nothing_passed_to_a_helper() {
  %nothing = tma.pack() : tuple<>
  // expected-error @below {{a helper that is not inlined cannot take or return a 'tuple<>'}}
  tile.helper "ignore"(%nothing) : (tuple<>) -> () {
  ^bb0(%unused: tuple<>):
    tile.helper_return
  }
}

// -----

tile.kernel @volatile_load(%p: !llvm.ptr) {
  // expected-error @below {{cannot be volatile or atomic inside a kernel; use 'tile.atomic'}}
  llvm.load volatile %p : !llvm.ptr -> i32
}

// -----

tile.kernel @atomic_store(%p: !llvm.ptr, %x: i32) {
  tma.elect group {
    // expected-error @below {{cannot be volatile or atomic inside a kernel; use 'tile.atomic'}}
    llvm.store %x, %p atomic release {alignment = 4} : i32, !llvm.ptr
  }
}

// -----

tile.kernel @threads_would_disagree(%x: i32) {
  %own = tma.alloca : !tma.local<i32>
  %slot = tma.alloca : !tma.local<i32>
  tma.elect group {
    tma.write %x, %own : !tma.local<i32>
    tma.read %own : !tma.local<i32>
    // expected-error @below {{changes the local memory of elected threads only, but others read theirs}}
    tma.write %x, %slot : !tma.local<i32>
  }
  // expected-note @below {{they read it here}}
  tma.read %slot : !tma.local<i32>
}
