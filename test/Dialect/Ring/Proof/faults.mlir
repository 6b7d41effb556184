// The message of each kind of fault. test_schedules.py checks many more verdicts.

// RUN: tile-opt %s --ring-check --split-input-file --verify-diagnostics=only-expected -o /dev/null

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>

tile.kernel @stage_skipped() {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %next = ring.advance %start : !cursor
  // expected-error @below {{must open stage 0 next, but its cursor is elsewhere}}
  %full = ring.wait %ring[%next] : !ring
}

// -----

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>

tile.kernel @released_twice() {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %full = ring.wait %ring[%start] : !ring
  ring.release %ring[%start] : !ring
  // expected-error @below {{closes a stage, but none is open}}
  ring.release %ring[%start] : !ring
}

// -----

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>

// expected-note @below {{this happens when 'n' is 1}}
tile.kernel @released_at_a_distance(%n: index) {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %full = ring.wait %ring[%start] : !ring
  %later = ring.advance %start by %n : !cursor
  // expected-error @below {{must close stage 0, the oldest that is open, but its cursor is elsewhere}}
  ring.release %ring[%later] : !ring
}

// -----

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>

tile.kernel @released_in_one_branch(%x: f32) {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  // expected-error @below {{opens a stage that the kernel never closes}}
  %full = ring.wait %ring[%start] : !ring
  %is_number = arith.cmpf ord, %x, %x : f32
  // expected-note @below {{the kernel does not take this branch}}
  scf.if %is_number {
    ring.release %ring[%start] : !ring
  }
}

// -----

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>

tile.kernel @waits_before_it_commits() {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  // expected-error @below {{never returns: the kernel waits for itself to commit stage 0}}
  %full = ring.wait %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
}

// -----

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>
!view = !tma.view<64x64xf16>

tile.kernel @read_after_release(%n: index, %m: index) {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %full = ring.wait %ring[%start] : !ring
  %turned = tma.permute %full [1, 0] : !view
  %buffer = tma.alloc : !view
  %is_small = arith.cmpi slt, %n, %m : index
  %either = arith.select %is_small, %turned, %buffer : !view
  ring.release %ring[%start] : !ring
  // expected-error @below {{uses a view of a stage that is closed}}
  %tile = tile.read %either : !view
}

// -----

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>
!view = !tma.view<64x64xf16>

tile.kernel @release_under_a_product() {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %full = ring.wait %ring[%start] : !ring
  // expected-note @below {{that starts here}}
  %started = tile.mma async %full, %full, %zero by warpgroup : !view, !view -> tensor<64x64xf32>
  %pending = tile.mma_wait %started pending 1 : tensor<64x64xf32>
  // expected-error @below {{closes a stage that an unfinished product still reads}}
  ring.release %ring[%start] : !ring
}

// -----

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>
!view = !tma.view<64x64xf16>

tile.kernel @release_under_a_store(%A: memref<?x?xf16>, %i: index) {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %tiles = tile.partition %A : !tile.partition<64x64, memref<?x?xf16>>
  %full = ring.wait %ring[%start] : !ring
  tile.store async %full, %tiles[%i, %i] via tma : !tile.partition<64x64, memref<?x?xf16>>, !view
  tma.elect group {
    tma.store_wait pending 1
  }
  // expected-error @below {{closes a stage that an unfinished store still reads}}
  ring.release %ring[%start] : !ring
}

// -----

tile.kernel @barrier_in_one_role() {
  ring.specialize {
    ring.role "load" warps 4 {
    }
    ring.role "math" warps 4 {
      // expected-error @below {{never returns: 'math' waits for 'load' to come to a barrier, but that has ended}}
      tma.sync cluster
    }
  }
}

// -----

tile.kernel @half_a_barrier() {
  ring.specialize {
    ring.role "load" warps 4 {
      // expected-error @below {{is followed by no 'tma.cluster_wait'}}
      tma.cluster_arrive
    }
    ring.role "math" warps 4 {
      tma.cluster_arrive
      tma.cluster_wait
    }
  }
}

// -----

!view = !tma.view<64x64xf16>

tile.kernel @instances_share_a_buffer() {
  %buffer = tma.alloc : !view
  ring.specialize {
    ring.role "math" warps 4 instances 2 captures(%buffer = %buffer : !view) {
      %zero = arith.constant dense<0.0> : tensor<64x64xf16>
      // expected-error @below {{races: instance 1 of 'math' writes a buffer that instance 0 of 'math' writes, and nothing orders the two}}
      tile.write %zero, %buffer : !view
    }
  }
}

// -----

!view = !tma.view<64x64xf16>

tile.kernel @barrier_under_a_product() {
  %buffer = tma.alloc : !view
  ring.specialize {
    ring.role "math" warps 4 captures(%buffer = %buffer : !view) {
      %zero = arith.constant dense<0.0> : tensor<64x64xf32>
      // expected-note @below {{that starts here}}
      %started = tile.mma async %buffer, %buffer, %zero by warpgroup
          : !view, !view -> tensor<64x64xf32>
      tma.sync block
      %sum = tile.mma_wait %started pending 0 : tensor<64x64xf32>
    }
    ring.role "load" warps 4 captures(%buffer = %buffer : !view) {
      %zero = arith.constant dense<0.0> : tensor<64x64xf16>
      tma.sync block
      // expected-error @below {{writes a buffer that an unfinished product still reads}}
      tile.write %zero, %buffer : !view
    }
  }
}

// -----

!view = !tma.view<64x64xf16>

tile.kernel @freed_while_read() {
  %buffer = tma.alloc : !view
  ring.specialize {
    ring.role "load" warps 4 captures(%buffer = %buffer : !view) {
      tile.read %buffer : !view
    }
    ring.role "math" warps 4 captures(%buffer = %buffer : !view) {
      // expected-error @below {{races: 'math' frees a buffer that 'load' reads}}
      tma.dealloc %buffer : !view
    }
  }
}

// -----

!view = !tma.view<64xf32>
!tiles = !tile.partition<64, memref<?xf32>>

tile.kernel @buffer_written_under_a_store(%Y: memref<?xf32>, %i: index) {
  %tiles = tile.partition %Y : !tiles
  %zeros = arith.constant dense<0.0> : tensor<64xf32>
  %buffer = tma.alloc : !view
  tile.store async %buffer, %tiles[%i] via tma : !tiles, !view
  // expected-error @below {{writes a buffer that an unfinished store still reads}}
  tile.write %zeros, %buffer : !view
}

// -----

!view = !tma.view<64xf32>
!tiles = !tile.partition<64, memref<?xf32>>

tile.kernel @store_outlasts_the_body(%Y: memref<?xf32>, %i: index) {
  %tiles = tile.partition %Y : !tiles
  %buffer = tma.alloc : !view
  // expected-error @below {{is not awaited by the body or the role that starts it}}
  tile.store async %buffer, %tiles[%i] via tma : !tiles, !view
  ring.specialize {
    ring.role "math" warps 4 {
    }
  }
}

// -----

!view = !tma.view<64xf32>

tile.kernel @read_after_it_is_freed() {
  %buffer = tma.alloc : !view
  ring.specialize {
    ring.role "math" warps 4 captures(%buffer = %buffer : !view) {
      tma.dealloc %buffer : !view
      tma.sync block
    }
    ring.role "load" warps 4 captures(%buffer = %buffer : !view) {
      tma.sync block
      // expected-error @below {{races: 'load' reads a buffer that 'math' frees first}}
      tile.read %buffer : !view
    }
  }
}

// -----

!slot = !tma.ptr<f32>

tile.kernel @own_memory_through_the_cluster(%x: f32) {
  %slot = tma.alloc : !slot
  ring.specialize {
    ring.role "math" warps 4 captures(%slot = %slot : !slot, %x = %x : f32) {
      %any = tma.to_cluster %slot : !tma.cluster<!slot>
      tma.elect group {
        tma.write %x, %any : !tma.cluster<!slot>
      }
    }
    ring.role "load" warps 4 captures(%slot = %slot : !slot) {
      // expected-error @below {{races: 'load' reads a buffer that 'math' writes}}
      tma.read %slot : !slot
    }
  }
}

// -----

!ring = !ring.ring<2 x [64xf32]>
!tiles = !tile.partition<64, memref<?xf32>>

tile.kernel @filled_twice(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tiles
  %ring = ring.create : !ring
  %start = ring.start : !ring.cursor<2>
  // expected-error @below {{has a view that 'ring.fill' writes, which can have no other use}}
  %free = ring.acquire %ring[%start] : !ring
  ring.fill %free from %tiles[%i] : !tiles
  ring.fill %free from %tiles[%i] : !tiles
}

// -----

tile.kernel @refill_in_a_loop_without_a_ring(%Y: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %ones = arith.constant dense<1.0> : tensor<64xf32>
  %tiles = tile.partition %Y : !tile.partition<64, memref<?xf32>>
  %view = tma.alloc : !tma.view<64xf32>
  scf.for %i = %c0 to %n step %c1 {
    // expected-error @below {{writes a buffer that an unfinished store still reads}}
    tile.write %ones, %view : !tma.view<64xf32>
    tile.store async %view, %tiles[%i] via tma : !tile.partition<64, memref<?xf32>>, !tma.view<64xf32>
  }
  tma.elect group {
    tma.store_wait
  }
}
