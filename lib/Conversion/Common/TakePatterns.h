//===- TakePatterns.h - Parts of upstream's sets ----------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_COMMON_TAKEPATTERNS_H
#define TILERING_LIB_CONVERSION_COMMON_TAKEPATTERNS_H

#include "mlir/IR/PatternMatch.h"

namespace tilering {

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

#endif // TILERING_LIB_CONVERSION_COMMON_TAKEPATTERNS_H
