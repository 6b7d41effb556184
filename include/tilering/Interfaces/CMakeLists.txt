tilering_tablegen(ThreadGroup.td
  "ThreadGroup.h.inc -gen-op-interface-decls"
  "ThreadGroup.cpp.inc -gen-op-interface-defs")
