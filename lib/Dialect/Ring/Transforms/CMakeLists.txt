tilering_add_mlir_library(TileRingRingTransforms
  Alternate.cpp
  Check.cpp
  Overlap.cpp
  OverlapAccumulation.cpp
  OverlapChain.cpp
  OverlapFragments.cpp
  OverlapStores.cpp
  RunAhead.cpp
  Slice.cpp
  SplitRoles.cpp

  LINK TileRingAnalysis TileRingRingProof)
