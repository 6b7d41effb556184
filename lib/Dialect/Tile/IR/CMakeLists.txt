tilering_add_mlir_library(TileRingTileDialect
  TileKernelOps.cpp
  TileOps.cpp
  TileTypes.cpp

  LINK TileRingTmaDialect)
