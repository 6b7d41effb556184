add_subdirectory(Ring)
add_subdirectory(Tile)
add_subdirectory(Tma)
