add_subdirectory(tile-run)
add_subdirectory(tile-sim)
