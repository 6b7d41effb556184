// RUN: tile-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{the number of stages must be from 1 to 65536, but is 0}}
!no_stages = !ring.ring<0 x [64xf32]>

// -----

// expected-error @below {{a stage of a ring must hold one or more tiles}}
!no_fields = !ring.ring<2 x []>

// -----

// expected-error @below {{a stage of a ring must hold one or more tiles}}
!mbarrier = !ring.ring<2 x [64xf32, mbarrier]>

// -----

// expected-error @below {{the number of stages must be from 1 to 65536, but is 65537}}
!cursor = !ring.cursor<65537>

// -----

tile.kernel @ring_in_loop(%n: index) {
  scf.for %i = %n to %n step %n {
    // expected-error @below {{expects parent op 'tile.kernel'}}
    %ring = ring.create : !ring.ring<2 x [64xf32]>
  }
}

// -----

tile.kernel @cursor_of_another_ring() {
  %ring = ring.create : !ring.ring<2 x [64xf32]>
  %at = ring.start : !ring.cursor<3>
  // expected-error @below {{failed to verify that cursor counts the ring's stages}}
  "ring.commit"(%ring, %at) : (!ring.ring<2 x [64xf32]>, !ring.cursor<3>) -> ()
}

// -----

tile.kernel @ahead() {
  %ring = ring.create : !ring.ring<2 x [64xf32]>
  %at = ring.start : !ring.cursor<2>
  // expected-error @below {{attribute 'ahead' failed to satisfy constraint}}
  %view = ring.acquire %ring[%at] ahead 0 : !ring.ring<2 x [64xf32]>
}

// -----

tile.kernel @fill_by_consumer(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tile.partition<64, memref<?xf32>>
  %ring = ring.create : !ring.ring<2 x [64xf32]>
  %at = ring.start : !ring.cursor<2>
  %view = ring.wait %ring[%at] : !ring.ring<2 x [64xf32]>
  // expected-error @below {{must fill a result of 'ring.acquire'}}
  ring.fill %view from %tiles[%i] : !tile.partition<64, memref<?xf32>>
}

// -----

tile.kernel @fill_shape(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tile.partition<32, memref<?xf32>>
  %ring = ring.create : !ring.ring<2 x [64xf32]>
  %at = ring.start : !ring.cursor<2>
  %view = ring.acquire %ring[%at] : !ring.ring<2 x [64xf32]>
  // expected-error @below {{needs a tile like 'tensor<32xf32>', but has '!tma.view<64xf32>'}}
  ring.fill %view from %tiles[%i] : !tile.partition<32, memref<?xf32>>, !tma.view<64xf32>
}

// -----

!array = memref<?xf32, strided<[2]>>

tile.kernel @fill_from_strided_array(%X: !array, %i: index) {
  %tiles = tile.partition %X : !tile.partition<64, !array>
  %ring = ring.create : !ring.ring<2 x [64xf32]>
  %at = ring.start : !ring.cursor<2>
  %view = ring.acquire %ring[%at] : !ring.ring<2 x [64xf32]>
  // expected-error @below {{is not possible: the innermost dimension is not known to have a stride of 1}}
  ring.fill %view from %tiles[%i] : !tile.partition<64, !array>
}

// -----

tile.kernel @fill_by_threads(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tile.partition<64, memref<?xf32>>
  %ring = ring.create : !ring.ring<2 x [64xf32]>
  %at = ring.start : !ring.cursor<2>
  %view = ring.acquire %ring[%at] : !ring.ring<2 x [64xf32]>
  // expected-error @below {{can go only 'via tma' or 'via cp_async'}}
  ring.fill %view from %tiles[%i] via threads : !tile.partition<64, memref<?xf32>>
}

// -----

tile.kernel @fill_of_listed_rows(%X: memref<?xf32>) {
  %tiles = tile.partition %X : !tile.partition<64, memref<?xf32>>
  %ring = ring.create : !ring.ring<2 x [64xf32]>
  %at = ring.start : !ring.cursor<2>
  %view = ring.acquire %ring[%at] : !ring.ring<2 x [64xf32]>
  %rows = ub.poison : tensor<64xi32>
  // expected-error @below {{must go 'via cp_async' to gather rows}}
  ring.fill %view from %tiles[%rows : tensor<64xi32>] : !tile.partition<64, memref<?xf32>>
}

// -----

tile.kernel @fill_from_array(%X: memref<?xf32>, %i: index) {
  %view = tma.alloc : !tma.view<64xf32>
  // expected-error @below {{expected a partition type}}
  ring.fill %view from %X[%i] : memref<?xf32>
}

// -----

tile.kernel @op_after_roles() {
  // expected-error @below {{must be the last op of its kernel}}
  ring.specialize {
    ring.role "math" warps 4 {}
  }
  tma.sync block
}

// -----

tile.kernel @no_roles() {
  // expected-error @below {{must hold one or more roles, and nothing else}}
  ring.specialize {
  }
}

// -----

tile.kernel @op_between_roles() {
  // expected-error @below {{must hold one or more roles, and nothing else}}
  ring.specialize {
    tma.proxy_fence
    ring.role "math" warps 4 {}
  }
}

// -----

tile.kernel @sum_of_warps() attributes {warps = 4} {
  // expected-error @below {{roles have 8 warps, but the kernel has 4}}
  ring.specialize {
    ring.role "math" warps 4 instances 2 {}
  }
}

// -----

tile.kernel @registers_of_some_roles() {
  ring.specialize {
    // expected-note @below {{the first role is here}}
    ring.role "load" warps 4 registers 40 {}
    // expected-error @below {{must give 'registers' if and only if all roles do}}
    ring.role "math" warps 4 {}
  }
}

// -----

tile.kernel @register_granule() {
  ring.specialize {
    // expected-error @below {{registers must be a multiple of 8, but are 100}}
    ring.role "math" warps 4 registers 100 {}
  }
}

// -----

tile.kernel @register_range() {
  ring.specialize {
    // expected-error @below {{attribute 'registers' failed to satisfy constraint}}
    ring.role "math" warps 4 registers 16 {}
  }
}

// -----

tile.kernel @registers_of_half_a_warpgroup() {
  ring.specialize {
    // expected-error @below {{needs a multiple of 4 warps to set its registers, but has 2}}
    ring.role "load" warps 2 registers 40 {}
  }
}

// -----

tile.kernel @captured_tile() {
  %tile = arith.constant dense<0.0> : tensor<64xf32>
  ring.specialize {
    // expected-error @below {{cannot capture a tile; pass it through a ring}}
    ring.role "math" warps 4 captures(%inner = %tile : tensor<64xf32>) {}
  }
}

// -----

tile.kernel @capture_without_argument(%n: index) {
  ring.specialize {
    // expected-error @below {{body must have one argument for each capture}}
    "ring.role"(%n) <{name = "math", warps = 4}> ({
      tma.sync group
    }) : (index) -> ()
  }
}

// -----

tile.kernel @value_not_captured(%n: index) {
  ring.specialize {
    ring.role "math" warps 4 {
      // expected-error @below {{use of undeclared SSA value name}}
      %twice = arith.addi %n, %n : index
    }
  }
}

// -----

tile.kernel @role_alone() {
  // expected-error @below {{expects parent op 'ring.specialize'}}
  ring.role "math" warps 4 {}
}

// -----

tile.kernel @instance_outside_role() {
  // expected-error @below {{must be inside a role}}
  %instance = ring.instance
}
