tilering_add_unittest(RuntimeTests
  ArgumentTest.cpp
  BundleTest.cpp
  LaunchTest.cpp
  MockGpu.cpp
  OverlapTest.cpp
  StepTest.cpp
  TensorMapTest.cpp
  LINK TileRingRuntime)
target_include_directories(RuntimeTests PRIVATE
  ${PROJECT_SOURCE_DIR}/lib/Runtime)
target_compile_definitions(RuntimeTests PRIVATE
  INPUTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}/Inputs")

foreach(mock TileRingMockGpu TileRingOldMockGpu)
  add_library(${mock} MODULE MockGpu.cpp)
  tilering_configure_target(${mock})
endforeach()
# The old one has this function under its unversioned name only.
target_compile_definitions(TileRingOldMockGpu PRIVATE cuMemAlloc_v2=cuMemAlloc)

add_library(TileRingIdleGpu MODULE IdleGpu.cpp)
tilering_configure_target(TileRingIdleGpu)

tilering_add_tool(tilering-c-api-test CApiTest.c
  LINK TileRingRuntime TileRingSimDriver)
set_target_properties(tilering-c-api-test PROPERTIES
  C_STANDARD 99
  C_EXTENSIONS OFF)
