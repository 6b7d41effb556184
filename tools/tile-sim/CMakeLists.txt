tilering_add_tool(tile-sim LaunchFile.cpp tile-sim.cpp LINK TileRingSim)
