tilering_add_mlir_library(TileRingCAPI
  Compiler.cpp
  Dialects.cpp

  LINK TileRingCompiler)
