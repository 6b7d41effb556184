//===- Patterns.h - The parts of ArithToNVVM --------------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_ARITHTONVVM_PATTERNS_H
#define TILERING_LIB_CONVERSION_ARITHTONVVM_PATTERNS_H

#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace tilering {

/// Promotion goes first, so that no other pattern sees a type that the chip
/// lacks. Upstream's patterns, whose benefit is 1, take what the rest decline.
inline constexpr unsigned promotionBenefit = 4;
inline constexpr unsigned overrideBenefit = 3;
inline constexpr unsigned libdeviceBenefit = 2;

void populateApproximationPatterns(const mlir::LLVMTypeConverter &converter,
                                   mlir::RewritePatternSet &patterns);
void populateCastPatterns(const mlir::LLVMTypeConverter &converter,
                          mlir::RewritePatternSet &patterns);
void populateFunctionPatterns(const mlir::LLVMTypeConverter &converter,
                              mlir::RewritePatternSet &patterns);
void populateIntegerPatterns(const mlir::LLVMTypeConverter &converter,
                             mlir::RewritePatternSet &patterns);

/// For intrinsics that have no op.
inline mlir::Value emitIntrinsic(mlir::ImplicitLocOpBuilder &b,
                                 const llvm::Twine &name, mlir::Type result,
                                 mlir::ValueRange operands) {
  return mlir::LLVM::CallIntrinsicOp::create(b, result, b.getStringAttr(name),
                                             operands)
      .getResult(0);
}

inline mlir::Value emitInteger(mlir::ImplicitLocOpBuilder &b, mlir::Type type,
                               int64_t value) {
  return mlir::LLVM::ConstantOp::create(b, b.getIntegerAttr(type, value));
}

inline mlir::Value emitCompare(mlir::ImplicitLocOpBuilder &b,
                               mlir::LLVM::ICmpPredicate predicate,
                               mlir::Value value, int64_t constant) {
  return mlir::LLVM::ICmpOp::create(b, predicate, value,
                                    emitInteger(b, value.getType(), constant));
}

inline mlir::Value emitFloat(mlir::ImplicitLocOpBuilder &b, mlir::Type type,
                             double value) {
  return mlir::LLVM::ConstantOp::create(b, b.getFloatAttr(type, value));
}

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_ARITHTONVVM_PATTERNS_H
