tilering_add_mlir_library(TileRingTmaDialect
  Carriers.cpp
  Fields.cpp
  MapType.cpp
  TmaCopyOps.cpp
  TmaOps.cpp
  TmaPointerOps.cpp
  TmaSyncOps.cpp
  TmaTypes.cpp

  LINK TileRingInterfaces TileRingLayout)
