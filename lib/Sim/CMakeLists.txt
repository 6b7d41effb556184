tilering_add_library(TileRingSim
  Driver/Device.cpp
  Driver/Environment.cpp
  Driver/Table.cpp
  Instructions/Address.cpp
  Instructions/Atomic.cpp
  Instructions/Barrier.cpp
  Instructions/Bits.cpp
  Instructions/BulkCopy.cpp
  Instructions/Call.cpp
  Instructions/ClusterBarrier.cpp
  Instructions/Comparison.cpp
  Instructions/Control.cpp
  Instructions/Conversion.cpp
  Instructions/Copy.cpp
  Instructions/Decoder.cpp
  Instructions/Float.cpp
  Instructions/Integer.cpp
  Instructions/KernelDecoder.cpp
  Instructions/MBarrier.cpp
  Instructions/Mma.cpp
  Instructions/Move.cpp
  Instructions/SymbolTable.cpp
  Instructions/WarpWide.cpp
  Instructions/Wgmma.cpp
  Machine/Access.cpp
  Machine/AddressSpaces.cpp
  Machine/AsyncCopy.cpp
  Machine/Barriers.cpp
  Machine/Block.cpp
  Machine/CallStack.cpp
  Machine/Cluster.cpp
  Machine/ContiguousCopy.cpp
  Machine/Deadlock.cpp
  Machine/Kernel.cpp
  Machine/MatrixTile.cpp
  Machine/Memory.cpp
  Machine/Numerics.cpp
  Machine/Observer.cpp
  Machine/Printf.cpp
  Machine/Scheduler.cpp
  Machine/SystemCalls.cpp
  Machine/TensorBox.cpp
  Machine/TensorCopy.cpp
  Machine/TensorMap.cpp
  Machine/TextTable.cpp
  Machine/Warp.cpp
  Machine/WgmmaQueue.cpp
  PTX/Lexer.cpp
  PTX/Parser.cpp
  PTX/Type.cpp
  Profile/Statistics.cpp
  Profile/Trace.cpp
  Sanitizer/AccessHistory.cpp
  Sanitizer/Clock.cpp
  Sanitizer/DivergenceCheck.cpp
  Sanitizer/Garbage.cpp
  Sanitizer/GarbageCheck.cpp
  Sanitizer/GarbageFlow.cpp
  Sanitizer/HappensBefore.cpp
  Sanitizer/Knowledge.cpp
  Sanitizer/LifetimeCheck.cpp
  Sanitizer/OperandCheck.cpp
  Sanitizer/PhaseCheck.cpp
  Sanitizer/ProductCheck.cpp
  Sanitizer/RaceCheck.cpp
  Sanitizer/Reporter.cpp
  Sanitizer/ResizeCheck.cpp
  Sanitizer/Sanitizer.cpp
  Sanitizer/WarpKnowledge.cpp
)
target_include_directories(TileRingSim PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# Results must not depend on whether the host has a fused multiply-add.
target_compile_options(TileRingSim PRIVATE -ffp-contract=off)

tilering_add_library(TileRingSimCAPI Driver/CAPI.cpp
  LINK TileRingRuntime TileRingSim)

# A stand-in for libcuda. It hides its own copy of LLVM Support, so that it can
# share a process with another.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/Driver/Exports.map)
add_library(TileRingSimDriver SHARED Driver/SharedLibrary.cpp)
tilering_configure_target(TileRingSimDriver)
target_link_libraries(TileRingSimDriver PRIVATE TileRingSim)
target_link_options(TileRingSimDriver PRIVATE
  "LINKER:--version-script=${exports}" LINKER:--no-undefined
  LINKER:--as-needed LINKER:--gc-sections)
set_target_properties(TileRingSimDriver PROPERTIES
  TILERING_STATIC_LLVM ON
  LINK_DEPENDS ${exports})
tilering_export(TileRingSimDriver Runtime)
