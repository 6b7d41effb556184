add_library(TileRingPlugin MODULE Plugin.cpp)
tilering_configure_target(TileRingPlugin)
target_compile_definitions(TileRingPlugin PRIVATE
  TILERING_VERSION="${PROJECT_VERSION}")
target_link_libraries(TileRingPlugin PRIVATE TileRingPipelines)
tilering_export(TileRingPlugin Compiler)
