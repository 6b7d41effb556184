tilering_add_mlir_library(TileRingTileDialect
  TileAttributes.cpp
  TileComputeOps.cpp
  TileHostOps.cpp
  TileKernelOps.cpp
  TileMemoryOps.cpp
  TileOps.cpp
  TileShapeOps.cpp
  TileTokenOps.cpp
  TileTypes.cpp

  LINK TileRingTmaDialect)
