tilering_add_mlir_library(TileRingTmaTransforms
  Allocate.cpp
  CheckFences.cpp
  CheckResources.cpp
  InsertFences.cpp

  LINK TileRingAnalysis)
