tilering_add_mlir_library(TileRingTmaTransforms
  Allocate.cpp
  CheckResources.cpp
  InsertFences.cpp

  LINK TileRingAnalysis)
