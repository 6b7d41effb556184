//===- Chip.cpp - The table of target facts -------------------------------===//

#include "tilering/Chip/Chip.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace tilering;

static constexpr Chip chips[] = {
    {.name = "sm_90a",
     .computeCapability = 90,
     .ptxVersion = 86,
     .sharedBytesPerBlock = 232448,
     .maxWarpsPerMultiprocessor = 64,
     .hasWarpgroupMma = true},
    {.name = "sm_120a",
     .computeCapability = 120,
     .ptxVersion = 87,
     .sharedBytesPerBlock = 101376,
     .maxWarpsPerMultiprocessor = 48,
     .hasWarpgroupMma = false},
};

int64_t Chip::getSharedBytes(int64_t occupancy) const {
  return (sharedBytesPerBlock + reservedSharedBytes) / occupancy -
         reservedSharedBytes;
}

int64_t Chip::getEntryRegisters(int64_t numWarps, int64_t occupancy) const {
  int64_t share = registersPerBlock / (occupancy * numWarps * threadsPerWarp);
  return std::min<int64_t>(
      llvm::alignDown(share, registerGranule),
      llvm::alignTo(maxRegistersPerThread, registerGranule));
}

llvm::ArrayRef<Chip> tilering::getChips() { return chips; }

const Chip *tilering::findChip(llvm::StringRef name) {
  for (const Chip &chip : chips)
    if (name == chip.name || name == chip.name.drop_back())
      return &chip;
  return nullptr;
}

std::string tilering::describeUnknownChip(llvm::StringRef name) {
  auto names = llvm::map_range(chips, [](const Chip &c) { return c.name; });
  return llvm::formatv("unknown target '{0}'; the targets are {1}", name,
                       llvm::join(names, ", "));
}
