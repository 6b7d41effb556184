# This needs no MLIR.
tilering_add_library(TileRingTileIRReader
  Addresses.cpp
  Coverage.cpp
  Cursor.cpp
  OpTable.cpp
  Parameters.cpp
  Program.cpp
  Reader.cpp
  Tables.cpp
  Verifier.cpp)

tilering_add_mlir_library(TileRingTileIRImport
  Accesses.cpp
  Arithmetic.cpp
  Arrays.cpp
  Control.cpp
  Import.cpp
  Rearrangements.cpp
  Shapes.cpp
  Tidy.cpp
  Translator.cpp

  LINK TileRingTileDialect TileRingTileIRReader)
