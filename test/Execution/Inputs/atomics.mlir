// Block b updates each row of Table with values[b] at places[b], by the kind of
// atomic that belongs to the row, and keeps what was there in Old[b]. The tiles are
// small, so threads hold copies of their elements.

!table = memref<?x?x${type}>
!value_tiles = !tile.partition<1x40, memref<?x40x${type}>>
!place_tiles = !tile.partition<1x40, memref<?x40xi32>>
!old_tiles = !tile.partition<1x1x40, memref<?x?x40x${type}>>
!values = tensor<40x${type}>
!places = tensor<40xi32>

tile.kernel @atomics(%values: memref<?x40x${type}>, %places: memref<?x40xi32>,
                     %Table: !table, %Old: memref<?x?x40x${type}>) {
  %c0 = arith.constant 0 : index
  %masked = arith.constant dense<5> : !places
  %value_tiles = tile.partition %values : !value_tiles
  %place_tiles = tile.partition %places : !place_tiles
  %old_tiles = tile.partition %Old : !old_tiles
  %blocks = tile.count %value_tiles along 0 : !value_tiles
  tile.grid %blocks

  %b = gpu.block_id x
  %x = tile.load %value_tiles[%b, %c0] : !value_tiles, !values
  %at = tile.load %place_tiles[%b, %c0] : !place_tiles, !places
  %wanted = arith.cmpi ne, %at, %masked : !places
${updates}
}
