//===- Function.h - A host function that is ready ---------------*- C++ -*-===//

#ifndef TILERING_RUNTIME_FUNCTION_H
#define TILERING_RUNTIME_FUNCTION_H

#include "tilering/Runtime/FunctionCode.h"
#include "tilering/Runtime/Kernel.h"

namespace tilering {

/// What a `TileRingFunctionCode` holds as text.
struct FunctionContents {
  static llvm::Expected<FunctionContents>
  parse(const TileRingFunctionCode &code);

  Signature signature;
  Bundle bundle;
};

/// A host function, with its kernels and constants on a device. It does not
/// change once loaded, so several threads may call it at once.
class Function {
public:
  static llvm::Expected<std::unique_ptr<Function>>
  load(const Device &device, const TileRingFunctionCode &code);

  /// See `tileRingFunctionCall`.
  llvm::Error call(llvm::ArrayRef<ArgumentValue> values,
                   llvm::MutableArrayRef<TileRingResult> results,
                   const TileRingAllocator *allocator, CUstream stream) const;

private:
  explicit Function(const TileRingFunctionCode &code) : code(code) {}

  const TileRingFunctionCode &code;
  Signature signature;
  llvm::StringMap<std::unique_ptr<Kernel>> kernels;
  DeviceBuffer constants;
};

} // namespace tilering

#endif // TILERING_RUNTIME_FUNCTION_H
