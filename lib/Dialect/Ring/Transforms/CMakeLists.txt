tilering_add_mlir_library(TileRingRingTransforms
  Check.cpp
  Overlap.cpp
  RunAhead.cpp
  Slice.cpp
  SplitRoles.cpp

  LINK TileRingAnalysis TileRingRingProof)
