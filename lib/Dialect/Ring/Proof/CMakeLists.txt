tilering_add_mlir_library(TileRingRingProof
  Arithmetic.cpp
  Facts.cpp
  Hazards.cpp
  Interval.cpp
  Lattice.cpp
  Machine.cpp
  Origins.cpp
  Program.cpp
  Proof.cpp
  RunAccesses.cpp
  Runner.cpp
  RunStages.cpp
  Search.cpp
  State.cpp
  Summary.cpp
  Survey.cpp
  Term.cpp
  Translator.cpp
  Witness.cpp

  LINK TileRingRingDialect)
