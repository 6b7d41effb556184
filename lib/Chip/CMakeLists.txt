tilering_add_library(TileRingChip Chip.cpp)
