// Y is X and then X's first four elements. All of X goes through dynamic shared
// memory, and those four through a static buffer that is live at the same time.

!array = memref<?xf32>
!floats = !tma.ptr<f32>

tile.kernel @reserved(%X: !array, %Y: !array, %spare: i64) attributes {warps = 1} {
  $constants
  %n = memref.dim %X, %c0 : !array
  %bytes = arith.muli %n, %c4 : index
  %more = arith.index_cast %spare : i64 to index
  %total = arith.addi %bytes, %more : index
  tile.grid %c1
  tile.reserve_shared %total
  %all = tma.dynamic_shared : !floats
  %four = tma.alloc count 4 : !floats
  %full = tma.alloc : !tma.mbarrier
  tma.elect group {
    tma.init %full arrivals 1
    tma.expect %full bytes %bytes
    tma.arrive %full expect 16
    tma.bulk_load %X[%c0] to %all count %n signal %full : !array to !floats, !tma.mbarrier
    tma.bulk_load %X[%c0] to %four count %c4 signal %full : !array to !floats, !tma.mbarrier
    tma.wait %full parity %i0
    tma.bulk_store %all to %Y[%c0] count %n : !floats to !array
    tma.bulk_store %four to %Y[%n] count %c4 : !floats to !array
    tma.store_wait
  }
}
