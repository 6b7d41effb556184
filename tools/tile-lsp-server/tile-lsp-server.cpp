//===- tile-lsp-server.cpp - Serves editors -------------------------------===//

#include "shlib/Tools.h"

int main(int argc, char **argv) {
  return tilering::tools::runLspServer(argc, argv);
}
