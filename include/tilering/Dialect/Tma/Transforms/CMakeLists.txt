tilering_add_passes(Tma)
