//===- EntryPoint.cpp - What libFuzzer calls ------------------------------===//

#include "Target.h"

#include <cstdint>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  llvm::StringRef input(reinterpret_cast<const char *>(data), size);
  // Some errors put their message together only when they are asked for it.
  llvm::toString(tilering::fuzz::readInput(input));
  return 0;
}
