tilering_add_mlir_library(TileRingTileTransforms
  AddVariants.cpp
  Arithmetic.cpp
  AssignLayouts.cpp
  AssignRegisterLayouts.cpp
  AssignSharedLayouts.cpp
  BlockPlan.cpp
  CheckPointers.cpp
  ConvertLayouts.cpp
  DropTokens.cpp
  ExpandPrint.cpp
  FitHints.cpp
  FlattenArguments.cpp
  FoldScales.cpp
  Inline.cpp
  KeepTiles.cpp
  MergeSteps.cpp
  PlanCopies.cpp
  Prepare.cpp
  ScheduleBlocks.cpp
  Simplify.cpp
  SkipMasks.cpp
  Stage.cpp

  LINK TileRingAnalysis)
