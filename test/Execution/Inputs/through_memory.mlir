// Transposes X in place and doubles it, until a scale has passed a limit. Each
// step reads what other threads stored in the step before.

!tiles = !tile.partition<24x24, memref<24x24xi32>>
!tile = tensor<24x24xi32>

tile.kernel @through_memory(%X: memref<24x24xi32>, %limit: i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i64
  %tiles = tile.partition %X : !tiles
  tile.grid %c1
  scf.while (%scale = %one) : (i64) -> i64 {
    %more = arith.cmpi sle, %scale, %limit : i64
    scf.condition(%more) %scale : i64
  } do {
  ^step(%scale: i64):
    %x = tile.load %tiles[%c0, %c0] : !tiles
    %turned = tile.permute %x [1, 0] : !tile -> !tile
    %doubled = arith.addi %turned, %turned : !tile
    tile.store %doubled, %tiles[%c0, %c0] : !tiles
    %next = arith.addi %scale, %scale : i64
    scf.yield %next : i64
  }
}
