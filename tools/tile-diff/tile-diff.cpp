//===- tile-diff.cpp - Compares kernels by meaning ------------------------===//

#include "shlib/Tools.h"

int main(int argc, char **argv) { return tilering::tools::runDiff(argc, argv); }
