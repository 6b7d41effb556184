//===- Patterns.h - The conversions as patterns -----------------*- C++ -*-===//
//
// The conversions to `ring`, from `ring` and of roles decide for a whole kernel
// at once, so they exist only as passes.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_CONVERSION_PATTERNS_H
#define TILERING_CONVERSION_PATTERNS_H

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Transforms/DialectConversion.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering {

/// Turns each `tile.fusion` on memrefs into ops on tiles.
void populateLinalgToTilePatterns(mlir::RewritePatternSet &patterns);

/// Adds to a kernel with layouts what no single op's lowering can. It must come
/// before the patterns below.
void prepareTileToNVVM(tile::KernelOp kernel);

/// Turns each tile into the registers of one thread.
void populateTileToNVVMPatterns(mlir::TypeConverter &converter,
                                mlir::RewritePatternSet &patterns,
                                mlir::ConversionTarget &target);

/// Lowers the ops and types of `tma`, in any function. The patterns remember
/// what they have declared, so a set of them serves one conversion.
void populateTmaToNVVMPatterns(mlir::RewritePatternSet &patterns,
                               mlir::ConversionTarget &target);

/// Lowers the ops of `arith` and `math` on scalars, as docs/numbers.md defines
/// them. Some become calls into libdevice. Others become loops of blocks, so
/// the same conversion must lower `scf`.
void populateArithToNVVMPatterns(const mlir::LLVMTypeConverter &converter,
                                 mlir::RewritePatternSet &patterns);

/// Turns a kernel that has its manifest, in a `gpu.module`, into an entry.
void populateKernelToLLVMPatterns(mlir::LLVMTypeConverter &converter,
                                  mlir::RewritePatternSet &patterns);

/// Turns launches, allocations, assertions and returns into calls of the
/// runtime. Their function returns nothing, and its first argument is the
/// `TileRingCall`. A launch names its kernel as the bundle does.
void populateHostToLLVMPatterns(const mlir::LLVMTypeConverter &converter,
                                mlir::RewritePatternSet &patterns,
                                mlir::SymbolTableCollection &symbols);

} // namespace tilering

#endif // TILERING_CONVERSION_PATTERNS_H
