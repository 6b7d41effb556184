tilering_add_mlir_library(TileRingTileTransforms
  AddVariants.cpp
  Arithmetic.cpp
  AssignLayouts.cpp
  AssignRegisterLayouts.cpp
  AssignSharedLayouts.cpp
  CheckPointers.cpp
  ConvertLayouts.cpp
  ExpandPrint.cpp
  FlattenArguments.cpp
  Inline.cpp
  PlanCopies.cpp
  Prepare.cpp
  Simplify.cpp
  Stage.cpp

  LINK TileRingAnalysis)
