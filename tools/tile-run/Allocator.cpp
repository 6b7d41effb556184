//===- Allocator.cpp - Memory for a host function -------------------------===//

#include "Allocator.h"

using namespace llvm;
using namespace tilering;

TileRingAllocator Allocator::getHooks() {
  auto allocate = [](size_t bytes, TileRingStream, void *userData) -> void * {
    auto &self = *static_cast<Allocator *>(userData);
    Expected<DeviceBuffer> buffer = DeviceBuffer::allocate(self.device, bytes);
    if (!buffer) {
      self.keep(buffer.takeError());
      return nullptr;
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the host never follows it.
    auto *memory = reinterpret_cast<void *>(buffer->getAddress());
    self.buffers[memory] = std::move(*buffer);
    return memory;
  };
  auto release = [](void *memory, TileRingStream stream, void *userData) {
    auto &self = *static_cast<Allocator *>(userData);
    self.keep(self.device.synchronize(stream));
    self.buffers.erase(memory);
  };
  return {allocate, release, this};
}

void Allocator::keep(Error error) {
  if (error && !failure)
    failure = std::move(error);
  else
    consumeError(std::move(error));
}

Error Allocator::explain(Error error) {
  keep(std::move(error));
  return failure ? *std::exchange(failure, std::nullopt) : Error::success();
}
