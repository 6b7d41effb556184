tilering_add_command(tile-diff tile-diff.cpp LINK TileRingShared)
