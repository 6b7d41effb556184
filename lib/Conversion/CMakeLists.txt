add_subdirectory(ArithToNVVM)

tilering_add_mlir_library(TileRingConversion
  Common/Structural.cpp
  Common/Threads.cpp
  KernelToLLVM/BindLaunch.cpp
  KernelToLLVM/KernelToLLVM.cpp
  RingToNVVM/RingToNVVM.cpp
  RingToTma/Copies.cpp
  RingToTma/Cursors.cpp
  RingToTma/RingToTma.cpp
  TileToNVVM/Combine.cpp
  TileToNVVM/Copies.cpp
  TileToNVVM/Elements.cpp
  TileToNVVM/InlinePtx.cpp
  TileToNVVM/LayoutEmitter.cpp
  TileToNVVM/Mma.cpp
  TileToNVVM/Movement.cpp
  TileToNVVM/Packing.cpp
  TileToNVVM/SharedMemory.cpp
  TileToNVVM/TileToNVVM.cpp
  TileToNVVM/Views.cpp
  TileToNVVM/WarpgroupMma.cpp
  TileToRing/TileToRing.cpp
  TmaToNVVM/TmaToNVVM.cpp

  LINK TileRingAnalysis TileRingArithToNVVM TileRingRuntime)
target_include_directories(TileRingConversion PRIVATE .)
