tilering_add_passes(Ring)
