tilering_add_command(tile-opt tile-opt.cpp LINK TileRingShared)
