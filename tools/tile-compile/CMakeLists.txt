tilering_add_tool(tile-compile tile-compile.cpp LINK TileRingToolSupport)
