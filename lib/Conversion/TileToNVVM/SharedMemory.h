//===- SharedMemory.h - Registers to and from a view ------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_TILETONVVM_SHAREDMEMORY_H
#define TILERING_LIB_CONVERSION_TILETONVVM_SHAREDMEMORY_H

#include "Common/Threads.h"
#include "tilering/Dialect/Tma/IR/Tma.h"

namespace tilering {

/// Returns the address of a view, whose type `--convert-tma-to-nvvm` lowers.
mlir::Value emitAddress(mlir::ImplicitLocOpBuilder &b, mlir::Value view);

/// Returns the thread's registers of the tile in `view`, in `layout`.
llvm::SmallVector<mlir::Value> emitRead(mlir::ImplicitLocOpBuilder &b,
                                        mlir::Value view, const Layout &layout,
                                        const ThreadPlace &place);

void emitWrite(mlir::ImplicitLocOpBuilder &b, mlir::ValueRange registers,
               mlir::Value view, const Layout &layout,
               const ThreadPlace &place);

/// Returns `elements` as one vector.
mlir::Value packVector(mlir::ImplicitLocOpBuilder &b,
                       mlir::ValueRange elements);

/// Converts between scalars and an LLVM struct of them.
mlir::Value packStruct(mlir::ImplicitLocOpBuilder &b, mlir::ValueRange fields);
llvm::SmallVector<mlir::Value> unpackStruct(mlir::ImplicitLocOpBuilder &b,
                                            mlir::Value packed);

mlir::Type getStructOf(mlir::TypeRange fields);

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_TILETONVVM_SHAREDMEMORY_H
