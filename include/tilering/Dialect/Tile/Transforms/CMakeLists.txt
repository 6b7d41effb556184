tilering_add_passes(Tile)
