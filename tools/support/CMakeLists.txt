tilering_add_mlir_library(TileRingToolSupport
  Compile.cpp
  Source.cpp

  LINK TileRingPipelines TileRingTarget)
target_include_directories(TileRingToolSupport PUBLIC ..)

set(default_ptxas ptxas)
if(TILERING_PTXAS)
  set(default_ptxas ${TILERING_PTXAS})
endif()
file(CONFIGURE OUTPUT DefaultPtxas.inc CONTENT "R\"path(${default_ptxas})path\"\n")
target_include_directories(TileRingToolSupport PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
