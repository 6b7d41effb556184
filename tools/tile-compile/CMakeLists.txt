tilering_add_command(tile-compile tile-compile.cpp LINK TileRingToolSupport)
