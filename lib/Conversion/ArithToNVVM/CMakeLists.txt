tilering_add_mlir_library(TileRingArithToNVVM
  Approximations.cpp
  ArithToNVVM.cpp
  Casts.cpp
  Functions.cpp
  Integers.cpp

  LINK TileRingTileTransforms)
target_include_directories(TileRingArithToNVVM PRIVATE .. ../..)
