//===- Arguments.h - Types as the runtime sees them -------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_COMMON_ARGUMENTS_H
#define TILERING_LIB_CONVERSION_COMMON_ARGUMENTS_H

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Support/DebugStringHelper.h"
#include "tilering/Runtime/Bundle.h"

namespace tilering {

/// Returns an argument without a name, for a storable scalar, an index, or a
/// strided memref.
inline Argument describe(mlir::Type type) {
  auto getKnown = [](llvm::ArrayRef<int64_t> values) {
    std::vector<std::optional<int64_t>> known;
    for (int64_t value : values)
      known.push_back(mlir::ShapedType::isStatic(value) ? std::optional(value)
                                                        : std::nullopt);
    return known;
  };
  mlir::Type element = mlir::getElementTypeOrSelf(type);
  Argument argument{.type = element.isIndex()
                                ? ElementType::I64
                                : *symbolizeElementType(debugString(element))};
  if (auto array = llvm::dyn_cast<mlir::MemRefType>(type)) {
    argument.isArray = true;
    argument.sizes = getKnown(array.getShape());
    argument.strides = getKnown(array.getStridesAndOffset().first);
  }
  return argument;
}

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_COMMON_ARGUMENTS_H
