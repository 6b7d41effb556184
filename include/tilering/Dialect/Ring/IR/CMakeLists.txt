tilering_add_dialect(Ring)
