//===- LayoutEmitter.h - Layouts evaluated at run time ----------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_TILETONVVM_LAYOUTEMITTER_H
#define TILERING_LIB_CONVERSION_TILETONVVM_LAYOUTEMITTER_H

#include "Common/Threads.h"
#include "tilering/Layout/Layout.h"

namespace tilering {

/// Emits the exclusive or of the `images` of the set bits of `input`.
mlir::Value emitLinearMap(mlir::ImplicitLocOpBuilder &b, mlir::Value input,
                          llvm::ArrayRef<int64_t> images);

/// Emits `value / stride % radix`.
mlir::Value emitDigit(mlir::ImplicitLocOpBuilder &b, mlir::Value value,
                      int64_t stride, int64_t radix);

/// Emits `sum + digit * weight`.
mlir::Value addWeighted(mlir::ImplicitLocOpBuilder &b, mlir::Value sum,
                        mlir::Value digit, int64_t weight);

/// Coordinates, each the sum of an `i32` and a constant.
struct SplitElement {
  llvm::SmallVector<mlir::Value> bases;
  Coordinates offsets;
};

/// Emits, as `i32` values, the coordinates of the elements that a thread holds.
class ElementEmitter {
public:
  /// Emits the part that depends on the thread, once.
  ElementEmitter(mlir::ImplicitLocOpBuilder &b, const Layout &layout,
                 const ThreadPlace &place);

  llvm::SmallVector<mlir::Value> emit(int64_t reg);

  /// The same as sums, whose first terms many registers share.
  SplitElement emitSplit(int64_t reg);

private:
  mlir::ImplicitLocOpBuilder &b;
  const Layout &layout;
  /// The element in register 0, and the bits of it that threads can set.
  llvm::SmallVector<mlir::Value> first;
  Coordinates threadBits;
};

/// Emits the offset, in elements, of `element` in the shared layout `layout`.
mlir::Value emitLocate(mlir::ImplicitLocOpBuilder &b, const Layout &layout,
                       mlir::ValueRange element);

/// Emits whether this thread is the first of those that hold its elements.
mlir::Value emitIsOwner(mlir::ImplicitLocOpBuilder &b, const Layout &layout,
                        const ThreadPlace &place);

/// Where several threads hold the same elements, emits a branch that only the
/// first takes, and moves the insertion point into it.
void enterIfOwner(mlir::ImplicitLocOpBuilder &b, const Layout &layout,
                  const ThreadPlace &place);

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_TILETONVVM_LAYOUTEMITTER_H
