//===- Chip.cpp - The table of target facts -------------------------------===//

#include "tilering/Chip/Chip.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace tilering;

static constexpr Chip chips[] = {
    {.name = "sm_90a",
     .computeCapability = 90,
     .sharedBytesPerBlock = 232448,
     .maxWarpsPerMultiprocessor = 64,
     .hasWarpgroupMma = true,
     .favoursMulticast = true},
    {.name = "sm_120a",
     .computeCapability = 120,
     .sharedBytesPerBlock = 101376,
     .maxWarpsPerMultiprocessor = 48,
     .hasWarpgroupMma = false,
     .favoursMulticast = false},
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

std::optional<unsigned> tilering::parsePtxVersion(llvm::StringRef text) {
  if (text.size() != 3 || !llvm::isDigit(text[0]) || text[1] != '.' ||
      !llvm::isDigit(text[2]))
    return std::nullopt;
  return 10 * (text[0] - '0') + (text[2] - '0');
}

std::string tilering::printPtxVersion(unsigned version) {
  return llvm::formatv("{0}.{1}", version / 10, version % 10);
}

bool tilering::isKnownPtxVersion(unsigned version) {
  return version == 78 || (version >= 80 && version <= 88) || version == 90;
}

std::optional<unsigned> tilering::getOldestPtxVersion(llvm::StringRef name) {
  return llvm::StringSwitch<std::optional<unsigned>>(name)
      .Case("sm_90", 78)
      .Case("sm_90a", 80)
      .Cases({"sm_100", "sm_100a", "sm_101", "sm_101a"}, 86)
      .Cases({"sm_120", "sm_120a"}, 87)
      .Cases({"sm_100f", "sm_101f", "sm_103", "sm_103a", "sm_103f"}, 88)
      .Cases({"sm_120f", "sm_121", "sm_121a", "sm_121f"}, 88)
      .Cases({"sm_110", "sm_110a", "sm_110f"}, 90)
      .Default(std::nullopt);
}
