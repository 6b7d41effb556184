tilering_add_library(TileRingRunSupport
  Allocator.cpp
  DeviceArray.cpp
  DeviceChoice.cpp
  Execute.cpp
  Files.cpp
  HostArray.cpp
  Inputs.cpp
  Npy.cpp
  Placement.cpp
  Slice.cpp
  LINK TileRingRuntime TileRingSimOptions)

if(TILERING_BUILD_COMPILER)
  tilering_add_command(tile-run tile-run.cpp Compiler.cpp
    LINK TileRingRunSupport TileRingToolSupport)
endif()

# tile-launch travels alone to other machines, so it brings its C++ runtime.
tilering_add_command(tile-launch tile-run.cpp NoCompiler.cpp
  LINK TileRingRunSupport)
target_link_options(tile-launch PRIVATE -static-libstdc++ -static-libgcc)
