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

add_library(TileRingMockGpu MODULE MockGpu.cpp)
tilering_configure_target(TileRingMockGpu)
