tilering_add_mlir_library(TileRingPipelines
  FitStages.cpp
  Pipelines.cpp

  LINK TileRingConversion TileRingRingTransforms TileRingTileTransforms
       TileRingTmaTransforms)
