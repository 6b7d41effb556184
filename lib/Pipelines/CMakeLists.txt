tilering_add_mlir_library(TileRingPipelines
  Dialects.cpp
  FitStages.cpp
  Pipelines.cpp

  LINK TileRingConversion TileRingRingTransforms TileRingTileTransforms
       TileRingTmaTransforms)
