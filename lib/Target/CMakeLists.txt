add_subdirectory(TileIR)

tilering_add_mlir_library(TileRingTarget
  Bundle.cpp
  HostCode.cpp
  Libdevice.cpp
  LineTables.cpp
  Ptx.cpp
  Ptxas.cpp
  PtxasLog.cpp

  LINK TileRingConversion TileRingRuntime)

set(default_libdevice /usr/local/cuda/nvvm/libdevice/libdevice.10.bc)
if(TILERING_LIBDEVICE)
  set(default_libdevice ${TILERING_LIBDEVICE})
endif()
file(CONFIGURE OUTPUT DefaultLibdevice.inc
  CONTENT "R\"path(${default_libdevice})path\"\n")
target_include_directories(TileRingTarget PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
