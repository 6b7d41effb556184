// X[i] = new[i] where it has the bits of expected[i], and Old is X as it was. Then
// the block as a whole tries twice to replace the first expected value in Lock.

!array = memref<100x${type}>
!tiles = !tile.partition<100, !array>
!tile = tensor<100x${type}>
!lock = memref<3x${type}>

tile.kernel @compare_and_swap(%new: !array, %expected: !array, %X: !array,
                              %Old: !array, %Lock: !lock) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %new_tiles = tile.partition %new : !tiles
  %expected_tiles = tile.partition %expected : !tiles
  %old_tiles = tile.partition %Old : !tiles
  tile.grid %c1

  %values = tile.load %new_tiles[%c0] : !tiles
  %guesses = tile.load %expected_tiles[%c0] : !tiles
  %i = tile.iota along 0 : tensor<100xindex>
  %old = tile.atomic exchange %values, %X[%i : tensor<100xindex>] expect %guesses
      : !tile, !array
  tile.store %old, %old_tiles[%c0] : !tiles

  %free = memref.load %expected[%c0] : !array
  %me = memref.load %new[%c0] : !array
  %other = memref.load %new[%c1] : !array
  %first = tile.atomic exchange %me, %Lock[%c0] expect %free order acquire
      : ${type}, !lock
  %second = tile.atomic exchange %other, %Lock[%c0] expect %free order release
      : ${type}, !lock
  memref.store %first, %Lock[%c1] : !lock
  memref.store %second, %Lock[%c2] : !lock
}
