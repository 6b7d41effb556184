//===- tile-opt.cpp - Runs passes on kernels ------------------------------===//

#include "shlib/Tools.h"

int main(int argc, char **argv) { return tilering::tools::runOpt(argc, argv); }
