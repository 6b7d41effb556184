tilering_add_mlir_library(TileRingAnalysis
  ArrayWindow.cpp
  Cluster.cpp
  CostModel.cpp
  Dependents.cpp
  LaunchProgram.cpp
  Memory.cpp
  MmaTiling.cpp
  RingUses.cpp
  Scratch.cpp

  LINK TileRingRingDialect TileRingRuntime)
