# These serve any function, and use neither of the other dialects.
tilering_add_mlir_library(TileRingTmaChecks
  Check.cpp
  CheckConstants.cpp
  CheckLaundering.cpp
  SetPtxVersion.cpp

  LINK TileRingChip TileRingTmaDialect)

tilering_add_mlir_library(TileRingTmaTransforms
  Allocate.cpp
  CheckFences.cpp
  CheckResources.cpp
  CheckSignals.cpp
  GuardCluster.cpp
  InsertFences.cpp

  LINK TileRingAnalysis TileRingTmaChecks)
