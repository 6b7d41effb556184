// Five groups of threads, in two roles, each sum a row of X in a helper that has
// its own buffer, mbarrier, election and barrier.

!rows = memref<5x8xi32>
!sums = memref<5xi32>
!words = !tma.ptr<i32>

func.func private @sum_row(%X: !rows, %row: index) -> i32 attributes {no_inline} {
  $constants
  %buffer = tma.alloc count 8 : !words
  %full = tma.alloc : !tma.mbarrier
  tma.elect group {
    tma.init %full arrivals 1
    tma.arrive %full expect 32
    tma.bulk_load %X[%row, %c0] to %buffer count %c8 signal %full
        : !rows to !words, !tma.mbarrier
  }
  tma.sync group
  tma.wait %full parity %i0
  %r = scf.for %k = %c0 to %c8 step %c1 iter_args(%sum = %i0) -> i32 {
    %slot = tma.offset %buffer[%k] : !words
    %x = tma.read %slot : !words
    %next = arith.addi %sum, %x : i32
    scf.yield %next : i32
  }
  return %r : i32
}

tile.kernel @role_helpers(%X: !rows, %Y: !sums) {
  %blocks = arith.constant 1 : index
  tile.grid %blocks
  ring.specialize {
    ring.role "wide" warps 2 instances 2 captures(%X = %X : !rows, %Y = %Y : !sums) {
      %row = ring.instance
      %sum = func.call @sum_row(%X, %row) : (!rows, index) -> i32
      memref.store %sum, %Y[%row] : !sums
    }
    ring.role "narrow" warps 1 instances 3 captures(%X = %X : !rows, %Y = %Y : !sums) {
      $constants
      %instance = ring.instance
      %row = arith.addi %instance, %c2 : index
      %sum = func.call @sum_row(%X, %row) : (!rows, index) -> i32
      memref.store %sum, %Y[%row] : !sums
    }
  }
}
