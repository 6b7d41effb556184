tilering_add_dialect(Tile)
tilering_tablegen(TileBase.td
  "TileAttributes.h.inc -gen-attrdef-decls"
  "TileAttributes.cpp.inc -gen-attrdef-defs")
tilering_tablegen(TileInterfaces.td
  "TileInterfaces.h.inc -gen-op-interface-decls"
  "TileInterfaces.cpp.inc -gen-op-interface-defs")
