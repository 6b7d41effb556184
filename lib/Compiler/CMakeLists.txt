tilering_add_library(TileRingSource Source.cpp)

tilering_add_mlir_library(TileRingCompiler Compiler.cpp Parse.cpp
  LINK TileRingPipelines TileRingSource TileRingTarget TileRingTileIRImport)

set(default_ptxas ptxas)
if(TILERING_PTXAS)
  set(default_ptxas ${TILERING_PTXAS})
endif()
file(CONFIGURE OUTPUT DefaultPtxas.inc CONTENT "R\"path(${default_ptxas})path\"\n")
target_include_directories(TileRingCompiler PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
