tilering_add_mlir_library(TileRingConversion
  Common/Structural.cpp
  Common/Threads.cpp
  KernelToLLVM/BindLaunch.cpp
  KernelToLLVM/KernelToLLVM.cpp
  KernelToLLVM/LaunchProgram.cpp
  RingToNVVM/RingToNVVM.cpp
  RingToTma/Cursors.cpp
  RingToTma/RingToTma.cpp
  TileToNVVM/InlinePtx.cpp
  TileToNVVM/LayoutEmitter.cpp
  TileToNVVM/Memory.cpp
  TileToNVVM/Mma.cpp
  TileToNVVM/SharedMemory.cpp
  TileToNVVM/TileToNVVM.cpp
  TileToRing/TileToRing.cpp
  TmaToNVVM/TmaToNVVM.cpp

  LINK TileRingAnalysis TileRingRuntime)
target_include_directories(TileRingConversion PRIVATE .)
