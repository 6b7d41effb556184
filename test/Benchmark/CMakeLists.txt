# The runtime's C API as a library for ctypes. It travels in the GPU kit, so it
# brings its C++ runtime, and hides that from the PyTorch in the same process.
add_library(TileRingLauncher MODULE $<TARGET_OBJECTS:TileRingRuntime>)
tilering_configure_target(TileRingLauncher)
tilering_export_only(TileRingLauncher ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
target_link_libraries(TileRingLauncher PRIVATE TileRingRuntime)
target_link_options(TileRingLauncher PRIVATE
  -static-libstdc++ -static-libgcc LINKER:--no-undefined)
