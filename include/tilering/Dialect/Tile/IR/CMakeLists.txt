tilering_add_dialect(Tile)
tilering_tablegen(TileBase.td
  "TileAttributes.h.inc -gen-attrdef-decls"
  "TileAttributes.cpp.inc -gen-attrdef-defs")
