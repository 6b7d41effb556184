//===- Allocator.h - Memory for a host function -----------------*- C++ -*-===//

#ifndef TILERING_TOOLS_TILE_RUN_ALLOCATOR_H
#define TILERING_TOOLS_TILE_RUN_ALLOCATOR_H

#include "tilering-c/Function.h"
#include "tilering/Runtime/Device.h"

#include <map>

namespace tilering {

/// Takes memory straight from the driver, and frees what is left at its end.
class Allocator {
public:
  explicit Allocator(const Device &device) : device(device) {}

  TileRingAllocator getHooks();

  /// Returns the driver's error in the place of `error`, if there was one.
  llvm::Error explain(llvm::Error error);

private:
  void keep(llvm::Error error);

  const Device &device;
  std::map<void *, DeviceBuffer> buffers;
  std::optional<llvm::Error> failure;
};

} // namespace tilering

#endif // TILERING_TOOLS_TILE_RUN_ALLOCATOR_H
