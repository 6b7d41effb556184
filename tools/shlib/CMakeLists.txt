# libTileRing.so: the one copy of LLVM and MLIR that the tools, Python and
# programs in C share.
add_library(TileRingShared SHARED
  CompileSource.cpp
  Diff/Main.cpp
  Diff/Profile.cpp
  Diff/Report.cpp
  Diff/Variants.cpp
  LinkObject.cpp
  LspServer.cpp
  Opt.cpp)
tilering_configure_target(TileRingShared)
tilering_export_only(TileRingShared ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
target_precompile_headers(TileRingShared REUSE_FROM TileRingPrecompiled)
set_target_properties(TileRingShared PROPERTIES
  OUTPUT_NAME TileRing
  DEFINE_SYMBOL "")
target_include_directories(TileRingShared
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/tools>
  PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_options(TileRingShared PRIVATE LINKER:--no-undefined)
target_link_libraries(TileRingShared PRIVATE
  -Wl,--whole-archive TileRingCAPI $<TARGET_FILE:MLIRCAPIIR>
  -Wl,--no-whole-archive TileRingDiff)
install(TARGETS TileRingShared DESTINATION tilering/lib
  COMPONENT python EXCLUDE_FROM_ALL)
tilering_export(TileRingShared Compiler)
