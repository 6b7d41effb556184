tilering_add_mlir_library(TileRingTmaDialect
  TmaOps.cpp
  TmaTypes.cpp

  LINK TileRingInterfaces TileRingLayout)
