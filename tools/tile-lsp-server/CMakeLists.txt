tilering_add_command(tile-lsp-server tile-lsp-server.cpp LINK TileRingShared)
