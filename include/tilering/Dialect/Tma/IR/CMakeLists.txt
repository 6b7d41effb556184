tilering_add_dialect(Tma)
