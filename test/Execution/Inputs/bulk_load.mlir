// Block b loads `count` elements from X[1, 2 * b + 1, 24], by way of a subview. A block
// that is in the mask stores what it receives to its row of Y.

!array = memref<?x?x?xf16>
!part = memref<?x?xf16, strided<[?, 1], offset: ?>>
!rows = memref<?x?xf16>
!own = !tma.ptr<f16>
!any = !tma.cluster<!own>
!any_mbarrier = !tma.cluster<!tma.mbarrier>

tile.kernel @bulk_load(%X: !array, %Y: !rows, %mask: i16, %senders: i32)
    attributes {warps = 1, cluster = 4} {
  $constants
  tile.grid %c4
  %block = gpu.block_id x
  %next = arith.xori %block, %c3 : index
  %rank = arith.index_cast %block : index to i32
  %bits = arith.extui %mask : i16 to i32
  %receiving = arith.shrui %bits, %rank : i32
  %sending = arith.shrui %senders, %rank : i32
  %receives = arith.trunci %receiving : i32 to i1
  %sends = arith.trunci %sending : i32 to i1
  %count = memref.dim %Y, %c1 : !rows
  %bytes = arith.muli %count, %c2 : index
  %width = arith.addi %count, %c8 : index
  %part = memref.subview %X[1, 1, 16] [1, %c4, %width] [1, 2, 1] : !array to !part

  %buffer = tma.alloc count 512 : !own
  %full = tma.alloc : !tma.mbarrier
  tma.elect group {
    tma.init %full arrivals 1
  }
  scf.if %sends {
    tma.elect group {
      tma.bulk_prefetch %part[%block, %c8] bytes %bytes : !part
      tma.bulk_prefetch %X[%c0, %c0, %c0] bytes %c16 evict last : !array
      $load
    }
  }
  scf.if %receives {
    tma.elect group {
      tma.expect %full bytes %bytes
      tma.arrive %full
      tma.wait %full parity %i0
      tma.bulk_store %buffer to %Y[%block, %c0] count %count evict normal : !own to !rows
      tma.store_wait
    }
  }
}
