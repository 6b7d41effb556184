tilering_add_mlir_library(TileRingTileTransforms
  Arithmetic.cpp
  AssignLayouts.cpp
  AssignRegisterLayouts.cpp
  AssignSharedLayouts.cpp
  PlanCopies.cpp
  Prepare.cpp
  Stage.cpp

  LINK TileRingAnalysis)
