tilering_add_library(TileRingRuntime
  Bundle.cpp
  BundleParser.cpp
  BundlePrinter.cpp
  BundleVerifier.cpp
  CAPI.cpp
  Call.cpp
  Device.cpp
  DriverLoader.cpp
  Error.cpp
  Function.cpp
  KernelLaunch.cpp
  KernelLoad.cpp
  LaunchChecks.cpp
  Overlap.cpp
  Steps.cpp
  TensorMap.cpp
  TensorMapRules.cpp)

# The C API as a library that needs no LLVM. It travels to other machines, so it
# brings its C++ runtime, and hides that from the rest of the process.
add_library(TileRingRuntimeShared SHARED $<TARGET_OBJECTS:TileRingRuntime>)
tilering_export_only(TileRingRuntimeShared ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
target_link_libraries(TileRingRuntimeShared PRIVATE TileRingRuntime)
target_link_options(TileRingRuntimeShared PRIVATE
  -static-libstdc++ -static-libgcc LINKER:--no-undefined)
set_target_properties(TileRingRuntimeShared PROPERTIES OUTPUT_NAME TileRingRuntime)
tilering_export(TileRingRuntimeShared Runtime)
