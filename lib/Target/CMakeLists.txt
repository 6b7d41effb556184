tilering_add_mlir_library(TileRingTarget
  Bundle.cpp
  Ptx.cpp
  Ptxas.cpp

  LINK TileRingConversion TileRingRuntime)
