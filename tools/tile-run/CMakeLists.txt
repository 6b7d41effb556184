tilering_add_library(TileRingRunSupport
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
  tilering_add_tool(tile-run tile-run.cpp Compiler.cpp
    LINK TileRingRunSupport TileRingToolSupport)
endif()

# tile-launch travels to other machines. It leaves behind the libraries that
# only unused parts of LLVM need, and brings its own C++ runtime.
tilering_add_tool(tile-launch tile-run.cpp NoCompiler.cpp
  LINK TileRingRunSupport)
set_target_properties(tile-launch PROPERTIES TILERING_STATIC_LLVM ON)
target_link_options(tile-launch PRIVATE
  LINKER:--as-needed LINKER:--gc-sections -static-libstdc++ -static-libgcc)
