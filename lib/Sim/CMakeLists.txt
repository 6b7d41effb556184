tilering_add_library(TileRingSim Driver.cpp)
