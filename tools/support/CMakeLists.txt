tilering_add_library(TileRingToolSupport Compile.cpp
  LINK TileRingChip TileRingShared TileRingSource)
target_include_directories(TileRingToolSupport PUBLIC ..)
