//===- FlattenArguments.cpp - Arguments by field --------------------------===//

#include "FlattenArguments.h"

using namespace mlir;
using namespace tilering;

/// Appends arguments for the leaves of `type`, and returns the value that they
/// make up.
static Value addLeaves(ImplicitLocOpBuilder &b, Type type, const Twine &name,
                       SmallVectorImpl<Attribute> &names) {
  if (!tma::isAggregate(type)) {
    names.push_back(b.getStringAttr(name));
    return b.getBlock()->addArgument(type, b.getLoc());
  }
  SmallVector<Value> fields;
  for (auto [position, field] : llvm::enumerate(tma::getFieldTypes(type)))
    fields.push_back(addLeaves(b, field, name + "." + Twine(position), names));
  return tma::PackOp::create(b, type, fields);
}

void tile::flattenArguments(KernelOp kernel) {
  if (llvm::none_of(kernel.getArgumentTypes(), tma::isAggregate))
    return;
  Block *body = kernel.getBody();
  auto b = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), body);
  unsigned count = body->getNumArguments();
  SmallVector<Attribute> names, attributes;
  for (unsigned index : llvm::seq(count)) {
    Value whole = body->getArgument(index);
    b.setLoc(whole.getLoc());
    whole.replaceAllUsesWith(
        addLeaves(b, whole.getType(), kernel.getArgumentName(index), names));
    attributes.resize(names.size(), tma::isAggregate(whole.getType())
                                        ? nullptr
                                        : kernel.getArgAttrDict(index));
  }
  body->eraseArguments(0, count);
  kernel.setFunctionType(b.getFunctionType(body->getArgumentTypes(), {}));
  kernel.setArgNamesAttr(b.getArrayAttr(names));
  kernel.setAllArgAttrs(attributes);
}
