//===- ArithToNVVM.h - Scalar arithmetic on the chip ------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_ARITHTONVVM_ARITHTONVVM_H
#define TILERING_LIB_CONVERSION_ARITHTONVVM_ARITHTONVVM_H

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"

namespace tilering {

/// Lowers the ops of `arith` and `math` on scalars, as docs/numbers.md defines
/// them. Some become calls into libdevice. Others become loops of blocks, so
/// the same conversion must lower `scf`.
void populateArithToNVVMPatterns(const mlir::LLVMTypeConverter &converter,
                                 mlir::RewritePatternSet &patterns);

/// Moves the patterns for `Ops` out of `source`. Upstream exports its patterns
/// only in large sets, parts of which are wrong for us.
template <typename... Ops>
void takePatternsFor(mlir::RewritePatternSet &patterns,
                     mlir::RewritePatternSet &&source) {
  for (auto &pattern : source.getNativePatterns()) {
    std::optional<mlir::OperationName> root = pattern->getRootKind();
    if (root &&
        llvm::is_contained({Ops::getOperationName()...}, root->getStringRef()))
      patterns.add(std::move(pattern));
  }
}

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_ARITHTONVVM_ARITHTONVVM_H
