tilering_add_unittest(TileRingSimTests ClockTest.cpp DriverTest.cpp
  LINK TileRingSim)
target_include_directories(TileRingSimTests PRIVATE ${PROJECT_SOURCE_DIR}/lib/Sim)
