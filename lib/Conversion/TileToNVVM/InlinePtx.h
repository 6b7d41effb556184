//===- InlinePtx.h - What NVVM cannot say -----------------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_TILETONVVM_INLINEPTX_H
#define TILERING_LIB_CONVERSION_TILETONVVM_INLINEPTX_H

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

namespace tilering {

/// Returns `registers` through an empty statement. LLVM then computes them
/// before this place, and what follows from them after it.
llvm::SmallVector<mlir::Value> emitPinned(mlir::ImplicitLocOpBuilder &b,
                                          mlir::ValueRange registers);

/// NVVM's ops for these have no operands. Nothing would keep LLVM from writing
/// a register after the fence, or from reading it before the wait. So the
/// `registers`, each an `f32` or an `i32`, pass through an empty statement on
/// the safe side, where any copies that LLVM makes of them then are too.
llvm::SmallVector<mlir::Value> emitWgmmaFence(mlir::ImplicitLocOpBuilder &b,
                                              mlir::ValueRange registers);
llvm::SmallVector<mlir::Value> emitWgmmaWait(mlir::ImplicitLocOpBuilder &b,
                                             mlir::ValueRange registers,
                                             int64_t pending);

/// The form of a `wgmma.mma_async`.
struct Wgmma {
  mlir::NVVM::MMAShapeAttr shape;
  mlir::NVVM::WGMMATypes lhs, rhs, sums;
  bool addsToSums, transposesRhs;
};

/// NVVM's op takes its left operand only from shared memory. `sums` and the
/// result are structs.
mlir::Value emitWgmmaFromRegisters(mlir::ImplicitLocOpBuilder &b,
                                   const Wgmma &form, mlir::Value sums,
                                   mlir::ValueRange lhs,
                                   mlir::Value descriptor);

/// Predicated accesses to up to 16 aligned bytes of memory. LLVM has
/// only branches for these, of which a tile would need hundreds. A load that
/// does not take place gives `padding` for each of its `count` elements.
llvm::SmallVector<mlir::Value> emitLoadIf(mlir::ImplicitLocOpBuilder &b,
                                          mlir::Value condition,
                                          mlir::Value pointer,
                                          mlir::Value padding, int64_t count);
void emitStoreIf(mlir::ImplicitLocOpBuilder &b, mlir::Value condition,
                 mlir::Value pointer, mlir::ValueRange elements);

/// An instruction such as `add.rm.ftz.f32`, whose result and operands have one
/// type. LLVM would make plain arithmetic of the intrinsics of some.
mlir::Value emitFloatInstruction(mlir::ImplicitLocOpBuilder &b,
                                 llvm::StringRef name,
                                 mlir::ValueRange operands);

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_TILETONVVM_INLINEPTX_H
