tilering_add_mlir_library(TileRingTileDialect
  TileComputeOps.cpp
  TileHostOps.cpp
  TileKernelOps.cpp
  TileMemoryOps.cpp
  TileOps.cpp
  TileShapeOps.cpp
  TileTypes.cpp

  LINK TileRingTmaDialect)
