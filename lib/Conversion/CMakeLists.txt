add_subdirectory(ArithToNVVM)

# This uses neither of the other dialects.
tilering_add_mlir_library(TileRingTmaToNVVM
  Common/Threads.cpp
  TmaToNVVM/Barriers.cpp
  TmaToNVVM/Copies.cpp
  TmaToNVVM/InlinePtx.cpp
  TmaToNVVM/Pointers.cpp
  TmaToNVVM/TmaToNVVM.cpp
  TmaToNVVM/Types.cpp

  LINK TileRingTmaDialect)
target_include_directories(TileRingTmaToNVVM PRIVATE .)

tilering_add_mlir_library(TileRingConversion
  Common/Structural.cpp
  HostToLLVM/Deallocate.cpp
  HostToLLVM/Export.cpp
  HostToLLVM/HostToLLVM.cpp
  HostToLLVM/Patterns.cpp
  HostToLLVM/RuntimeBuilder.cpp
  KernelToLLVM/BindLaunch.cpp
  KernelToLLVM/KernelToLLVM.cpp
  KernelToLLVM/Outline.cpp
  RingToNVVM/RingToNVVM.cpp
  RingToTma/Baton.cpp
  RingToTma/Copies.cpp
  RingToTma/Cursors.cpp
  RingToTma/RingToTma.cpp
  TensorToTile/Bufferize.cpp
  TensorToTile/Destinations.cpp
  TensorToTile/EvaluateStructured.cpp
  TensorToTile/Evaluator.cpp
  TensorToTile/Fuse.cpp
  TensorToTile/Grid.cpp
  TensorToTile/Group.cpp
  TensorToTile/LinalgToTile.cpp
  TensorToTile/Normalize.cpp
  TensorToTile/OutlineKernels.cpp
  TensorToTile/Scopes.cpp
  TensorToTile/Slices.cpp
  TensorToTile/Structured.cpp
  TensorToTile/Tiles.cpp
  TileToNVVM/CarriedWords.cpp
  TileToNVVM/Combine.cpp
  TileToNVVM/Copies.cpp
  TileToNVVM/Elements.cpp
  TileToNVVM/InlinePtx.cpp
  TileToNVVM/Join.cpp
  TileToNVVM/LayoutEmitter.cpp
  TileToNVVM/Mma.cpp
  TileToNVVM/Movement.cpp
  TileToNVVM/Packing.cpp
  TileToNVVM/Rounded.cpp
  TileToNVVM/SharedMemory.cpp
  TileToNVVM/TileToNVVM.cpp
  TileToNVVM/Views.cpp
  TileToNVVM/WarpgroupMma.cpp
  TileToRing/TileToRing.cpp

  LINK TileRingAnalysis TileRingArithToNVVM TileRingRuntime TileRingTmaChecks
       TileRingTmaToNVVM)
target_include_directories(TileRingConversion PRIVATE .)
