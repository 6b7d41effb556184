//===- Call.h - Hands arguments to the runtime ------------------*- C++ -*-===//

#ifndef TILERING_PYTHON_RUNTIME_CALL_H
#define TILERING_PYTHON_RUNTIME_CALL_H

#include "Argument.h"

#include <array>

namespace tilering::python {

/// A kernel on a GPU. It is never unloaded, because a stream or a graph may
/// still have to run it.
struct GpuKernel {
  GpuKernel(const nb::bytes &bundle, const char *name, int device);

  TileRingKernel *kernel = nullptr;
};

/// One launch, and what keeps its arrays alive.
struct Call {
  /// Takes one to three integers.
  void setGrid(nb::handle blocks);
  const int64_t *getGrid() const { return grid ? grid->data() : nullptr; }

  /// Returns the kernel's arguments, which point into this call.
  llvm::SmallVector<TileRingArgument, 16> getKernelArguments() const;

  void launch(GpuKernel kernel, bool needsWorkspace) const;

  /// One for each parameter of the Python function.
  llvm::SmallVector<Argument, 32> arguments;
  /// For each argument of the kernel, its position in `arguments`.
  llvm::SmallVector<unsigned, 16> sources;
  std::optional<std::array<int64_t, 3>> grid;
  int device = host;
  TileRingStream stream = nullptr;
};

} // namespace tilering::python

#endif // TILERING_PYTHON_RUNTIME_CALL_H
