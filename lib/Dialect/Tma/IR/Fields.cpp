//===- Fields.cpp - Following the fields of aggregates --------------------===//

#include "tilering/Dialect/Tma/IR/Fields.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "tilering/Dialect/Tma/IR/Tma.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tma;

Field tma::getField(Value value, FieldPath outer, FieldPath inner) {
  return {value,
          DenseI64ArrayAttr::get(
              value.getContext(),
              llvm::to_vector(llvm::concat<const int64_t>(outer, inner)))};
}

FieldPath tma::getPath(Field field) {
  return cast<DenseI64ArrayAttr>(field.second);
}

Type tma::getType(Field field) {
  Type type = field.first.getType();
  for (int64_t position : getPath(field)) {
    auto array = dyn_cast<LLVM::LLVMArrayType>(type);
    type = array ? array.getElementType() : getFieldTypes(type)[position];
  }
  return type;
}

SmallVector<Field> tma::getPointerFields(Value value) {
  if (!holdsPointer(value.getType()) || !fitsLimits(value.getType()))
    return {};
  SmallVector<Field> pointers, worklist{getField(value)};
  while (!worklist.empty()) {
    Field field = worklist.pop_back_val();
    Type type = getType(field);
    if (isAggregate(type)) {
      for (int64_t position : llvm::seq(getFieldTypes(type).size()))
        worklist.push_back(getField(value, getPath(field), position));
    } else if (holdsPointer(type)) {
      pointers.push_back(field);
    }
  }
  return pointers;
}

std::optional<Field> tma::lookThroughAggregate(Field leaf) {
  auto result = dyn_cast<OpResult>(leaf.first);
  if (!result)
    return std::nullopt;
  FieldPath path = getPath(leaf);
  return TypeSwitch<Operation *, std::optional<Field>>(result.getOwner())
      .Case([&](PackOp op) {
        return getField(op.getFields()[path.front()], path.drop_front());
      })
      .Case([&](UnpackOp op) {
        int64_t position = result.getResultNumber();
        return getField(op.getAggregate(), position, path);
      })
      .Case([&](LLVM::ExtractValueOp op) {
        return getField(op.getContainer(), op.getPosition(), path);
      })
      .Case([&](LLVM::InsertValueOp op) {
        size_t depth = op.getPosition().size();
        if (path.take_front(depth) != op.getPosition())
          return getField(op.getContainer(), path);
        return getField(op.getValue(), path.drop_front(depth));
      })
      .Default(std::nullopt);
}
