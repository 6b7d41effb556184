//===- SharedMemory.h - Moving tiles to and from shared memory --*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_TILETONVVM_SHAREDMEMORY_H
#define TILERING_LIB_CONVERSION_TILETONVVM_SHAREDMEMORY_H

#include "Common/Threads.h"
#include "TileToNVVM/LayoutEmitter.h"
#include "tilering/Dialect/Tma/IR/Tma.h"
#include "tilering/Layout/SharedAccess.h"

namespace tilering {

/// Returns the address of a view, whose type `--convert-tma-to-nvvm` lowers.
mlir::Value emitAddress(mlir::ImplicitLocOpBuilder &b, mlir::Value view);

/// A tile in shared memory.
struct SharedBuffer {
  static SharedBuffer of(mlir::ImplicitLocOpBuilder &b, mlir::Value view);

  /// Returns the address of the element with these `i32` coordinates.
  mlir::Value emitPointer(mlir::ImplicitLocOpBuilder &b,
                          mlir::ValueRange element) const;
  mlir::Value emitLoad(mlir::ImplicitLocOpBuilder &b,
                       mlir::ValueRange element) const;

  mlir::Value address;
  Layout layout;
  mlir::Type elementType;
  /// Whether the layout avoids bank conflicts only for vectors.
  bool onlyVectors = false;
};

/// Emits the instructions that move a thread's share of a tile, each when it is
/// first needed, so that registers are not taken early.
class SharedMover {
public:
  SharedMover(mlir::ImplicitLocOpBuilder &b, SharedBuffer buffer,
              const Layout &layout, const ThreadPlace &place,
              Direction direction);

  mlir::Value read(int64_t reg);
  void write(mlir::ValueRange values);

private:
  mlir::Value emitPointer(int64_t instruction);

  mlir::ImplicitLocOpBuilder &b;
  SharedBuffer buffer;
  SharedAccess access;
  ElementEmitter elements;
  llvm::SmallVector<mlir::Value> pointers, registers;
};

/// Returns the thread's registers of the tile in `buffer`, in `layout`.
llvm::SmallVector<mlir::Value> emitRead(mlir::ImplicitLocOpBuilder &b,
                                        const SharedBuffer &buffer,
                                        const Layout &layout,
                                        const ThreadPlace &place);

/// Of several threads that hold an element, the first writes it.
void emitWrite(mlir::ImplicitLocOpBuilder &b, mlir::ValueRange registers,
               const SharedBuffer &buffer, const Layout &layout,
               const ThreadPlace &place);

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_TILETONVVM_SHAREDMEMORY_H
