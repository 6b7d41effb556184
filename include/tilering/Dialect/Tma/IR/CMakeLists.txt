tilering_add_dialect(Tma)
tilering_tablegen(TmaInterfaces.td
  "TmaInterfaces.h.inc -gen-op-interface-decls"
  "TmaInterfaces.cpp.inc -gen-op-interface-defs")
