tilering_add_mlir_library(TileRingAnalysis
  Memory.cpp
  MmaTiling.cpp
  RingUses.cpp

  LINK TileRingRingDialect)
