# tile-run shares these options.
tilering_add_library(TileRingSimOptions SimulatorOptions.cpp LINK TileRingSim)
target_include_directories(TileRingSimOptions PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

tilering_add_command(tile-sim tile-sim.cpp LaunchFile.cpp LINK TileRingSimOptions)
