//===- Compiler.cpp - The compiler behind tile-run ------------------------===//

#include "Compiler.h"

#include "support/Compile.h"
#include "tilering/Chip/Chip.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace tilering;

StringRef tilering::getRequestedTarget() { return getTargetFlag(); }

static const Chip &chooseChip(ArrayRef<unsigned> gpuCapabilities) {
  for (unsigned capability : gpuCapabilities)
    for (const Chip &chip : getChips())
      if (chip.computeCapability == capability)
        return chip;
  return getChips().front();
}

std::optional<Bundle>
tilering::compileForRun(MemoryBufferRef source,
                        ArrayRef<unsigned> gpuCapabilities) {
  std::optional<std::string> file =
      compile(source, Emit::Bundle, chooseChip(gpuCapabilities).name);
  if (!file)
    return std::nullopt;
  Expected<Bundle> bundle = parseBundle(*file);
  if (bundle)
    return std::move(*bundle);
  WithColor::error() << toString(bundle.takeError()) << '\n';
  return std::nullopt;
}
