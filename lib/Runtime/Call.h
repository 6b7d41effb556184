//===- Call.h - One call of a host function ---------------------*- C++ -*-===//

#ifndef TILERING_LIB_RUNTIME_CALL_H
#define TILERING_LIB_RUNTIME_CALL_H

#include "tilering-c/Function.h"
#include "tilering/Runtime/Kernel.h"

namespace tilering {

inline void *getPointer(CUdeviceptr address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the host never follows it.
  return reinterpret_cast<void *>(address);
}

} // namespace tilering

/// Owns what the call allocates until that is released or returned, so compiled
/// code need not clean up after an error.
struct TileRingCall {
public:
  using Kernels = llvm::StringMap<std::unique_ptr<tilering::Kernel>>;

  TileRingCall(const Kernels &kernels,
               llvm::MutableArrayRef<TileRingResult> results,
               const TileRingAllocator *allocator, CUstream stream)
      : kernels(kernels), results(results), allocator(allocator),
        stream(stream) {}
  TileRingCall(const TileRingCall &) = delete;
  TileRingCall &operator=(const TileRingCall &) = delete;
  ~TileRingCall();

  llvm::Expected<void *> allocate(uint64_t bytes);
  void release(void *memory);
  llvm::Error launch(llvm::StringRef name,
                     llvm::ArrayRef<TileRingArgument> arguments,
                     const int64_t *grid);
  llvm::Error setResults(llvm::ArrayRef<TileRingArgument> arrays);

  /// Keeps `error` for the caller, and returns true if it is a success.
  bool check(const char *place, llvm::Error error);
  llvm::Error takeError() {
    return failure ? std::move(*failure) : llvm::Error::success();
  }

private:
  const Kernels &kernels;
  llvm::MutableArrayRef<TileRingResult> results;
  const TileRingAllocator *allocator;
  CUstream stream;
  /// The bytes of each allocation, by its address.
  std::map<uintptr_t, uint64_t> held;
  std::optional<llvm::Error> failure;
};

#endif // TILERING_LIB_RUNTIME_CALL_H
