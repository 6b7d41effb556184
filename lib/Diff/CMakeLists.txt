# This needs no MLIR.
tilering_add_library(TileRingDiffRules Rules.cpp)

tilering_add_mlir_library(TileRingDiff
  Accesses.cpp
  Classes.cpp
  Dataflow.cpp
  Diff.cpp
  Equivalences.cpp
  Facts.cpp
  Graph.cpp
  Hints.cpp
  Integers.cpp
  Mismatches.cpp
  Operations.cpp
  Regions.cpp

  LINK TileRingDiffRules TileRingTileTransforms)
target_include_directories(TileRingDiff PRIVATE ..)
