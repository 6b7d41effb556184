tilering_add_tool(tile-opt tile-opt.cpp LINK TileRingToolSupport)
