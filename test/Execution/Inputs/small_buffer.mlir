// Y[0] is the sum of the five elements of X, which end the shared memory.

!view = !tma.view<5xi16>

tile.kernel @small_buffer(%X: memref<5xi16>, %Y: memref<1xi16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %zero = arith.constant 0 : i16
  %x_tiles = tile.partition %X : !tile.partition<5, memref<5xi16>>
  %y_tiles = tile.partition %Y : !tile.partition<1, memref<1xi16>>
  %buffer = tma.alloc : !view
  %x = tile.load %x_tiles[%c0] : !tile.partition<5, memref<5xi16>>
  tile.write %x, %buffer : !view
  %total = scf.for %i = %c0 to %c5 step %c1 iter_args(%sum = %zero) -> i16 {
    %element = tile.read_element %buffer[%i] : !view
    %next = arith.addi %sum, %element : i16
    scf.yield %next : i16
  }
  %y = tensor.splat %total : tensor<1xi16>
  tile.store %y, %y_tiles[%c0] : !tile.partition<1, memref<1xi16>>
}
