//===- LspServer.cpp - Serves editors -------------------------------------===//

#include "Tools.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"
#include "tilering/Pipelines/Pipelines.h"

using namespace mlir;
using namespace tilering;

int tools::runLspServer(int argc, char **argv) {
  DialectRegistry registry;
  registerDialects(registry);
  return failed(MlirLspServerMain(argc, argv, registry)) ? 1 : 0;
}
