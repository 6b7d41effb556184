tilering_add_mlir_library(TileRingRingDialect
  RingOps.cpp
  RingTypes.cpp

  LINK TileRingTileDialect)
