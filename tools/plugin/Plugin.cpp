//===- Plugin.cpp - TileRing in upstream's mlir-opt -----------------------===//

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "tilering/Pipelines/Pipelines.h"

using namespace mlir;

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {
      MLIR_PLUGIN_API_VERSION, "TileRing", TILERING_VERSION,
      [](DialectRegistry *registry) { tilering::registerDialects(*registry); }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "TileRing", TILERING_VERSION,
          tilering::registerPasses};
}
