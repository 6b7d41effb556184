// Functions that make tiles of positions.

!box = tensor<3x20x48xi32>
!deep = tensor<2x3x4x5x6xi16>

func.func private @each_dimension() -> (!box, !box, !box) {
  %planes = tile.iota along 0 : !box
  %rows = tile.iota along 1 : !box
  %columns = tile.iota along 2 : !box
  return %planes, %rows, %columns : !box, !box, !box
}

func.func private @five_dimensions() -> !deep {
  %positions = tile.iota along 3 : !deep
  return %positions : !deep
}

func.func private @wrapped() -> tensor<300xi8> {
  %positions = tile.iota along 0 : tensor<300xi8>
  return %positions : tensor<300xi8>
}

func.func private @indices() -> tensor<100xi64> {
  %positions = tile.iota along 0 : tensor<100xindex>
  %integers = arith.index_cast %positions : tensor<100xindex> to tensor<100xi64>
  return %integers : tensor<100xi64>
}
