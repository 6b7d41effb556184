//===- Parse.cpp - From any input to a module -----------------------------===//

#include "tilering/Compiler/Parse.h"

#include "mlir/Parser/Parser.h"
#include "tilering/Compiler/Source.h"
#include "tilering/Target/TileIR.h"

using namespace mlir;

OwningOpRef<ModuleOp> tilering::parseModule(const llvm::SourceMgr &sources,
                                            MLIRContext *context) {
  const llvm::MemoryBuffer &source =
      *sources.getMemoryBuffer(sources.getMainFileID());
  if (isTileIR(source.getBuffer()))
    return importTileIR(source, context);
  return parseSourceFile<ModuleOp>(sources, context);
}
