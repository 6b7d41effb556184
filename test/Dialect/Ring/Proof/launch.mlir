// The proof may rely on what the launch checks.

// RUN: tile-opt %s --ring-check=remarks=true --verify-diagnostics -o /dev/null

!ring = !ring.ring<2 x [64xf32]>
!cursor = !ring.cursor<2>
!tiles = !tile.partition<64, memref<?xf32>>

// expected-remark @below {{schedule proved}}
tile.kernel @sizes_agree_and_divide(%X: memref<?xf32>, %Y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  tile.same_size %X[0], %Y[0] : memref<?xf32>, memref<?xf32>
  %size = memref.dim %Y, %c0 : memref<?xf32>
  %rest = arith.remui %size, %c64 : index
  %divides = arith.cmpi eq, %rest, %c0 : index
  tile.assume %divides, "whole tiles"
  %tiles = tile.partition %X : !tiles
  %up = tile.count %tiles along 0 : !tiles
  %down = arith.divui %size, %c64 : index
  %ring = ring.create : !ring
  ring.specialize {
    ring.role "load" warps 4
        captures(%ring = %ring : !ring, %c0 = %c0 : index, %c1 = %c1 : index, %n = %up : index) {
      %start = ring.start : !cursor
      scf.for %k = %c0 to %n step %c1 {
        %at = ring.advance %start by %k : !cursor
        ring.acquire %ring[%at] : !ring
        ring.commit %ring[%at] : !ring
      }
    }
    ring.role "math" warps 4
        captures(%ring = %ring : !ring, %c0 = %c0 : index, %c1 = %c1 : index, %n = %down : index) {
      %start = ring.start : !cursor
      scf.for %k = %c0 to %n step %c1 {
        %at = ring.advance %start by %k : !cursor
        ring.wait %ring[%at] : !ring
        ring.release %ring[%at] : !ring
      }
    }
  }
}

// expected-remark @below {{schedule proved}}
tile.kernel @block_is_within_the_grid(%n: index) {
  tile.grid %n
  %block = gpu.block_id x
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %is_inside = arith.cmpi slt, %block, %n : index
  scf.if %is_inside {
    ring.acquire %ring[%start] : !ring
    ring.commit %ring[%start] : !ring
  }
  ring.wait %ring[%start] : !ring
  ring.release %ring[%start] : !ring
}

// expected-remark @below {{schedule proved, except for the kernel's own mbarriers and what they guard}}
tile.kernel @own_mbarrier() {
  %full = tma.alloc : !tma.mbarrier
  ring.specialize {
    ring.role "math" warps 4 captures(%full = %full : !tma.mbarrier) {
      %parity = arith.constant 1 : i32
      tma.wait %full parity %parity
    }
  }
}

// expected-remark @below {{schedule proved}}
tile.kernel @trap_in_a_branch(%n: index) {
  %never = arith.constant false
  %block = gpu.block_id x
  %blocks = gpu.grid_dim x
  %differs = arith.cmpi ne, %n, %blocks : index
  scf.if %differs {
    tile.assert %never, "n is the grid" : i1
  }
  %ring = ring.create : !ring
  ring.specialize {
    ring.role "both" warps 4 captures(%ring = %ring : !ring, %n = %n : index, %block = %block : index) {
      %start = ring.start : !cursor
      %is_inside = arith.cmpi slt, %block, %n : index
      scf.if %is_inside {
        ring.acquire %ring[%start] : !ring
        ring.commit %ring[%start] : !ring
      }
      ring.wait %ring[%start] : !ring
      ring.release %ring[%start] : !ring
    }
  }
}

// expected-remark @below {{schedule proved}}
tile.kernel @arrival_before_the_roles() {
  tma.cluster_arrive
  ring.specialize {
    ring.role "math" warps 4 instances 2 {
      tma.cluster_wait
    }
  }
}
