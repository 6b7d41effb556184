# Every build compiles all of a fuzzer, and links it to a program that replays
# files. Only libFuzzer itself is optional.
add_library(TileRingFuzzEntryPoint OBJECT EntryPoint.cpp)
add_library(TileRingFuzzReplay OBJECT Replay.cpp)
tilering_configure_target(TileRingFuzzEntryPoint)
tilering_configure_target(TileRingFuzzReplay)

# `source` calls `library`, whose private headers are in `folder`.
function(tilering_add_fuzzer name source library folder)
  set(target tilering-fuzz-${name}-target)
  add_library(${target} OBJECT ${source})
  tilering_configure_target(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/${folder})

  tilering_add_tool(tilering-replay-${name}
    LINK TileRingFuzzReplay ${target} ${library} TileRingRuntime)
  if(TILERING_BUILD_FUZZERS)
    tilering_add_tool(tilering-fuzz-${name}
      LINK TileRingFuzzEntryPoint ${target} ${library} TileRingRuntime)
    target_link_options(tilering-fuzz-${name} PRIVATE -fsanitize=fuzzer)
  endif()
endfunction()

tilering_add_fuzzer(bundle BundleTarget.cpp TileRingRuntime lib/Runtime)
tilering_add_fuzzer(npy NpyTarget.cpp TileRingRunSupport tools/tile-run)
tilering_add_fuzzer(ptx PTXTarget.cpp TileRingSim lib/Sim)
if(TILERING_BUILD_COMPILER)
  tilering_add_fuzzer(tileir TileIRTarget.cpp TileRingTileIRImport lib/Target)
  add_dependencies(tilering-fuzz-tileir-target tilering-headers)
endif()
