//===- TileAttributes.cpp - Attributes on other ops -----------------------===//

#include "tilering/Dialect/Tile/IR/Tile.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

Attribute tile::findHint(Operation *op, StringRef name, StringRef target) {
  auto byArchitecture = op->getAttrOfType<DictionaryAttr>(targetHintsAttrName);
  if (!byArchitecture)
    return {};
  for (StringRef architecture : {target, target.rtrim('a'), {"default"}})
    if (auto hints = byArchitecture.getAs<DictionaryAttr>(architecture))
      if (Attribute hint = hints.get(name))
        return hint;
  return {};
}

static bool isPositive(Attribute attribute) {
  auto number = dyn_cast<IntegerAttr>(attribute);
  return number && number.getType().isSignlessInteger(64) &&
         number.getInt() > 0;
}

static LogicalResult verifyHints(Operation *op, Attribute attribute) {
  auto byArchitecture = dyn_cast<DictionaryAttr>(attribute);
  if (!byArchitecture || llvm::any_of(byArchitecture, [](NamedAttribute entry) {
        return !isa<DictionaryAttr>(entry.getValue());
      }))
    return op->emitOpError() << "needs a dictionary for each architecture in '"
                             << targetHintsAttrName << "'";
  for (NamedAttribute entry : byArchitecture) {
    for (NamedAttribute hint : cast<DictionaryAttr>(entry.getValue())) {
      StringRef name = hint.getName();
      if (llvm::is_contained({"occupancy", "warps"}, name) &&
          !isPositive(hint.getValue()))
        return op->emitOpError()
               << "needs a positive integer for the hint '" << name << "'";
      if (name == "tma" && !isa<BoolAttr>(hint.getValue()))
        return op->emitOpError("needs true or false for the hint 'tma'");
    }
  }
  return success();
}

LogicalResult TileDialect::verifyOperationAttribute(Operation *op,
                                                    NamedAttribute attribute) {
  if (attribute.getName() == targetHintsAttrName)
    return verifyHints(op, attribute.getValue());
  return success();
}

LogicalResult TileDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                    unsigned index,
                                                    NamedAttribute attribute) {
  if (attribute.getName() != alignmentAttrName)
    return success();
  auto kernel = dyn_cast<KernelOp>(op);
  if (kernel && !isa<MemRefType>(kernel.getArgumentTypes()[index]))
    return op->emitOpError()
           << "can have '" << alignmentAttrName << "' only on an array";
  if (!isPositive(attribute.getValue()) ||
      !cast<IntegerAttr>(attribute.getValue()).getValue().isPowerOf2())
    return op->emitOpError()
           << "needs a power of two for '" << alignmentAttrName << "'";
  return success();
}
